// The documents for discovery: the samples, the editor's page, and the user's files and pasted text.

import { MAX_PAGE_LENGTH } from "../editor/pagination.js";
import { addClickListener, createElement, getElement } from "../page/dom.js";
import { pickFiles } from "../page/files.js";
import { formatCount, formatMegabytes } from "../page/format.js";
import { clearNotice, showNotice } from "../page/notice.js";
import { SAMPLE_DOCUMENTS } from "../samples/documents.js";
import { type AppStore, getPageText } from "../state/state.js";

/** A larger file is not worth reading into a tab's memory. */
const MAX_FILE_BYTES = 20e6;

export class DocumentList {
  readonly #store: AppStore;
  readonly #sources: { checkbox: HTMLInputElement; getTexts(): readonly string[] }[] = [];
  readonly #pasteArea = getElement<HTMLTextAreaElement>("paste-area");

  constructor(store: AppStore) {
    this.#store = store;
    this.#addSource(formatCount(SAMPLE_DOCUMENTS.length, "sample document"), () => SAMPLE_DOCUMENTS);
    this.#addSource("The editor’s page", () => [getPageText(store.state)]);
    addClickListener("add-documents", () => pickFiles({ multiple: true }, (file) => this.addFile(file)));
    this.#pasteArea.addEventListener("paste", (event) => {
      const text = event.clipboardData?.getData("text/plain") ?? "";
      if (text.length <= MAX_PAGE_LENGTH) return;
      // Laying out a text this long in the textarea would block the main thread.
      event.preventDefault();
      this.#addSource(`Pasted, ${formatCount(text.length, "character")}`, () => [text]);
    });
  }

  /** The non-blank texts of the checked sources and of the paste area. */
  get texts(): string[] {
    const checkedTexts = this.#sources
      .filter(({ checkbox }) => checkbox.checked)
      .flatMap(({ getTexts }) => getTexts());
    return [...checkedTexts, this.#pasteArea.value].filter((text) => text.trim() !== "");
  }

  async addFile(file: File): Promise<void> {
    try {
      const text = await readTextFile(file);
      this.#addSource(file.name, () => [text]);
      this.#store.set({ activeTab: "teach" });
    } catch (error) {
      const pickAnotherFile = (): void => {
        clearNotice();
        getElement("add-documents").click();
      };
      showNotice(`Could not read ${file.name}.`, error, { "Add another file": pickAnotherFile });
    }
  }

  #addSource(name: string, getTexts: () => readonly string[]): void {
    const checkbox = createElement("input", { type: "checkbox", checked: "" });
    this.#sources.push({ checkbox, getTexts });
    getElement("documents").append(
      createElement("label", { class: "chip" }, checkbox, createElement("span", {}, name)),
    );
  }
}

async function readTextFile(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES)
    throw new Error(`the file is larger than the limit of ${formatMegabytes(MAX_FILE_BYTES)}`);
  const text = await file.text();
  // Invalid UTF-8 decodes to U+FFFD. A small fraction indicates a legacy encoding, and is accepted.
  const isBinary = text.includes("\0") || text.split("\ufffd").length - 1 > text.length / 20;
  if (isBinary) throw new Error("it is neither UTF-8 text nor a model whose name ends in .sortal");
  return text;
}
