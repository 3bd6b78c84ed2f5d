// The card of one group of unknown mentions, with a type path that the user can edit before teaching it.

import type { Group } from "sortal";
import { createElement } from "../page/dom.js";
import { formatCount } from "../page/format.js";

const MAX_MENTIONS = 10;

/** `onTeach` resolves to the new type's hue, or to `undefined` on failure. */
export function createGroupCard(
  group: Group,
  onTeach: (path: string) => Promise<number | undefined>,
): HTMLElement {
  const proposedPath = group.parent === null ? group.name : `${group.parent}/${group.name}`;
  const pathInput = createElement("input", {
    value: proposedPath,
    required: "",
    spellcheck: "false",
    "aria-label": "The type’s path",
  });
  const teachButton = createElement("button", { class: "primary" }, "Teach");
  const form = createElement("form", {}, pathInput, teachButton);

  const distinctTexts = [...new Set(group.mentions.map(({ text }) => text))];
  const mentions = distinctTexts.slice(0, MAX_MENTIONS).map((text) => createElement("li", {}, text));
  const countItem = createElement("li", { class: "hint" }, formatCount(group.mentions.length, "mention"));
  const card = createElement(
    "li",
    { class: "group" },
    form,
    createElement("ul", { class: "members" }, ...mentions, countItem),
  );

  // Disabling the button would drop the keyboard focus, so `pathInput.readOnly` prevents a second submission.
  function setLocked(isLocked: boolean, label: string): void {
    pathInput.readOnly = isLocked;
    teachButton.setAttribute("aria-disabled", String(isLocked));
    teachButton.textContent = label;
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (pathInput.readOnly) return;
    setLocked(true, "Teaching…");
    const hue = await onTeach(pathInput.value.trim());
    if (hue === undefined) return setLocked(false, "Teach");
    setLocked(true, "Taught");
    card.classList.add("type-color", "taught");
    card.style.setProperty("--hue", String(hue));
  });
  return card;
}
