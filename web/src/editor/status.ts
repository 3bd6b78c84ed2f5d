// The status line: the entity counts, and the duration of the last call.

import { getElement } from "../page/dom.js";
import { formatCount } from "../page/format.js";
import { type AppStore, getEntityStatus } from "../state/state.js";

const DEVICE_NAMES = { wasm: "the CPU", webgpu: "WebGPU" };

export function mountStatus(store: AppStore): void {
  store.watch(["model", "entities", "threshold", "isClosedSet"], (state) => {
    const unknownCount = state.entities.filter((entity) => getEntityStatus(entity, state) !== "known").length;
    const outcome = state.isClosedSet ? "forced into a type" : "unknown";
    getElement("entity-count").textContent = state.model
      ? `${formatCount(state.entities.length, "mention")}, ${unknownCount} ${outcome}`
      : "";
  });

  store.watch(["isTyping"], ({ isTyping }) =>
    getElement("highlights").setAttribute("aria-busy", String(isTyping)),
  );

  store.watch(["isSettled"], ({ isSettled }) =>
    getElement("highlights").toggleAttribute("data-settled", isSettled),
  );

  store.watch(["lastCall"], ({ lastCall, model }) => {
    if (!lastCall || !model) return;
    // With "auto", `typer.device` is the device for long texts, and a sentence always runs on the CPU.
    const device = DEVICE_NAMES[model.device === "auto" ? "wasm" : model.typer.device];
    const [sentences, duration] = [
      formatCount(lastCall.sentenceCount, "sentence"),
      lastCall.durationMs.toFixed(0),
    ];
    getElement("last-call").textContent = `Last call: ${sentences} in ${duration} ms on ${device}`;
  });
}
