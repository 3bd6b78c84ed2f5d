// "sortal/small" in Node, Deno and Bun.

import { loadWith } from "../load.js";
import { node } from "../node/runtime.js";
import type { LoadOptions, Typer } from "../types.js";

export { type ErrorCode, SortalError } from "../error.js";
export type * from "../types.js";

const runtime = node(["small"]);

/** Loads a model. No text ever leaves the device. */
export const load = (options?: LoadOptions): Promise<Typer> => loadWith(runtime, options);
