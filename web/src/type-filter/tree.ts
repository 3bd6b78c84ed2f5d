// The taxonomy as a tree of checkboxes, with the count of the page's entities in each branch.

import { addClickListener, createButton, createElement, getElement } from "../page/dom.js";
import { showNotice } from "../page/notice.js";
import type { Model } from "../state/model.js";
import { type AppStore, getDisplayedPath, getEntityStatus } from "../state/state.js";
import { formatLeafName, getParentPath, listPathPrefixes } from "../taxonomy/paths.js";
import { getCheckboxState, updateSelection } from "./selection.js";

interface TreeRow {
  checkbox: HTMLInputElement;
  countElement: HTMLElement;
  setExpanded(isExpanded: boolean): void;
}

export function mountTypeTree(store: AppStore): void {
  const rows = new Map<string, TreeRow>();
  const expandedPaths = new Set<string>();

  function applyCheckbox(path: string, checkbox: HTMLInputElement, { typer }: Model): void {
    const types = updateSelection(typer.taxonomy, store.state.types, path, checkbox.checked);
    if (types?.length === 0) {
      checkbox.checked = true;
      showNotice("One type has to stay ticked.", "Tick another before you untick this one.");
    } else store.set({ types });
  }

  /** Returns the list item, and the list for its children. */
  function createItem(path: string, hasChildren: boolean, model: Model): [HTMLElement, HTMLElement] {
    const [checkbox, countElement] = [
      createElement("input", { type: "checkbox" }),
      createElement("span", { class: "count" }),
    ];
    const children = createElement("ul");
    const toggleButton = createButton({ class: "toggle", "aria-label": `Types under ${path}` }, () =>
      setExpanded(!expandedPaths.has(path)),
    );
    function setExpanded(isExpanded: boolean): void {
      if (isExpanded) expandedPaths.add(path);
      else expandedPaths.delete(path);
      toggleButton.setAttribute("aria-expanded", String(isExpanded));
      children.hidden = !isExpanded;
    }
    setExpanded(expandedPaths.has(path));
    checkbox.addEventListener("change", () => applyCheckbox(path, checkbox, model));
    rows.set(path, { checkbox, countElement, setExpanded });

    const label = createElement(
      "label",
      { title: path },
      checkbox,
      createElement("span", {}, formatLeafName(path)),
    );
    const row = createElement(
      "div",
      { class: "row" },
      hasChildren ? toggleButton : createElement("span", { class: "toggle" }),
      label,
      countElement,
    );
    const attributes = { class: "type-color", "data-path": path, "--hue": model.palette.getHue(path) };
    return [createElement("li", attributes, row, ...(hasChildren ? [children] : [])), children];
  }

  store.watch(["model"], ({ model }) => {
    if (!model) return;
    const parents = new Set(model.typer.taxonomy.map(getParentPath));
    const listsByParent = new Map<string | undefined, HTMLElement>([[undefined, getElement("tree")]]);
    getElement("tree").replaceChildren();
    rows.clear();
    for (const path of model.typer.taxonomy) {
      const [item, children] = createItem(path, parents.has(path), model);
      listsByParent.get(getParentPath(path))?.append(item);
      listsByParent.set(path, children);
    }
    for (const path of model.taughtTypes.flatMap(listPathPrefixes)) rows.get(path)?.setExpanded(true);
  });

  // The first inspected entity's branch is expanded once, to show that the tree has more levels.
  let hasAutoExpanded = false;
  store.watch(["inspectedEntity"], ({ inspectedEntity }) => {
    if (hasAutoExpanded || !inspectedEntity) return;
    hasAutoExpanded = true;
    for (const path of listPathPrefixes(inspectedEntity.nearest)) rows.get(path)?.setExpanded(true);
  });

  store.watch(["model", "types"], ({ types }) => {
    getElement("check-all").hidden = !types;
    for (const [path, { checkbox }] of rows) {
      const checkboxState = getCheckboxState(path, types);
      checkbox.checked = checkboxState === "all";
      checkbox.indeterminate = checkboxState === "some";
    }
  });

  store.watch(["model", "entities", "threshold", "isClosedSet"], (state) => {
    const counts = new Map<string, number>();
    const typedEntities = state.entities.filter((entity) => getEntityStatus(entity, state) !== "unknown");
    for (const path of typedEntities.map(getDisplayedPath).flatMap(listPathPrefixes))
      counts.set(path, (counts.get(path) ?? 0) + 1);
    for (const [path, { countElement }] of rows) {
      const text = String(counts.get(path) ?? "");
      if (countElement.textContent !== text) countElement.textContent = text;
    }
  });

  addClickListener("check-all", () => {
    store.set({ types: undefined });
    getElement("tree").querySelector("input")?.focus();
  });
}
