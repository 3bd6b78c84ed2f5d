// Runs timed measurements in Node and in Chromium.
import { openBrowser } from "../tests/support/browser.js";
import { measureCalls } from "./implementations.js";

export const startBrowser = () => openBrowser({ benches: "benches", dist: "dist", target: "target" });

const computeMedian = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * Returns each implementation's median of `measureRound(implementation, round)`. The implementations alternate, so
 * that a change in machine load affects all of them. `measureRound` returns `undefined` to skip a round.
 */
export async function measureInterleaved(implementations, roundCount, measureRound) {
  const samples = implementations.map(() => []);
  for (let round = 0; round < roundCount; round++) {
    for (const [index, implementation] of implementations.entries()) {
      const sample = await measureRound(implementation, round);
      if (sample !== undefined) samples[index].push(sample);
    }
  }
  return samples.map(computeMedian);
}

/** Runs `measureCalls(...args)` in `page`. */
export function measureCallsInPage(page, ...args) {
  return page.evaluate(
    async (args) => (await import("/benches/implementations.js")).measureCalls(...args),
    args,
  );
}

/** Calls `benchmark(runtimeName, measureCalls)` for Node, then for a Chromium page. */
export async function runInNodeAndChromium(benchmark) {
  const browser = await startBrowser();
  await benchmark(`Node ${process.versions.node}`, measureCalls);
  const { page } = await browser.newPage();
  await benchmark(`Chromium ${browser.version}`, (...args) => measureCallsInPage(page, ...args));
  await browser.close();
}
