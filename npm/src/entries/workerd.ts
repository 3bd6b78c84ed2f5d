// "sortal" in a Cloudflare Worker.

import base from "sortal/base.bin";
import small from "sortal/small.bin";
import { loadWith } from "../load.js";
import type { LoadOptions, Typer } from "../types.js";
import { workerd } from "../workerd/runtime.js";

export { type ErrorCode, SortalError } from "../error.js";
export type * from "../types.js";

const runtime = workerd({ base, small });

/** Loads a model. No text ever leaves the device. */
export const load = (options?: LoadOptions): Promise<Typer> => loadWith(runtime, options);
