// Draws the highlights on a copy of the text that is aligned behind the textarea.

import type { Span } from "sortal";
import { type Child, createElement } from "../page/dom.js";
import { getDisplayedPath, getEntityStatus, getPageText, isSameSpan, type State } from "../state/state.js";
import { formatShortName } from "../taxonomy/paths.js";
import { isOverlapping, shiftSpan } from "./spans.js";

interface Highlight extends Span {
  className: string;
  tag?: string;
  hue?: number;
}

/**
 * The serialized inputs of each line element. An unchanged line is not replaced, which avoids a new layout.
 */
const signatures = new WeakMap<Element, string>();

export function drawHighlights(backdrop: HTMLElement, state: State): void {
  const highlights = listHighlights(state);
  let start = 0;
  const lines = getPageText(state)
    .split("\n")
    .map((text) => {
      const line = { start, end: start + text.length };
      start = line.end + 1;
      const lineHighlights = highlights
        .filter((highlight) => isOverlapping(highlight, line))
        .map((highlight) => shiftSpan(highlight, -line.start));
      return { text, highlights: lineHighlights, signature: JSON.stringify([text, lineHighlights]) };
    });

  while (backdrop.children.length > lines.length) backdrop.lastElementChild?.remove();
  for (const [index, line] of lines.entries()) {
    const existingElement = backdrop.children[index];
    if (existingElement && signatures.get(existingElement) === line.signature) continue;
    const element = createLineElement(line.text, line.highlights);
    signatures.set(element, line.signature);
    if (existingElement) existingElement.replaceWith(element);
    else backdrop.append(element);
  }
}

function listHighlights(state: State): Highlight[] {
  const { entities, selectedSpan, model } = state;
  const highlights = entities.map((entity): Highlight => {
    const [{ start, end }, path, entityStatus] = [
      entity,
      getDisplayedPath(entity),
      getEntityStatus(entity, state),
    ];
    const className = isSameSpan(entity, selectedSpan) ? `${entityStatus} selected` : entityStatus;
    if (entityStatus === "unknown") return { start, end, className, tag: "? unknown" };
    return {
      start,
      end,
      className: `${className} type-color`,
      tag: formatShortName(path),
      hue: model?.palette.getHue(path),
    };
  });
  if (!selectedSpan || entities.some((entity) => isSameSpan(entity, selectedSpan))) return highlights;
  const selection = { start: selectedSpan.start, end: selectedSpan.end, className: "selected" };
  return [...highlights.filter((highlight) => !isOverlapping(highlight, selectedSpan)), selection].sort(
    (a, b) => a.start - b.start,
  );
}

/**
 * A highlight may extend past either end of the line. Its tag is drawn at its start, and may extend to the
 * next highlight.
 */
function createLineElement(text: string, highlights: Highlight[]): HTMLElement {
  const children: Child[] = [];
  let offset = 0;
  for (const [index, { start, end, className, tag, hue }] of highlights.entries()) {
    const [visibleStart, nextHighlight] = [Math.max(start, 0), highlights[index + 1]];
    const attributes = {
      class: className,
      "--hue": hue,
      "--available-length": nextHighlight && nextHighlight.start - visibleStart,
    };
    const element = createElement(
      "mark",
      { ...attributes, "data-tag": start < 0 ? undefined : tag },
      text.slice(visibleStart, end),
    );
    children.push(text.slice(offset, visibleStart), element);
    offset = end;
  }
  return createElement("div", {}, ...children, text.slice(offset), createElement("br"));
}
