// A bar chart with one column per dimension. The outer box is normalized to a horizontal band, and the bars
// show the parts of the mention's box inside and outside it.

import type { Box } from "sortal";
import { createSvgElement } from "../page/dom.js";
import { getInterval, getLength, type Projection } from "./geometry.js";

/** The band spans 0 to 1, and the largest containment violation is drawn with this height. */
const MAX_VIOLATION_HEIGHT = 1.1;
/** The height of the shortest visible bar. */
const MIN_BAR_HEIGHT = 0.07;

/** How far `mention` extends below and above `outer` in `dimension`. */
function computeViolation(
  mention: Box,
  outer: Box,
  dimension: number,
): [lowerViolation: number, upperViolation: number] {
  const [[low, high], [outerLow, outerHigh]] = [
    getInterval(mention, dimension),
    getInterval(outer, dimension),
  ];
  return [Math.max(outerLow - low, 0), Math.max(high - outerHigh, 0)];
}

export function countViolatedDimensions(mention: Box, outer: Box): number {
  return mention.min.filter((_, dimension) => computeViolation(mention, outer, dimension).some(Boolean))
    .length;
}

export function drawDimensionChart(
  chart: SVGElement,
  mention: Box,
  outer: Box,
  projection: Projection,
): void {
  const violations = mention.min.map((_, dimension) => computeViolation(mention, outer, dimension));
  // The lower limit on the divisor keeps negligible violations from being scaled up to full height.
  const scale = MAX_VIOLATION_HEIGHT / Math.max(...violations.flat(), 0.1);

  const columns = violations.map(([lowerViolation, upperViolation], dimension) => {
    const createBar = (className: string, bottom: number, top: number, width = 0.7): SVGElement =>
      createSvgElement("rect", {
        class: className,
        x: dimension + (1 - width) / 2,
        width,
        y: 1 - top,
        height: top - bottom,
      });
    const getBarHeight = (distance: number): number => Math.max(distance * scale, MIN_BAR_HEIGHT);
    const interval = getInterval(outer, dimension);
    const [low = 0, high = 0] = getInterval(mention, dimension).map(
      (bound) => (bound - interval[0]) / (getLength(interval) || 1),
    );
    const bottom = Math.min(Math.max(low, 0), 1 - MIN_BAR_HEIGHT);
    return createSvgElement(
      "g",
      { "data-dimension": dimension, class: projection.includes(dimension) ? "projected" : undefined },
      createSvgElement("title", {}, `Dimension ${dimension + 1}`),
      createBar("column", -MAX_VIOLATION_HEIGHT, 1 + MAX_VIOLATION_HEIGHT, 1),
      ...(high >= 0 && low <= 1
        ? [createBar("inside", bottom, Math.max(Math.min(high, 1), bottom + MIN_BAR_HEIGHT))]
        : []),
      ...(lowerViolation > 0 ? [createBar("outside", -getBarHeight(lowerViolation), 0)] : []),
      ...(upperViolation > 0 ? [createBar("outside", 1, 1 + getBarHeight(upperViolation))] : []),
    );
  });
  chart.setAttribute(
    "viewBox",
    `0 ${-MAX_VIOLATION_HEIGHT} ${columns.length} ${1 + 2 * MAX_VIOLATION_HEIGHT}`,
  );
  chart.replaceChildren(
    createSvgElement("rect", { class: "band", width: columns.length, height: 1 }),
    ...columns,
  );
}
