// Pagination. A browser takes seconds to lay out a megabyte of text, so the editor shows one page at a time.

import type { Typer } from "sortal";

/** In UTF-16 code units. */
export const MAX_PAGE_LENGTH = 8000;

/**
 * Returns at least one page. The pages concatenate to `text`, and end at sentence boundaries where possible.
 * If `typer` is missing or fails, they end at whitespace, so that the text is never lost.
 */
export async function splitIntoPages(text: string, typer: Typer | undefined): Promise<string[]> {
  const sentences = (await typer?.splitSentences(text).catch(() => undefined)) ?? [];
  const pages: string[] = [];
  let [start, sentenceIndex] = [0, 0];
  while (text.length - start > MAX_PAGE_LENGTH) {
    const maxEnd = start + MAX_PAGE_LENGTH;
    while ((sentences[sentenceIndex + 1]?.start ?? maxEnd) < maxEnd) sentenceIndex++;
    const boundary = sentences[sentenceIndex]?.start ?? 0;
    const end = boundary > start ? boundary : start + findFallbackBreak(text.slice(start, maxEnd));
    pages.push(text.slice(start, end));
    start = end;
  }
  return [...pages, text.slice(start)];
}

/** The offset after the last line break, else after the last space, else at the last character boundary. */
function findFallbackBreak(text: string): number {
  const endsWithHighSurrogate = /[\ud800-\udbff]$/.test(text);
  return (
    text.lastIndexOf("\n") + 1 ||
    text.lastIndexOf(" ") + 1 ||
    (endsWithHighSurrogate ? text.length - 1 : text.length)
  );
}
