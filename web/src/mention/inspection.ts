// Requests the candidates, labels and box of the selected span. Live typing omits them to keep its latency
// low.

import type { Span } from "sortal";
import { getSentences, type Sentence } from "../editor/sentence-cache.js";
import { isOverlapping, shiftSpan } from "../editor/spans.js";
import { showNotice } from "../page/notice.js";
import { hasLabels } from "../state/model.js";
import { type AppStore, CANDIDATE_COUNT, getPageText, isSameSpan, NO_THRESHOLD } from "../state/state.js";
import { coalesceCalls } from "../state/store.js";

export function startInspection(store: AppStore): void {
  let lastRequestKey: string | undefined;

  const inspectSelection = coalesceCalls(async () => {
    const { model, selectedSpan, types, entities, isSettled } = store.state;
    // Waits for a pause, so that the card and the boxes do not compete for the CPU with the next keystroke.
    if (!model || !isSettled) return;
    try {
      const sentences = await getSentences(model.typer, getPageText(store.state));
      // The end of typing or the change of model schedules another run.
      if (!store.state.isSettled || model !== store.state.model) return;
      const input = selectedSpan && buildSentenceInput(sentences, selectedSpan);
      // A given span is typed without the evidence of earlier mentions, so the page's entity takes precedence.
      const pageEntity = entities.find((entity) => isSameSpan(entity, selectedSpan));
      const requestKey = JSON.stringify([input, types, pageEntity]);
      if (requestKey === lastRequestKey) return;
      lastRequestKey = requestKey;

      const detailOptions = { top: CANDIDATE_COUNT, labels: hasLabels(model), boxes: model.hasBoxes };
      const [entity] = input
        ? await model.typer.type(input, { ...detailOptions, types, threshold: NO_THRESHOLD })
        : [];
      if (model === store.state.model) store.set({ inspectedEntity: entity && { ...entity, ...pageEntity } });
    } catch (error) {
      if (model === store.state.model) showNotice("Could not type the selection.", error);
    }
  });

  store.watch(["model"], () => {
    lastRequestKey = undefined;
  });
  store.watch(["selectedSpan", "isSettled"], inspectSelection);
}

function buildSentenceInput(pageSentences: readonly Sentence[], span: Span): { text: string; spans: Span[] } {
  const sentences = pageSentences.filter((sentence) => isOverlapping(sentence, span));
  const start = sentences[0]?.start ?? 0;
  return { text: sentences.map((sentence) => sentence.text).join(""), spans: [shiftSpan(span, -start)] };
}
