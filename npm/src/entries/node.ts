// The entry point "sortal" for Node, Deno and Bun.

import { loadTyper } from "../load.js";
import { createNodeRuntime } from "../runtime/node/runtime.js";
import type { LoadOptions, Typer } from "../types.js";

export { type ErrorCode, SortalError } from "../error.js";
export type * from "../types.js";

const runtime = createNodeRuntime(["base", "small"]);

/** Loads a model. Inference runs locally, and no text is sent over the network. */
export const load = (options?: LoadOptions): Promise<Typer> => loadTyper(runtime, options);
