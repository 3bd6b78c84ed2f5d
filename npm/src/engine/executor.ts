// The interface to a model in a wasm instance, on whichever thread it runs. crates/wasm is the Rust side.

import { deserializeError, type PrefixFormatter, type SerializedError } from "../error.js";
import type { EngineRequest, EngineResponse } from "./protocol.js";

/** An `EngineResponse` as JSON, or the bytes of a model for `teach`, or an error. */
export type Reply = { result: string | Uint8Array<ArrayBuffer> } | { error: SerializedError };

/** Options for an executor that queues its requests. */
export interface QueueOptions {
  /** Whether starting more threads is worthwhile. */
  isLargeWorkload?: boolean;
  /** Whether the request goes to the front of the queue. */
  isHighPriority?: boolean;
  /** If it is aborted before the request starts, the request rejects without running. */
  signal?: AbortSignal;
}

/** Runs requests on one model. */
export interface Executor {
  /** The number of requests that can run concurrently, or 0 if they run on the caller's thread. */
  readonly threadCount: number;
  /** `request` comes from {@link encodeRequest}. */
  execute(texts: string[], request: string, options?: QueueOptions): Promise<Reply>;
  close(): void;
}

type KeyOfUnion<Union> = Union extends unknown ? keyof Union : never;
type Method = KeyOfUnion<EngineRequest>;
type MethodParameters<M extends Method> = Extract<EngineRequest, Record<M, unknown>>[M];
type MethodResult<M extends Method> = Extract<EngineResponse, Record<M, unknown>>[M];

export function encodeRequest<M extends Method>(method: M, parameters: MethodParameters<M>): string {
  return JSON.stringify({ [method]: parameters });
}

/** Returns the result of a request for `method`, or throws its error. */
export function decodeReply<M extends Method>(
  method: M,
  reply: Reply,
  formatPrefix?: PrefixFormatter,
): MethodResult<M> {
  if ("error" in reply) throw deserializeError(reply.error, formatPrefix);
  return typeof reply.result === "string"
    ? JSON.parse(reply.result)[method]
    : (reply.result as MethodResult<M>);
}

/** Encodes a request, executes it, and decodes the reply. */
export async function callEngine<M extends Method>(
  executor: Executor,
  method: M,
  texts: string[],
  parameters: MethodParameters<M>,
  formatPrefix?: PrefixFormatter,
): Promise<MethodResult<M>> {
  return decodeReply(method, await executor.execute(texts, encodeRequest(method, parameters)), formatPrefix);
}

/** After a trap or the loss of the GPU, the state of the executor's wasm instance is undefined. */
export function isDeviceFailure(reply: Reply): boolean {
  return "error" in reply && reply.error.code === "device";
}
