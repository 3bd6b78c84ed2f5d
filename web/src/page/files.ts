// File drops, the file picker and downloads.

import { createElement, getElement } from "./dom.js";

export function addFileDropListener(onDrop: (files: File[]) => void): void {
  const overlay = getElement("drop-overlay");
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    overlay.hidden = false;
  });
  overlay.addEventListener("dragleave", () => {
    overlay.hidden = true;
  });
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    overlay.hidden = true;
    onDrop([...(event.dataTransfer?.files ?? [])]);
  });
}

export function pickFiles(
  options: { accept?: string; multiple?: boolean },
  onFile: (file: File) => void,
): void {
  const input = Object.assign(createElement("input", { type: "file" }), options);
  input.addEventListener("change", () => {
    for (const file of input.files ?? []) onFile(file);
  });
  input.click();
}

/** Long enough for any browser to have started the download. */
const REVOKE_DELAY_MS = 60_000;

export function downloadFile(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  createElement("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_DELAY_MS);
}
