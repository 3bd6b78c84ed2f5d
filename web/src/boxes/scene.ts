// Selects the boxes to draw for a mention, and computes their pairwise containments.

import type { Box, Entity, Typer } from "sortal";
import { listPathPrefixes } from "../taxonomy/paths.js";

/** The box of a type or a label. */
export interface NamedBox {
  name: string;
  isType: boolean;
  box: Box;
  /** The fraction of the mention's box that lies inside `box`, over all dimensions. */
  mentionContainment: number;
}

export interface BoxPair {
  inner: Box;
  outer: Box;
  containment: number;
}

export interface Scene {
  entity: Entity;
  mention: Box;
  namedBoxes: NamedBox[];
  /** One entry for each ordered pair of `namedBoxes`. */
  pairwiseContainments: BoxPair[];
}

/** More boxes than this make the plot illegible. */
const [MAX_TYPES, MAX_LABELS] = [3, 2];

/**
 * The scene has the entity's top candidate types with their ancestors, its top labels, and `searchedNames`.
 */
export async function buildScene(
  typer: Typer,
  entity: Entity,
  mention: Box,
  searchedNames: readonly string[],
): Promise<Scene> {
  const types = (entity.candidates ?? []).slice(0, MAX_TYPES).flatMap(({ type }) => listPathPrefixes(type));
  const labels = (entity.labels ?? []).slice(0, MAX_LABELS).map(({ label }) => label);
  // The calls are sequential, so that the call for a keystroke waits for one of them at most.
  const namedBoxes: NamedBox[] = [];
  for (const name of new Set([...types, ...labels, ...searchedNames])) {
    const box = await typer.box(name);
    namedBoxes.push({
      name,
      box,
      isType: typer.taxonomy.includes(name),
      mentionContainment: await typer.containment(mention, box),
    });
  }
  const pairwiseContainments: BoxPair[] = [];
  for (const { box: inner } of namedBoxes) {
    for (const { box: outer } of namedBoxes) {
      if (inner !== outer)
        pairwiseContainments.push({ inner, outer, containment: await typer.containment(inner, outer) });
    }
  }
  return { entity, mention, namedBoxes, pairwiseContainments };
}
