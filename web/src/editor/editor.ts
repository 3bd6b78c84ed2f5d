// The text editor, and the selection of a mention by the caret or by selected text.
//
// It is a plain textarea, so undo, input methods and screen readers work natively.

import type { Span } from "sortal";
import { addClickListener, getElement } from "../page/dom.js";
import { type AppStore, getEntityStatus, getPageText, isSameSpan, type State } from "../state/state.js";
import { drawHighlights } from "./highlights.js";
import { MAX_PAGE_LENGTH, splitIntoPages } from "./pagination.js";
import { remapSpans, trimSpan } from "./spans.js";

/** In UTF-16 code units. A longer selection is assumed to be for copying or deleting, and is not typed. */
const MAX_SELECTION_LENGTH = 120;

export function mountEditor(store: AppStore): void {
  const [textarea, backdrop] = [getElement<HTMLTextAreaElement>("text"), getElement("highlights")];
  const scrollContainer = getElement("scroll-container");

  async function applyEdit(text: string): Promise<void> {
    // The factor of 2 keeps an insertion at the end of a full page from splitting the page.
    if (text.length <= 2 * MAX_PAGE_LENGTH) return replacePage([text]);
    const { model, pages, pageIndex } = store.state;
    // An edit made before the split returns would be overwritten by it.
    textarea.readOnly = true;
    const editedPages = await splitIntoPages(text, model?.typer);
    textarea.readOnly = false;
    if (pages === store.state.pages && pageIndex === store.state.pageIndex) replacePage(editedPages);
  }

  function replacePage(editedPages: string[]): void {
    const { pages, pageIndex, entities, selectedSpan } = store.state;
    const [oldText, newText] = [getPageText(store.state), editedPages[0] ?? ""];
    store.set({
      pages: pages.toSpliced(pageIndex, 1, ...editedPages),
      entities: remapSpans(entities, oldText, newText),
      selectedSpan: selectedSpan && remapSpans([selectedSpan], oldText, newText)[0],
      isTyping: true,
    });
  }

  function findSpanAtCaret(): Span | undefined {
    if (document.activeElement !== textarea) return undefined;
    const { selectionStart: start, selectionEnd: end } = textarea;
    if (start === end)
      return store.state.entities.find((entity) => entity.start <= start && end <= entity.end);
    return end - start <= MAX_SELECTION_LENGTH ? trimSpan(textarea.value, { start, end }) : undefined;
  }

  /** The last entity before the caret, else the first unknown entity, else the first entity. */
  function findDefaultSpan(state: State): Span | undefined {
    const precedingEntity = state.entities.findLast(({ end }) => end <= textarea.selectionStart);
    const firstUnknown = state.entities.find((entity) => getEntityStatus(entity, state) !== "known");
    return precedingEntity ?? firstUnknown ?? state.entities[0];
  }

  function selectSpan(span: Span | undefined): void {
    if (span && !isSameSpan(span, store.state.selectedSpan))
      store.set({ selectedSpan: { start: span.start, end: span.end } });
  }

  function selectAdjacentEntity(direction: 1 | -1): void {
    const { entities, selectedSpan } = store.state;
    const orderedEntities = direction > 0 ? entities : entities.toReversed();
    selectSpan(
      orderedEntities.find(({ start }) => direction * (start - (selectedSpan?.start ?? 0)) > 0) ??
        orderedEntities[0],
    );
    const mark = backdrop.querySelector<HTMLElement>(".selected");
    if (mark) scrollContainer.scrollTop = mark.offsetTop - scrollContainer.clientHeight / 2;
  }

  textarea.addEventListener("input", () => applyEdit(textarea.value));
  textarea.addEventListener("paste", (event) => {
    const pastedText = event.clipboardData?.getData("text/plain") ?? "";
    if (textarea.readOnly || pastedText.length <= 2 * MAX_PAGE_LENGTH) return;
    event.preventDefault();
    // Normalizes line breaks as a textarea does.
    const normalizedText = pastedText.replaceAll(/\r\n?/g, "\n");
    applyEdit(
      textarea.value.slice(0, textarea.selectionStart) +
        normalizedText +
        textarea.value.slice(textarea.selectionEnd),
    );
  });
  document.addEventListener("selectionchange", () => selectSpan(findSpanAtCaret()));
  addClickListener("previous-mention", () => selectAdjacentEntity(-1));
  addClickListener("next-mention", () => selectAdjacentEntity(1));

  store.watch(["pages", "pageIndex"], (state) => {
    if (textarea.value === getPageText(state)) return;
    textarea.value = getPageText(state);
    textarea.setSelectionRange(0, 0);
    scrollContainer.scrollTop = 0;
  });
  store.watch(["pages", "pageIndex", "entities", "selectedSpan", "threshold", "isClosedSet"], (state) =>
    drawHighlights(backdrop, state),
  );
  store.watch(["entities", "isTyping"], (state) => {
    if (!state.isTyping) selectSpan(findSpanAtCaret() ?? state.selectedSpan ?? findDefaultSpan(state));
  });
}
