// The search field that adds a box to the plot. Every name has a box, not only the suggested ones.

import { getElement } from "../page/dom.js";
import type { AppStore } from "../state/state.js";

export function mountSearch(store: AppStore, onSubmit: (name: string) => void): void {
  const input = getElement<HTMLInputElement>("box-name");
  getElement("box-search").addEventListener("submit", (event) => {
    event.preventDefault();
    const name = input.value.trim();
    if (name !== "") onSubmit(name);
    input.value = "";
  });
  store.watch(["model"], ({ model }) => {
    const names = new Set(model && [...model.typer.labels, ...model.typer.taxonomy]);
    getElement("box-names").replaceChildren(...[...names].map((name) => new Option(name)));
  });
}
