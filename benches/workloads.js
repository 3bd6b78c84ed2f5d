// The calls that workloads.py writes.
import { readFileSync } from "node:fs";

export const workloads = JSON.parse(readFileSync("target/bench/workloads.json"));
export const warmupCalls = workloads[0].calls.slice(0, 10);
export const sentenceCalls = workloads.find(({ name }) => name === "a sentence").calls;
/** The sentences of the largest workload: the 1 MB document, unless `--quick` omitted it. */
export const documentSentences = workloads.at(-1).calls[0].sentences;
