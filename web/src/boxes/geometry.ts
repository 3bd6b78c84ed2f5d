// Interval arithmetic on single dimensions of boxes.

import type { Box } from "sortal";

type Interval = readonly [low: number, high: number];

/** The indices of the dimensions on the horizontal and vertical axes. */
export type Projection = readonly [x: number, y: number];

export const getInterval = ({ min, max }: Box, dimension: number): Interval => [
  min[dimension] ?? 0,
  max[dimension] ?? 0,
];

export const getLength = ([low, high]: Interval): number => high - low;

export function computeHull(boxes: readonly Box[], dimension: number): Interval {
  const bounds = boxes.flatMap((box) => getInterval(box, dimension));
  return [Math.min(...bounds), Math.max(...bounds)];
}

/** The fraction of `inner`'s interval in `dimension` that lies within `outer`'s. */
export function computeAxisContainment(inner: Box, outer: Box, dimension: number): number {
  const [[low, high], [outerLow, outerHigh]] = [getInterval(inner, dimension), getInterval(outer, dimension)];
  if (outerLow <= low && high <= outerHigh) return 1;
  const overlap = Math.min(high, outerHigh) - Math.max(low, outerLow);
  return overlap > 0 ? overlap / (high - low) : 0;
}

/** The fraction of `inner`'s rectangle that lies within `outer`'s in a projection. */
export const computeProjectedContainment = (inner: Box, outer: Box, [x, y]: Projection): number =>
  computeAxisContainment(inner, outer, x) * computeAxisContainment(inner, outer, y);
