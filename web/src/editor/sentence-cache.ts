// Caches the sentences of the current page, since each call to `splitSentences` is a round trip to the worker.

import type { Span, Typer } from "sortal";
import { findEditedSpan } from "./spans.js";

/** A span that has the same mentions alone as in its whole text. */
export interface Sentence extends Span {
  text: string;
}

/** In UTF-16 code units. A longer insertion is likely to contain sentence boundaries. */
const MAX_PREDICTED_INSERTION_LENGTH = 50;

let lastResult: { text: string; sentences: readonly Sentence[] } | undefined;

/** The sentences concatenate to `text`. They do not depend on the model that `typer` holds. */
export async function getSentences(typer: Typer, text: string): Promise<readonly Sentence[]> {
  if (lastResult?.text === text) return lastResult.sentences;
  const spans = await typer.splitSentences(text);
  const sentences = spans.map(({ start, end }) => ({ start, end, text: text.slice(start, end) }));
  lastResult = { text, sentences };
  return sentences;
}

/**
 * If `text` differs from the cached text by a short edit within one sentence, returns that sentence as edited.
 * The prediction is wrong when the edit moves a boundary.
 */
export function predictEditedSentence(text: string): string | undefined {
  if (!lastResult || lastResult.text === text) return undefined;
  const editedSpan = findEditedSpan(lastResult.text, text);
  const lengthChange = text.length - lastResult.text.length;
  if (editedSpan.end - editedSpan.start + lengthChange > MAX_PREDICTED_INSERTION_LENGTH) return undefined;
  const sentence = lastResult.sentences.findLast(
    ({ start, end }) => start <= editedSpan.start && editedSpan.end <= end,
  );
  return sentence && text.slice(sentence.start, sentence.end + lengthChange);
}
