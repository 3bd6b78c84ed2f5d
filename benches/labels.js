// The overhead of predicting 10,331 labels, on one thread, in Node and in Chromium.
import { printHeader, printRow } from "./table.js";
import { measureInterleaved, runInNodeAndChromium } from "./timing.js";
import { warmupCalls, workloads } from "./workloads.js";

const IMPLEMENTATIONS = ["sortal", "labels disabled", "labels enabled"];

await runInNodeAndChromium(async (runtime, measureCalls) => {
  printHeader(
    `${runtime}: a call with`,
    "`base`, ms",
    "labels not asked for, ms",
    "asked for, ms",
    "their cost",
  );
  for (const implementation of IMPLEMENTATIONS) await measureCalls(implementation, warmupCalls);
  for (const { name, calls, rounds } of workloads.filter(({ rounds }) => rounds > 1)) {
    const measureMsPerCall = async (implementation) =>
      (await measureCalls(implementation, calls)) / calls.length;
    const medians = await measureInterleaved(IMPLEMENTATIONS, rounds, measureMsPerCall);
    const [baseMs, , enabledMs] = medians;
    printRow(
      name,
      ...medians.map((durationMs) => durationMs.toFixed(1)),
      `${Math.round((enabledMs / baseMs - 1) * 100)}%`,
    );
  }
});
