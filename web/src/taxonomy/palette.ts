import { getRootPath } from "./paths.js";

/** OKLCH hues. Only about eight are distinguishable at one lightness, so theme.css gives odd hues another. */
const PRESET_HUES = [300, 254, 154, 200, 112, 24, 346, 70, 91, 227, 1, 133, 277, 47, 177, 323];
/** The most frequent top-level types of the shipped models, which get the even hues. */
const FREQUENT_ROOTS = [
  "/person",
  "/organization",
  "/location",
  "/nationality",
  "/product",
  "/event",
  "/art",
  "/building",
];
/** The first 360 multiples of this angle do not repeat a hue. */
const GOLDEN_ANGLE = 137;

/** Assigns a hue to each top-level type. */
export class Palette {
  readonly #indexByRoot = new Map<string, number>();

  constructor(taxonomy: readonly string[]) {
    for (const path of [...FREQUENT_ROOTS.filter((root) => taxonomy.includes(root)), ...taxonomy])
      this.getHue(path);
  }

  /** A new top-level type, such as a taught one, gets the next hue. Existing assignments do not change. */
  getHue(path: string): number {
    const root = getRootPath(path);
    const index = this.#indexByRoot.get(root) ?? this.#indexByRoot.size;
    this.#indexByRoot.set(root, index);
    return PRESET_HUES[index] ?? (238 + (index - PRESET_HUES.length) * GOLDEN_ANGLE) % 360;
  }
}
