// Runs jobs concurrently, with backpressure.

import type { Job } from "./jobs.js";

/** How long jobs may occupy the caller's thread before the event loop gets to run timers and I/O. */
const YIELD_INTERVAL_MS = 20;

/** Yields each job's result in order. Only enough jobs are started early to keep `threadCount` threads busy. */
export async function* runJobsInOrder<T>(
  jobs: AsyncIterable<Job>,
  threadCount: number,
  runJob: (job: Job) => Promise<T>,
): AsyncGenerator<T> {
  const pendingResults: Promise<T>[] = [];
  let lastYieldTime = Date.now();
  for await (const job of jobs) {
    if (threadCount === 0 && Date.now() - lastYieldTime > YIELD_INTERVAL_MS) {
      await new Promise((resolve) => setTimeout(resolve));
      lastYieldTime = Date.now();
    }
    const result = runJob(job);
    // Prevents an unhandled rejection if the caller stops iterating before it reaches this result.
    result.catch(() => {});
    if (pendingResults.push(result) > 2 * threadCount) yield pendingResults.shift() as Promise<T>;
  }
  yield* pendingResults;
}
