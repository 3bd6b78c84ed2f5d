// The tabs beside the editor, with the keyboard bindings of the ARIA tabs pattern.

import type { AppStore } from "../state/state.js";
import { getElement } from "./dom.js";

export function mountTabs(store: AppStore): void {
  const tabs = [...document.querySelectorAll<HTMLElement>("[role=tab]")];
  const getPanelId = (tab: HTMLElement): string => tab.getAttribute("aria-controls") ?? "";

  for (const [index, tab] of tabs.entries()) {
    const tabsByKey: Record<string, HTMLElement | undefined> = {
      ArrowLeft: tabs.at(index - 1),
      ArrowRight: tabs[index + 1] ?? tabs[0],
      Home: tabs[0],
      End: tabs.at(-1),
    };
    tab.addEventListener("click", () => store.set({ activeTab: getPanelId(tab) }));
    tab.addEventListener("keydown", (event) => {
      const target = tabsByKey[event.key];
      if (!target) return;
      event.preventDefault();
      target.focus();
      target.click();
    });
  }

  store.watch(["activeTab"], (state) => {
    for (const tab of tabs) {
      const isActive = getPanelId(tab) === state.activeTab;
      tab.setAttribute("aria-selected", String(isActive));
      tab.tabIndex = isActive ? 0 : -1;
      getElement(getPanelId(tab)).hidden = !isActive;
    }
  });
}
