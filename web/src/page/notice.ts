// The error notice, with buttons for recovery actions.

import { createButton, createElement, getElement } from "./dom.js";

/** Click handlers by button label. */
export type RecoveryActions = Record<string, () => void>;

export function showNotice(title: string, cause: unknown, recoveryActions: RecoveryActions = {}): void {
  const detail = cause instanceof Error ? cause.message : String(cause);
  const buttons = Object.entries(recoveryActions).map(([name, action]) => createButton({}, action, name));
  getElement("notice").replaceChildren(
    createElement(
      "p",
      {},
      createElement("strong", {}, title),
      " ",
      detail.charAt(0).toUpperCase() + detail.slice(1),
    ),
    ...buttons,
    createButton({ class: "subtle" }, clearNotice, "Dismiss"),
  );
}

export function clearNotice(): void {
  getElement("notice").replaceChildren();
}
