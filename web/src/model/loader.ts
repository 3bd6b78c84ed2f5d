// Loads models. The active model keeps working until its replacement has loaded.

import { type Progress, SortalError } from "sortal";
import { getElement } from "../page/dom.js";
import { pickFiles } from "../page/files.js";
import { formatMegabytes } from "../page/format.js";
import { clearNotice, type RecoveryActions, showNotice } from "../page/notice.js";
import { type Device, getModelName, loadModel, type Model, type ModelSource } from "../state/model.js";
import type { AppStore } from "../state/state.js";

export class ModelLoader extends EventTarget {
  readonly #store: AppStore;
  #pending: { source: ModelSource; device: Device; controller: AbortController } | undefined;

  constructor(store: AppStore) {
    super();
    this.#store = store;
  }

  /** The model being loaded, or else the active one. A `change` event fires when a load starts or ends. */
  get target(): { source: ModelSource; device: Device } {
    return this.#pending ?? this.#store.state.model ?? { source: "base", device: "auto" };
  }

  pickFile(): void {
    pickFiles({ accept: ".sortal" }, (file) => this.loadModel(file));
  }

  async loadModel(source: ModelSource, device: Device = this.target.device): Promise<void> {
    this.#pending?.controller.abort();
    const controller = new AbortController();
    const { signal } = controller;
    const onProgress = (progress: Progress): void => {
      if (!signal.aborted) showProgress(source, progress);
    };
    this.#pending = { source, device, controller };
    this.dispatchEvent(new Event("change"));
    clearNotice();
    onProgress({ loaded: 0, total: null });
    try {
      const model = await loadModel(source, { device, signal, onProgress });
      if (signal.aborted) model.typer.dispose();
      else this.#activateModel(model);
    } catch (error) {
      if (!signal.aborted)
        showNotice(
          `Could not load ${getModelName(source)}.`,
          error,
          this.#listRecoveryActions(source, device, error),
        );
    }
    if (signal.aborted) return;
    this.#pending = undefined;
    this.dispatchEvent(new Event("change"));
    getElement("loading").hidden = true;
  }

  #activateModel(model: Model): void {
    const previousModel = this.#store.state.model;
    if (previousModel?.source === model.source) {
      this.#store.set({ model: { ...previousModel, typer: model.typer, device: model.device } });
    } else {
      this.#store.set({
        model,
        threshold: model.typer.threshold,
        types: undefined,
        inspectedEntity: undefined,
      });
    }
    previousModel?.typer.dispose();
  }

  #listRecoveryActions(source: ModelSource, device: Device, error: unknown): RecoveryActions {
    if (error instanceof SortalError && error.code === "device" && device === "webgpu") {
      return { "Use the CPU": () => this.loadModel(source, "wasm") };
    }
    if (source instanceof File) return { "Open another file": () => this.pickFile() };
    const otherSource = source === "base" ? "small" : "base";
    return {
      "Try again": () => this.loadModel(source, device),
      [`Use ${otherSource}`]: () => this.loadModel(otherSource),
    };
  }
}

function showProgress(source: ModelSource, { loaded, total }: Progress): void {
  const [progressBar, name] = [getElement<HTMLProgressElement>("progress"), getModelName(source)];
  getElement("loading").hidden = false;
  if (total) progressBar.value = loaded / total;
  else progressBar.removeAttribute("value");
  const progressText = total
    ? `${formatMegabytes(loaded)} of ${formatMegabytes(total)}`
    : formatMegabytes(loaded);
  getElement("progress-text").textContent =
    loaded === total ? `Starting ${name}…` : `Loading ${name}: ${progressText}`;
}
