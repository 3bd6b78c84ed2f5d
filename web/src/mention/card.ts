// The card of the selected mention: its type, confidence, candidates, unknown probability and labels.

import type { Candidate, Entity, Label } from "sortal";
import { type Child, createButton, createElement, getElement } from "../page/dom.js";
import { formatPercent } from "../page/format.js";
import type { Model } from "../state/model.js";
import {
  type AppStore,
  applyThreshold,
  type EntityStatus,
  getDisplayedPath,
  getEffectiveThreshold,
  getEntityStatus,
} from "../state/state.js";
import { formatLeafName, formatShortName, listPathPrefixes } from "../taxonomy/paths.js";

const MAX_LABELS = 8;

export function mountMentionCard(store: AppStore): void {
  const teachButton = createButton({ class: "link" }, openTeachPanel, "Teach it a type");

  function openTeachPanel(): void {
    store.set({ activeTab: "teach" });
    getElement("discover").focus();
  }

  store.watch(["inspectedEntity", "threshold", "isClosedSet"], (state) => {
    const { inspectedEntity: entity, model } = state;
    if (!entity || !model) {
      getElement("mention").replaceChildren(createElement("p", { class: "empty" }, "No mention is chosen."));
      return;
    }
    const entityStatus = getEntityStatus(entity, state);
    const { confidence } = applyThreshold(entity, getEffectiveThreshold(state));
    const candidates = (entity.candidates ?? []).map((candidate) => createCandidateRow(candidate, model));
    getElement("mention").replaceChildren(
      createElement(
        "div",
        { class: "headline" },
        ...createHeadline(entity, entityStatus, model),
        createElement("span", { class: "hint confidence" }, `confidence ${formatPercent(confidence)}`),
        ...(entityStatus === "unknown" ? [teachButton] : []),
      ),
      createSection("Probability of unknown", createGauge(entity.unknown, state.threshold)),
      createSection("Nearest known types", createElement("ol", { class: "candidates" }, ...candidates)),
      createSection("Free-form labels", createLabelList(entity.labels)),
    );

    const announcement = `${entity.text}: ${entityStatus === "unknown" ? entityStatus : formatShortName(getDisplayedPath(entity))}`;
    if (getElement("announcement").textContent !== announcement)
      getElement("announcement").textContent = announcement;
  });
}

function createSection(title: string, content: Child): HTMLElement {
  return createElement(
    "div",
    { class: "section" },
    createElement("h3", { class: "caption" }, title),
    content,
  );
}

function createHeadline(entity: Entity, entityStatus: EntityStatus, { palette }: Model): Child[] {
  const type = entityStatus === "unknown" ? entity.nearest : getDisplayedPath(entity);
  const pathSegments = listPathPrefixes(type).map((prefix) =>
    createElement("span", {}, formatLeafName(prefix)),
  );
  const path = createElement(
    "span",
    { class: "path type-color", title: type, "--hue": palette.getHue(type) },
    ...pathSegments,
  );
  const childrenByStatus: Record<EntityStatus, Child[]> = {
    known: [path],
    unknown: [
      createElement("span", { class: "unknown-tag" }, "? unknown"),
      createElement(
        "span",
        { class: "hint" },
        entity.type === null ? "not a ticked type; nearest" : "nearest",
      ),
      path,
    ],
    forced: [createElement("span", { class: "hint" }, "a closed set claims"), path],
  };
  return [createElement("strong", { class: "mention-text" }, entity.text), ...childrenByStatus[entityStatus]];
}

function createGauge(unknownProbability: number, threshold: number): HTMLElement {
  const relation = unknownProbability > threshold ? "above" : "within";
  return createElement(
    "div",
    { class: "gauge", "--fraction": unknownProbability, "--threshold": threshold },
    createElement("strong", {}, formatPercent(unknownProbability)),
    createElement("span", { class: "track" }),
    createElement("span", { class: "hint" }, `${relation} the threshold of ${formatPercent(threshold)}`),
  );
}

function createCandidateRow({ type, score }: Candidate, { palette }: Model): HTMLElement {
  return createElement(
    "li",
    { class: "type-color", title: type, "--hue": palette.getHue(type), "--fraction": score },
    createElement("span", {}, formatShortName(type)),
    createElement("span", { class: "numeric" }, formatPercent(score)),
  );
}

function createLabelList(labels: Label[] | undefined): HTMLElement {
  if (!labels?.length)
    return createElement("p", { class: "hint" }, labels ? "None fits." : "This model has no labels.");
  const createItem = ({ label, score }: Label): HTMLElement =>
    createElement(
      "li",
      {},
      createElement("span", {}, label),
      createElement("span", { class: "numeric" }, formatPercent(score)),
    );
  return createElement("ul", { class: "labels" }, ...labels.slice(0, MAX_LABELS).map(createItem));
}
