// Types the whole page when editing pauses. A sentence typed alone lacks the evidence of earlier mentions.

import type { Typer } from "sortal";
import { clearNotice, showNotice } from "../page/notice.js";
import { type AppStore, CANDIDATE_COUNT, getPageText, NO_THRESHOLD } from "../state/state.js";

/** Longer than the usual interval between keystrokes, so that the calls rarely compete with one. */
const DEBOUNCE_MS = 400;

export function startPageTyping(store: AppStore): void {
  let controller = new AbortController();

  async function typePage(typer: Typer, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const [text, { types }] = [getPageText(store.state), store.state];
    try {
      const entities = await typer.type(text, {
        types,
        threshold: NO_THRESHOLD,
        top: CANDIDATE_COUNT,
        signal,
      });
      // An entity has another confidence when it is unknown, and the slider can make any entity unknown.
      const unknownEntities = await typer.type(text, { threshold: 0, signal });
      if (signal.aborted) return;
      store.set({
        entities: entities.map((entity, index) => ({
          ...entity,
          unknownConfidence: unknownEntities[index]?.confidence,
        })),
        isSettled: true,
      });
    } catch (error) {
      if (!signal.aborted) showNotice("Could not type the page.", error, { "Try again": retryTyping });
    }
  }

  function retryTyping(): void {
    clearNotice();
    scheduleTyping();
  }

  function scheduleTyping(): void {
    controller.abort();
    controller = new AbortController();
    const [{ signal }, { model, isTyping }] = [controller, store.state];
    store.set({ isSettled: false });
    if (model && !isTyping) setTimeout(typePage, DEBOUNCE_MS, model.typer, signal);
  }

  store.watch(["model", "types", "pages", "pageIndex", "isTyping"], scheduleTyping);
}
