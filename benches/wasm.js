// Compares `type` with two baseline libraries, on one thread each, in Node and in Chromium.
import { printHeader, printRow } from "./table.js";
import { measureInterleaved, runInNodeAndChromium } from "./timing.js";
import { warmupCalls, workloads } from "./workloads.js";

const SORTAL_BUILDS = ["sortal", "small", "plain small"];
const BASELINES = ["onnxruntime-web", "transformers.js"];
const IMPLEMENTATIONS = [...SORTAL_BUILDS, ...BASELINES];
/** transformers.js would take 15 minutes on the 1 MB document, so it is timed on every 40th sentence. */
const SAMPLING_INTERVAL = 40;

/** Returns a sample of a call's sentences, and the fraction of the call's tokens that it contains. */
function sampleCall({ ids, sentences }) {
  const isSampled = (_, index) => index % SAMPLING_INTERVAL === 0;
  return [
    ids.filter(isSampled).flat().length / ids.flat().length,
    [{ ids: ids.filter(isSampled), sentences: sentences.filter(isSampled) }],
  ];
}

await runInNodeAndChromium(async (runtime, measureCalls) => {
  const fastestOptions = {};
  const pageCalls = workloads.find(({ name }) => name.includes("page")).calls.slice(0, 1);
  for (const implementation of IMPLEMENTATIONS) {
    await measureCalls(implementation, warmupCalls);
    const trials = [];
    for (const maxBatchTokens of [1, 128, 512]) {
      const options = { maxBatchTokens };
      trials.push({ options, durationMs: await measureCalls(implementation, pageCalls, options) });
    }
    fastestOptions[implementation] = trials.sort((a, b) => a.durationMs - b.durationMs)[0].options;
  }
  const baselineColumns = BASELINES.flatMap((baseline) => [`${baseline}, ms`, "ratios"]);
  printHeader(
    `${runtime}: a call with`,
    "`base`, ms",
    "`small`, ms",
    "without relaxed SIMD, ms",
    ...baselineColumns,
  );
  for (const { name, calls, rounds } of workloads) {
    const medians = await measureInterleaved(IMPLEMENTATIONS, rounds, async (implementation, round) => {
      const isSlow = implementation === "transformers.js";
      if (isSlow && round % 2 === 1) return undefined;
      const [fraction, timedCalls] = isSlow && rounds === 1 ? sampleCall(calls[0]) : [1, calls];
      return (
        (await measureCalls(implementation, timedCalls, fastestOptions[implementation])) /
        fraction /
        calls.length
      );
    });
    const sortalMedians = medians.slice(0, SORTAL_BUILDS.length);
    const formatRatios = (durationMs) =>
      sortalMedians.map((sortalMs) => `${(durationMs / sortalMs).toFixed(2)}×`).join(", ");
    const baselineCells = medians
      .slice(SORTAL_BUILDS.length)
      .flatMap((durationMs) => [durationMs.toFixed(1), formatRatios(durationMs)]);
    printRow(name, ...sortalMedians.map((durationMs) => durationMs.toFixed(1)), ...baselineCells);
  }
});
