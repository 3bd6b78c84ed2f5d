// The entry point "sortal/small" for a Cloudflare Worker.

import small from "sortal/small.bin";
import { loadTyper } from "../load.js";
import { createWorkerdRuntime } from "../runtime/workerd/runtime.js";
import type { LoadOptions, Typer } from "../types.js";

export { type ErrorCode, SortalError } from "../error.js";
export type * from "../types.js";

const runtime = createWorkerdRuntime({ small });

/** Loads a model. Inference runs locally, and no text is sent over the network. */
export const load = (options?: LoadOptions): Promise<Typer> => loadTyper(runtime, options);
