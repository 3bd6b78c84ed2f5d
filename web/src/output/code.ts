// Generates the JavaScript program that reproduces the page's results.

import type { Span } from "sortal";
import { addClickListener, getElement } from "../page/dom.js";
import { showNotice } from "../page/notice.js";
import { getModelName, hasLabels, type Model } from "../state/model.js";
import {
  type AppStore,
  CANDIDATE_COUNT,
  getEffectiveThreshold,
  getPageText,
  isSameSpan,
  type State,
} from "../state/state.js";
import { showListing } from "./listing.js";

export function mountCodePanel(store: AppStore): void {
  const [listing, copyButton] = [getElement("code"), getElement("copy-code")];
  const copyLabel = copyButton.textContent;

  store.watch(
    [
      "activeTab",
      "model",
      "pages",
      "pageIndex",
      "isSettled",
      "selectedSpan",
      "types",
      "threshold",
      "isClosedSet",
    ],
    (state) => {
      if (state.activeTab !== "code-panel" || !state.model) return;
      showListing(listing, generateProgram(state, state.model));
      copyButton.textContent = copyLabel;
    },
  );

  addClickListener("copy-code", async () => {
    try {
      await navigator.clipboard.writeText(listing.textContent ?? "");
      copyButton.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(listing);
      showNotice("The browser denied access to the clipboard.", "The code is selected, for you to copy.");
    }
  });
}

function generateProgram(state: State, model: Model): string {
  const options = { types: state.types, threshold: getEffectiveThreshold(state) };
  const loadOptions = {
    model: model.source === "base" ? undefined : getModelName(model.source),
    device: model.device === "auto" ? undefined : model.device,
  };
  return [
    'import { load } from "sortal";',
    ...generateTeachComment(model),
    [
      `const typer = await load(${formatObjectLiteral(loadOptions)});`,
      `const options = ${formatObjectLiteral(options)};`,
      `const text = ${JSON.stringify(getPageText(state))};`,
      "const entities = await typer.type(text, options);",
    ].join("\n"),
    ...(state.selectedSpan ? [generateInspectCall(state.selectedSpan, state, model)] : []),
  ].join("\n\n");
}

function generateTeachComment({ taughtTypes }: Model): string[] {
  const lines = [
    "// The model that you can download here was made like this:",
    "//   const [group] = await typer.discover(documents);",
    "//   const taught = await typer.teach(group.examples);",
    "//   const bytes = await taught.save();",
  ];
  return taughtTypes.length > 0 ? [lines.join("\n")] : [];
}

function generateInspectCall(span: Span, { entities }: State, model: Model): string {
  // A found mention is taken from the whole text, because a given span has no evidence of earlier mentions.
  const index = entities.findIndex((entity) => isSameSpan(entity, span));
  const { hasBoxes } = model;
  const detailOptions = [
    `top: ${CANDIDATE_COUNT}`,
    hasLabels(model) && "labels: true",
    hasBoxes && "boxes: true",
  ].filter(Boolean);
  return [
    "// The chosen mention",
    "const details = await typer.type(",
    index >= 0 ? "  text," : `  { text, spans: [{ start: ${span.start}, end: ${span.end} }] },`,
    `  { ...options, ${detailOptions.join(", ")} },`,
    ");",
    `const mention = details[${Math.max(index, 0)}];`,
    ...(hasBoxes ? ["await typer.containment(mention.box, mention.nearest);"] : []),
  ].join("\n");
}

/** An object literal of the defined `fields`, or an empty string if there are none. */
function formatObjectLiteral(fields: Record<string, unknown>): string {
  const definedFields = Object.entries(fields).filter(([, value]) => value !== undefined);
  const properties = definedFields.map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return definedFields.length > 0 ? `{ ${properties.join(", ")} }` : "";
}
