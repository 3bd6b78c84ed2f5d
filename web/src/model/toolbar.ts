// The toolbar that shows and changes the model and the device.

import { addClickListener, getElement } from "../page/dom.js";
import { type Device, getModelName, type ModelSource } from "../state/model.js";
import type { AppStore } from "../state/state.js";
import type { ModelLoader } from "./loader.js";

export function mountModelToolbar(store: AppStore, loader: ModelLoader): void {
  const [modelSelect, deviceSelect] = [
    getElement<HTMLSelectElement>("model"),
    getElement<HTMLSelectElement>("device"),
  ];
  // The user's last model stays in the list, so that switching to another does not discard taught types.
  let userModelFile: File | undefined;
  let sources: ModelSource[] = [];

  function renderToolbar(): void {
    const [{ source, device }, activeSource] = [loader.target, store.state.model?.source];
    if (activeSource instanceof File) userModelFile = activeSource;
    sources = [...new Set<ModelSource>(["base", "small", userModelFile ?? source, source])];
    modelSelect.replaceChildren(...sources.map((listedSource) => new Option(getModelName(listedSource))));
    modelSelect.selectedIndex = sources.indexOf(source);
    deviceSelect.value = device;
  }
  store.watch(["model"], renderToolbar);
  loader.addEventListener("change", renderToolbar);

  modelSelect.addEventListener("change", () =>
    loader.loadModel(sources[modelSelect.selectedIndex] as ModelSource),
  );
  deviceSelect.addEventListener("change", () =>
    loader.loadModel(loader.target.source, deviceSelect.value as Device),
  );
  addClickListener("open-model", () => loader.pickFile());
}
