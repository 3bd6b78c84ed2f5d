// Keeps the page's entities up to date. Results are cached by sentence, so a keystroke types one sentence.

import type { Entity, Typer } from "sortal";
import { clearNotice, showNotice } from "../page/notice.js";
import { type AppStore, getPageText, NO_THRESHOLD } from "../state/state.js";
import { coalesceCalls } from "../state/store.js";
import { getSentences, predictEditedSentence, type Sentence } from "./sentence-cache.js";
import { shiftSpan } from "./spans.js";

/**
 * In UTF-16 code units. A new page is typed in batches of this size, and a keystroke waits for one batch at
 * most.
 */
const MAX_BATCH_LENGTH = 1500;

export function startLiveTyping(store: AppStore): void {
  let entityCache = new Map<string, Entity[]>();
  let displayedSentences: readonly Sentence[] = [];

  const getDisplayedEntities = ({ start, end }: Sentence): Entity[] =>
    store.state.entities.filter((entity) => start <= entity.start && entity.end <= end);

  /** A sentence that is not cached yet keeps its previous entities, so that the highlights do not flicker. */
  function getSentenceEntities(sentence: Sentence): Entity[] {
    const cachedEntities = entityCache.get(sentence.text)?.map((entity) => shiftSpan(entity, sentence.start));
    return cachedEntities ?? getDisplayedEntities(sentence);
  }

  function retryTyping(): void {
    clearNotice();
    entityCache = new Map();
    updateEntities();
  }

  /** Ignores the errors of a model that has been replaced, which `cache` identifies. */
  function showTypingError(error: unknown, cache: Map<string, Entity[]>): void {
    if (cache === entityCache)
      showNotice("Could not find the mentions.", error, { "Try again": retryTyping });
  }

  async function typeIntoCache(typer: Typer, batch: string[]): Promise<void> {
    const [cache, { types }, startTime] = [entityCache, store.state, performance.now()];
    let results: Entity[][] = [];
    try {
      results = await typer.type(batch, { types, threshold: NO_THRESHOLD });
      store.set({ lastCall: { durationMs: performance.now() - startTime, sentenceCount: batch.length } });
    } catch (error) {
      showTypingError(error, cache);
    }
    for (const [index, text] of batch.entries()) cache.set(text, results[index] ?? []);
  }

  const updateEntities = coalesceCalls(async () => {
    const { model } = store.state;
    if (!model) return;
    const [cache, pageText] = [entityCache, getPageText(store.state)];
    // The reply to a split would wait for the frame that draws the keystroke. Typing first overlaps that frame.
    const predictedText = predictEditedSentence(pageText);
    if (predictedText && !cache.has(predictedText)) await typeIntoCache(model.typer, [predictedText]);
    const sentences = await getSentences(model.typer, pageText).catch((error: unknown) => {
      showTypingError(error, cache);
      return [];
    });
    // A change of the text, the model or the types during these calls has already scheduled another run.
    if (cache !== entityCache || pageText !== getPageText(store.state)) return;

    const texts = new Set(sentences.map(({ text }) => text));
    for (const text of cache.keys()) if (!texts.has(text)) cache.delete(text);
    const batch = takeFirstBatch([...texts].filter((text) => !cache.has(text)));
    displayedSentences = sentences;
    store.set({ entities: sentences.flatMap(getSentenceEntities), isTyping: batch.length > 0 });
    if (batch.length === 0) return;
    await typeIntoCache(model.typer, batch);
    updateEntities();
  });

  store.watch(["model", "types"], () => {
    entityCache = new Map();
  });
  store.watch(["model", "types", "pages", "pageIndex"], updateEntities);
  // Caches the whole page's result, so that the next keystroke does not revert the types of other sentences.
  store.watch(["isSettled"], ({ isSettled }) => {
    if (!isSettled) return;
    for (const sentence of displayedSentences)
      entityCache.set(
        sentence.text,
        getDisplayedEntities(sentence).map((entity) => shiftSpan(entity, -sentence.start)),
      );
  });
}

function takeFirstBatch(texts: string[]): string[] {
  let length = 0;
  return texts.filter((text, index) => {
    length += text.length;
    return index === 0 || length <= MAX_BATCH_LENGTH;
  });
}
