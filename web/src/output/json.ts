// The entities as JSON: a listing for the current page, and a download for the whole text.

import type { Entity } from "sortal";
import { addClickListener, getElement } from "../page/dom.js";
import { downloadFile } from "../page/files.js";
import { formatPercent } from "../page/format.js";
import { showNotice } from "../page/notice.js";
import { type AppStore, applyThreshold, getEffectiveThreshold } from "../state/state.js";
import { showListing } from "./listing.js";

const formatJson = (entities: Entity[]): string => JSON.stringify(entities, null, 2);

export function mountJsonPanel(store: AppStore): void {
  const [status, downloadButton] = [getElement("json-status"), getElement("download-json")];
  let downloadController: AbortController | undefined;

  function renderStatus(): void {
    const isPaginated = store.state.pages.length > 1;
    status.textContent = isPaginated
      ? "This page. The download has them all."
      : "What typer.type(text) returns.";
    downloadButton.textContent = downloadController ? "Stop" : "Download";
  }

  async function downloadAllPages(signal: AbortSignal): Promise<void> {
    const { model, pages, types } = store.state;
    if (!model) return;
    const [text, threshold] = [pages.join(""), getEffectiveThreshold(store.state)];
    // Serialized one by one, since serializing a book's entities at the end would block the main thread.
    const lines: string[] = [];
    for await (const entity of model.typer.stream(text, { types, threshold, signal })) {
      lines.push(JSON.stringify(entity));
      const progress = `Typing the whole text: ${formatPercent(entity.end / text.length)}`;
      if (status.textContent !== progress) status.textContent = progress;
    }
    downloadFile("entities.json", `[\n${lines.join(",\n")}\n]\n`);
  }

  store.watch(["pages"], renderStatus);
  store.watch(["activeTab", "entities", "threshold", "isClosedSet"], (state) => {
    if (state.activeTab !== "json-panel") return;
    showListing(
      getElement("json"),
      formatJson(
        state.entities.map((entity) => ({
          ...applyThreshold(entity, getEffectiveThreshold(state)),
          candidates: undefined,
        })),
      ),
    );
  });

  addClickListener("download-json", async () => {
    if (downloadController) return downloadController.abort();
    downloadController = new AbortController();
    renderStatus();
    try {
      await downloadAllPages(downloadController.signal);
    } catch (error) {
      if (!downloadController.signal.aborted) showNotice("Could not type the whole text.", error);
    }
    downloadController = undefined;
    renderStatus();
  });
}
