// The state that the components share, and the values derived from it.

import type { Entity, Span } from "sortal";
import type { Model } from "./model.js";
import { Store } from "./store.js";

/** An entity typed with `NO_THRESHOLD`, so that changing the threshold needs no call to the model. */
export interface UnthresholdedEntity extends Entity {
  /** Its `confidence` if it is unknown. The default is `unknown`, as for a given span. */
  unknownConfidence?: number;
}

export interface State {
  model: Model | undefined;
  /** The whole text. The editor shows `pages[pageIndex]`. */
  pages: readonly string[];
  pageIndex: number;
  /** The page's entities. */
  entities: readonly UnthresholdedEntity[];
  /** Whether `entities` is stale for the page's text. */
  isTyping: boolean;
  /** Whether `entities` come from the whole page, and so include the evidence of earlier mentions. */
  isSettled: boolean;
  lastCall: { durationMs: number; sentenceCount: number } | undefined;
  selectedSpan: Span | undefined;
  /** `selectedSpan` with its candidates, labels and box. Its offsets may be relative to its sentence. */
  inspectedEntity: UnthresholdedEntity | undefined;
  threshold: number;
  isClosedSet: boolean;
  /** The checked branches of the taxonomy, or `undefined` for all. */
  types: readonly string[] | undefined;
  /** The element id of the active tab's panel. */
  activeTab: string;
}

export type AppStore = Store<State>;

/** The threshold at which no entity is unknown. */
export const NO_THRESHOLD = 1;

/** The number of candidate types requested, including the nearest. */
export const CANDIDATE_COUNT = 4;

export function createStore(): AppStore {
  return new Store<State>({
    model: undefined,
    pages: [""],
    pageIndex: 0,
    entities: [],
    isTyping: false,
    isSettled: false,
    lastCall: undefined,
    selectedSpan: undefined,
    inspectedEntity: undefined,
    threshold: 0.5,
    isClosedSet: false,
    types: undefined,
    activeTab: "boxes",
  });
}

export const getPageText = ({ pages, pageIndex }: State): string => pages[pageIndex] ?? "";

export const getEffectiveThreshold = (state: State): number =>
  state.isClosedSet ? NO_THRESHOLD : state.threshold;

/** The entity as the package would return it with `threshold`. */
export function applyThreshold(
  { unknownConfidence, ...entity }: UnthresholdedEntity,
  threshold: number,
): Entity {
  return entity.unknown > threshold
    ? { ...entity, type: null, confidence: unknownConfidence ?? entity.unknown }
    : entity;
}

/** A `forced` entity exceeds the threshold, but keeps its type because `isClosedSet` is on. */
export type EntityStatus = "known" | "unknown" | "forced";

export function getEntityStatus(entity: Entity, { threshold, isClosedSet }: State): EntityStatus {
  if (applyThreshold(entity, threshold).type !== null) return "known";
  return isClosedSet && entity.type !== null ? "forced" : "unknown";
}

/** The path to show. An entity outside `types` has no type, so it falls back to its nearest class. */
export const getDisplayedPath = ({ type, nearest }: Entity): string => type ?? nearest;

export const isSameSpan = (a: Span, b: Span | undefined): boolean => a.start === b?.start && a.end === b.end;
