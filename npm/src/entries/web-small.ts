// The entry point "sortal/small" for browsers and bundlers.

import { loadTyper } from "../load.js";
import { createBrowserRuntime } from "../runtime/browser/runtime.js";
import type { LoadOptions, Typer } from "../types.js";

export { type ErrorCode, SortalError } from "../error.js";
export type * from "../types.js";

const runtime = createBrowserRuntime({ small: new URL("./small.sortal", import.meta.url) });

/** Loads a model. Inference runs locally, and no text is sent over the network. */
export const load = (options?: LoadOptions): Promise<Typer> => loadTyper(runtime, options);
