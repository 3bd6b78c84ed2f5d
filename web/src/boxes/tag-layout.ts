// Positions each box's tag on an edge of the box, avoiding the other tags.

export interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

export const TAG_HEIGHT = 19;
/** The number of intervals between the candidate positions on each edge. */
const STEPS_PER_EDGE = 8;

function computeOverlapArea(a: Rectangle, b: Rectangle): number {
  const width = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
  const height = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  return Math.max(width, 0) * Math.max(height, 0);
}

const clamp = (value: number, low: number, high: number): number => Math.max(Math.min(value, high), low);

/**
 * The first candidate with the least overlap with `occupiedRectangles`, or `undefined` if `box` is outside
 * `viewport`.
 */
export function findTagPosition(
  box: Rectangle,
  width: number,
  viewport: Rectangle,
  occupiedRectangles: Rectangle[],
): Rectangle | undefined {
  const [left, top] = [Math.max(box.x, 0), Math.max(box.y, 0)];
  const [right, bottom] = [
    Math.min(box.x + box.width, viewport.width),
    Math.min(box.y + box.height, viewport.height),
  ];
  if (left > right || top > bottom) return undefined;

  const [maxX, maxY] = [Math.max(right - width, left), bottom - TAG_HEIGHT];
  const fractions = Array.from({ length: STEPS_PER_EDGE + 1 }, (_, step) => step / STEPS_PER_EDGE);
  const listRowPositions = (y: number): [number, number][] =>
    fractions.map((fraction) => [left + fraction * (maxX - left), y]);
  const listColumnPositions = (x: number): [number, number][] =>
    fractions.map((fraction) => [x, top + fraction * (maxY - top)]);
  const insidePositions = [
    ...listRowPositions(top),
    ...listRowPositions(maxY),
    ...listColumnPositions(left),
    ...listColumnPositions(maxX),
  ];
  const outsidePositions = [
    ...listRowPositions(top - TAG_HEIGHT),
    ...listRowPositions(bottom),
    ...listColumnPositions(right),
    ...listColumnPositions(left - width),
  ];
  const fitsInside = right - left >= width && bottom - top >= 2 * TAG_HEIGHT;

  const candidates = (fitsInside ? [...insidePositions, ...outsidePositions] : outsidePositions).map(
    ([x, y]) => ({
      x: clamp(x, 0, viewport.width - width),
      y: clamp(y, 0, viewport.height - TAG_HEIGHT),
      width,
      height: TAG_HEIGHT,
    }),
  );
  const overlapAreas = candidates.map((candidate) =>
    occupiedRectangles.reduce((sum, other) => sum + computeOverlapArea(candidate, other), 0),
  );
  return candidates[overlapAreas.indexOf(Math.min(...overlapAreas))];
}
