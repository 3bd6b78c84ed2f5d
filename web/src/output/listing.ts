// Minimal syntax highlighting for the page's JavaScript and JSON listings.

import { type Child, createElement } from "../page/dom.js";

const TOKEN_PATTERN =
  /(?<comment>\/\/.*)|(?<key>"\w+"(?=:))|(?<string>"(?:[^"\\]|\\.)*")|(?<keyword>\b(?:import|from|const|await|true|null)\b)|(?<number>\b\d[\d.e-]*)/g;

export function showListing(listing: HTMLElement, source: string): void {
  const children: Child[] = [];
  let offset = 0;
  for (const { 0: token, index, groups = {} } of source.matchAll(TOKEN_PATTERN)) {
    const className = Object.keys(groups).find((name) => groups[name]);
    children.push(source.slice(offset, index), createElement("span", { class: className }, token));
    offset = index + token.length;
  }
  listing.replaceChildren(...children, source.slice(offset));
}
