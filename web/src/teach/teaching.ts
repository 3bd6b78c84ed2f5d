// The panel that discovers groups of unknown mentions, teaches the accepted ones, and downloads the model.

import type { Group } from "sortal";
import { addClickListener, getElement } from "../page/dom.js";
import { downloadFile } from "../page/files.js";
import { formatCount } from "../page/format.js";
import { clearNotice, showNotice } from "../page/notice.js";
import { getModelFileName, type Model, teachType } from "../state/model.js";
import type { AppStore } from "../state/state.js";
import { updateSelection } from "../type-filter/selection.js";
import type { DocumentList } from "./documents.js";
import { createGroupCard } from "./group-card.js";

/** In UTF-16 code units. Discovery is a single call, which blocks live typing until it returns. */
const MAX_DISCOVERY_LENGTH = 300_000;

export function mountTeachPanel(store: AppStore, documents: DocumentList): void {
  const [status, groupList] = [getElement("teach-status"), getElement("groups")];
  let queue: Promise<unknown> = Promise.resolve();
  let lastTaughtSource: Model["source"] | undefined;

  /** Runs tasks sequentially, so that each gets the model that the previous one produced. */
  function enqueueTask<Result>(
    errorTitle: string,
    task: (model: Model) => Promise<Result>,
  ): Promise<Result | undefined> {
    const result = queue.then(async () => {
      const { model } = store.state;
      if (!model) return undefined;
      clearNotice();
      try {
        return await task(model);
      } catch (error) {
        status.textContent = "";
        if (model === store.state.model) showNotice(errorTitle, error);
        return undefined;
      }
    });
    queue = result;
    return result;
  }

  async function discoverGroups({ typer }: Model): Promise<void> {
    const [{ texts }, { types, threshold }] = [documents, store.state];
    const length = texts.reduce((sum, text) => sum + text.length, 0);
    if (length === 0) throw new Error("there is no document; tick, paste or drop one");
    if (length > MAX_DISCOVERY_LENGTH) {
      const limit = formatCount(MAX_DISCOVERY_LENGTH, "character");
      throw new Error(`this page reads ${limit} at most; untick some documents, or run \`sortal discover\``);
    }
    status.textContent = `Reading ${formatCount(texts.length, "document")}…`;
    const groups = await typer.discover(texts, { types, threshold });
    const createCard = (group: Group): HTMLElement =>
      createGroupCard(group, (path) =>
        enqueueTask(`Could not teach ${path}.`, (model) => teachGroup(model, path, group)),
      );
    groupList.replaceChildren(...groups.map(createCard));
    status.textContent =
      groups.length > 0
        ? `${formatCount(groups.length, "group")} of unknowns. Rename one if you like, and teach it.`
        : "No unknowns are alike enough to group. Add documents, or lower the threshold.";
  }

  async function teachGroup(
    baseModel: Model,
    path: string,
    { examples }: Group,
  ): Promise<number | undefined> {
    const model = await teachType(baseModel, path, examples);
    if (baseModel !== store.state.model) {
      model.typer.dispose();
      return undefined;
    }
    lastTaughtSource = model.source;
    store.set({ model, types: updateSelection(model.typer.taxonomy, store.state.types, path, true) });
    baseModel.typer.dispose();
    status.textContent = `The model now knows ${path}, from ${formatCount(examples.length, "example")}.`;
    return model.palette.getHue(path);
  }

  async function saveModel({ typer, source }: Model): Promise<void> {
    downloadFile(getModelFileName(source), await typer.save());
  }

  addClickListener("discover", () => enqueueTask("Could not discover types.", discoverGroups));
  addClickListener("download-model", () => enqueueTask("Could not save the model.", saveModel));

  let previousSource: Model["source"] | undefined;
  store.watch(["model"], ({ model }) => {
    for (const id of ["discover", "download-model"]) getElement<HTMLButtonElement>(id).disabled = !model;
    // The groups are specific to the model that discovered them, so another model clears them.
    if (model?.source !== previousSource && model?.source !== lastTaughtSource) {
      groupList.replaceChildren();
      status.textContent = "";
    }
    previousSource = model?.source;
  });
}
