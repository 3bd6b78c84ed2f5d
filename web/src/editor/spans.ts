// Span arithmetic, and the remapping of spans after an edit.

import type { Span } from "sortal";

export function shiftSpan<T extends Span>(span: T, offset: number): T {
  return { ...span, start: span.start + offset, end: span.end + offset };
}

export const isOverlapping = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

/** The smallest span of `oldText` that has to be replaced to get `newText`. */
export function findEditedSpan(oldText: string, newText: string): Span {
  const minLength = Math.min(oldText.length, newText.length);
  let [prefixLength, suffixLength] = [0, 0];
  while (prefixLength < minLength && oldText[prefixLength] === newText[prefixLength]) prefixLength++;
  while (
    prefixLength + suffixLength < minLength &&
    oldText.at(-1 - suffixLength) === newText.at(-1 - suffixLength)
  )
    suffixLength++;
  return { start: prefixLength, end: oldText.length - suffixLength };
}

/** Maps `spans` from offsets in `oldText` to offsets in `newText`, and drops those that overlap the edit. */
export function remapSpans<T extends Span>(spans: readonly T[], oldText: string, newText: string): T[] {
  const editedSpan = findEditedSpan(oldText, newText);
  return spans.flatMap((span) => {
    if (span.end <= editedSpan.start) return [span];
    return span.start >= editedSpan.end ? [shiftSpan(span, newText.length - oldText.length)] : [];
  });
}

/** `span` without leading and trailing whitespace, or `undefined` if it is all whitespace. */
export function trimSpan(text: string, { start, end }: Span): Span | undefined {
  const spanText = text.slice(start, end);
  if (spanText.trim() === "") return undefined;
  return { start: end - spanText.trimStart().length, end: start + spanText.trimEnd().length };
}
