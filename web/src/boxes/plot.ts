// Draws a projection of a scene. Each axis has its own scale, which preserves ratios of areas.

import type { Box } from "sortal";
import { createSvgElement } from "../page/dom.js";
import { formatPercent, truncateText } from "../page/format.js";
import type { Palette } from "../taxonomy/palette.js";
import { formatShortName, getParentPath } from "../taxonomy/paths.js";
import type { Camera } from "./camera.js";
import { computeHull, getInterval, getLength, type Projection } from "./geometry.js";
import type { NamedBox, Scene } from "./scene.js";
import { findTagPosition, type Rectangle, TAG_HEIGHT } from "./tag-layout.js";

/** In pixels. */
const [PLOT_PADDING, TAG_PADDING, MIN_RECTANGLE_SIZE] = [26, 6, 3];
const MAX_NAME_LENGTH = 24;

export const formatBoxName = ({ name, isType }: NamedBox): string =>
  isType ? formatShortName(name) : `“${name}”`;

/** The attributes that color the element of a named box. Only types have a hue. */
export function getColorAttributes(
  { name, isType }: NamedBox,
  palette: Palette,
): Record<string, string | number> {
  if (!isType) return { "data-name": name, class: "label" };
  return {
    "data-name": name,
    class: getParentPath(name) ? "type-color" : "type-color coarse",
    "--hue": palette.getHue(name),
  };
}

export function drawPlot(
  plot: SVGElement,
  scene: Scene,
  projection: Projection,
  camera: Camera,
  palette: Palette,
): void {
  const viewport = { x: 0, y: 0, width: plot.clientWidth, height: plot.clientHeight };
  const toRectangle = createBoxProjector(scene, projection, viewport, camera);
  const mention = toRectangle(scene.mention);
  // The largest boxes are drawn first, so that the pointer can reach every box.
  const sortedBoxes = scene.namedBoxes
    .map((namedBox) => ({ namedBox, rectangle: toRectangle(namedBox.box) }))
    .sort(({ rectangle: a }, { rectangle: b }) => b.width * b.height - a.width * a.height);

  const font = getComputedStyle(plot).font;
  const occupiedRectangles = [mention];
  function createTag(
    text: string,
    box: Rectangle,
    attributes: Record<string, string | number>,
  ): SVGElement[] {
    const position = findTagPosition(
      box,
      measureTextWidth(text, font) + 2 * TAG_PADDING,
      viewport,
      occupiedRectangles,
    );
    if (!position) return [];
    occupiedRectangles.push(position);
    const textElement = createSvgElement(
      "text",
      { x: position.x + TAG_PADDING, y: position.y + TAG_HEIGHT / 2 },
      text,
    );
    return [createSvgElement("g", attributes, createSvgElement("rect", { ...position, rx: 3 }), textElement)];
  }
  const tags = [
    ...createTag(truncateText(scene.entity.text, MAX_NAME_LENGTH), mention, { class: "mention-box" }),
    ...sortedBoxes.toReversed().flatMap(({ namedBox, rectangle }) => {
      const text = `${truncateText(formatBoxName(namedBox), MAX_NAME_LENGTH)} ${formatPercent(namedBox.mentionContainment)}`;
      return createTag(text, rectangle, getColorAttributes(namedBox, palette));
    }),
  ];

  const shapes = sortedBoxes.map(({ namedBox, rectangle }) =>
    createSvgElement("rect", { ...rectangle, ...getColorAttributes(namedBox, palette) }),
  );
  plot.replaceChildren(
    createSvgElement(
      "g",
      { class: "shapes" },
      ...shapes,
      createSvgElement("rect", { ...mention, class: "mention-box" }),
    ),
    createSvgElement("g", { class: "tags" }, ...tags),
  );
}

function createBoxProjector(
  scene: Scene,
  [x, y]: Projection,
  viewport: Rectangle,
  camera: Camera,
): (box: Box) => Rectangle {
  const boxes = [scene.mention, ...scene.namedBoxes.map(({ box }) => box)];
  const createScale = (
    dimension: number,
    rangeStart: number,
    rangeEnd: number,
  ): ((value: number) => number) => {
    const hull = computeHull(boxes, dimension);
    return (value) => rangeStart + ((value - hull[0]) / (getLength(hull) || 1)) * (rangeEnd - rangeStart);
  };
  const [scaleX, scaleY] = [
    createScale(x, PLOT_PADDING, viewport.width - PLOT_PADDING),
    createScale(y, viewport.height - PLOT_PADDING, PLOT_PADDING),
  ];
  return (box) => {
    const [[left, right], [bottom, top]] = [getInterval(box, x), getInterval(box, y)];
    const topLeft = camera.transformPoint({ x: scaleX(left), y: scaleY(top) });
    const bottomRight = camera.transformPoint({ x: scaleX(right), y: scaleY(bottom) });
    return {
      ...topLeft,
      width: Math.max(bottomRight.x - topLeft.x, MIN_RECTANGLE_SIZE),
      height: Math.max(bottomRight.y - topLeft.y, MIN_RECTANGLE_SIZE),
    };
  };
}

const canvasContext = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

/** Uses a canvas, which measures text without a page layout. */
function measureTextWidth(text: string, font: string): number {
  canvasContext.font = font;
  return canvasContext.measureText(text).width;
}
