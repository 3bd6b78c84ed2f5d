// Turns an aborted AbortSignal into a SortalError.

import { SortalError } from "./error.js";

export function createAbortedError(signal: AbortSignal): SortalError {
  return new SortalError("aborted", "the call was aborted", { cause: signal.reason });
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw createAbortedError(signal);
}

/** Settles as `promise` does, or rejects as soon as `signal` is aborted. */
export async function raceWithSignal<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  let onAbort = (): void => {};
  const aborted = new Promise<void>((resolve) => {
    onAbort = resolve;
    if (signal.aborted) resolve();
  });
  signal.addEventListener("abort", onAbort);
  await Promise.race([promise.catch(() => {}), aborted]);
  signal.removeEventListener("abort", onAbort);
  throwIfAborted(signal);
  return promise;
}
