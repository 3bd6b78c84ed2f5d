// The controls that replace the editor's text: the samples, the clear button and the pager.

import { addClickListener, createButton, getElement } from "../page/dom.js";
import { SAMPLE_TEXTS } from "../samples/texts.js";
import type { AppStore } from "../state/state.js";

export function mountTextControls(store: AppStore): void {
  function showPage(pages: readonly string[], pageIndex = 0): void {
    store.set({ pages, pageIndex, entities: [], selectedSpan: undefined, isTyping: true });
  }

  function changePage(delta: number): void {
    const { pages, pageIndex } = store.state;
    showPage(pages, (pageIndex + delta + pages.length) % pages.length);
  }

  for (const [topic, text] of Object.entries(SAMPLE_TEXTS)) {
    const sampleButton = createButton({ class: "chip" }, () => showPage([text]), topic);
    getElement("samples").append(sampleButton);
    store.watch(["pages"], ({ pages }) =>
      sampleButton.setAttribute("aria-pressed", String(pages[0] === text)),
    );
  }
  addClickListener("clear", () => {
    showPage([""]);
    getElement("text").focus();
  });
  addClickListener("previous-page", () => changePage(-1));
  addClickListener("next-page", () => changePage(1));
  store.watch(["pages", "pageIndex"], ({ pages, pageIndex }) => {
    getElement("pager").hidden = pages.length === 1;
    getElement("page-number").textContent = `Page ${pageIndex + 1} of ${pages.length}`;
  });

  showPage(Object.values(SAMPLE_TEXTS).slice(0, 1));
}
