// Selects the two dimensions whose projected containments best match the containments over all dimensions.

import {
  computeAxisContainment,
  computeHull,
  computeProjectedContainment,
  getInterval,
  getLength,
  type Projection,
} from "./geometry.js";
import type { BoxPair, Scene } from "./scene.js";

/** The weight of the mention's pairs in the error. Pairs of named boxes have the remaining weight. */
const MENTION_WEIGHT = 2 / 3;
/** An interval shorter than this fraction of the axis is hard to see. */
const MIN_VISIBLE_FRACTION = 0.12;
/** Just large enough to break a near tie in favor of the more legible projection. */
const NARROWNESS_WEIGHT = 0.05;

type WeightedBoxPair = BoxPair & { weight: number };

function listWeightedPairs({ mention, namedBoxes, pairwiseContainments }: Scene): WeightedBoxPair[] {
  const mentionPairs = namedBoxes.map(({ box, mentionContainment }) => ({
    inner: mention,
    outer: box,
    containment: mentionContainment,
  }));
  return [
    ...mentionPairs.map((pair) => ({ ...pair, weight: MENTION_WEIGHT / mentionPairs.length })),
    ...pairwiseContainments.map((pair) => ({
      ...pair,
      weight: (1 - MENTION_WEIGHT) / pairwiseContainments.length,
    })),
  ];
}

/** The weighted mean absolute difference between the containments in `projection` and the true ones. */
export function computeProjectionError(scene: Scene, projection: Projection): number {
  const errors = listWeightedPairs(scene).map(
    ({ inner, outer, containment, weight }) =>
      weight * Math.abs(computeProjectedContainment(inner, outer, projection) - containment),
  );
  return errors.reduce((sum, error) => sum + error, 0);
}

/** Searches all pairs of dimensions for the lowest error plus narrowness penalty. */
export function findBestProjection(scene: Scene): Projection {
  const pairs = listWeightedPairs(scene);
  const dimensions = scene.mention.min.map((_, dimension) => ({
    dimension,
    containments: pairs.map(({ inner, outer }) => computeAxisContainment(inner, outer, dimension)),
    penalty: NARROWNESS_WEIGHT * computeNarrowness(scene, dimension),
  }));
  let [bestProjection, minCost]: [Projection, number] = [[0, 1], Number.POSITIVE_INFINITY];
  for (const x of dimensions) {
    for (const y of dimensions.slice(x.dimension + 1)) {
      const cost = pairs.reduce(
        (sum, { containment, weight }, index) =>
          sum + weight * Math.abs((x.containments[index] ?? 0) * (y.containments[index] ?? 0) - containment),
        x.penalty + y.penalty,
      );
      if (cost < minCost) [bestProjection, minCost] = [[x.dimension, y.dimension], cost];
    }
  }
  return bestProjection;
}

/** 0 if every box spans `MIN_VISIBLE_FRACTION` of `dimension`, rising to 1 if a box has zero length. */
function computeNarrowness({ mention, namedBoxes }: Scene, dimension: number): number {
  const boxes = [mention, ...namedBoxes.map(({ box }) => box)];
  const minLength = Math.min(...boxes.map((box) => getLength(getInterval(box, dimension))));
  return minLength > 0
    ? Math.max(0, 1 - minLength / getLength(computeHull(boxes, dimension)) / MIN_VISIBLE_FRACTION)
    : 1;
}
