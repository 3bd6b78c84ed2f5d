// Measures the Worker example in workerd, on Linux. A Worker's clock does not advance during a request, so
// the CPU time is read from /proc.
import { spawn } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { appDirectory, runInExample } from "../tests/support/app.js";
import { startServer } from "../tests/support/browser.js";
import { measureCalls } from "./implementations.js";
import { printHeader, printRow } from "./table.js";
import { measureInterleaved } from "./timing.js";
import { documentSentences, sentenceCalls } from "./workloads.js";

const MODULE_TYPES = { js: "esModule", wasm: "wasm", bin: "data", sortal: "data" };
await runInExample("cloudflare", "wrangler", "deploy", "--dry-run", "--outdir", "bundle");
const bundleDirectory = join(appDirectory, "cloudflare/bundle");
writeFileSync(join(bundleDirectory, "empty.js"), "export default { fetch: () => new Response() };");

async function startWorker(mainModule) {
  const { origin, close } = await startServer();
  close();
  const assetFiles = readdirSync(bundleDirectory).filter(
    (file) => mainModule === "worker.js" && /\.(wasm|bin|sortal)$/.test(file),
  );
  const modules = [mainModule, ...assetFiles].map(
    (file) => `(name = "${file}", ${MODULE_TYPES[file.split(".").pop()]} = embed "${file}")`,
  );
  writeFileSync(
    join(bundleDirectory, "config.capnp"),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [(name = "main", worker = (modules = [${modules}], compatibilityDate = "2026-12-01"))],
      sockets = [(name = "http", address = "${new URL(origin).host}", service = "main")]);`,
  );
  const [workerd, startTime] = [createRequire(`${appDirectory}/`)("workerd").default, performance.now()];
  const child = spawn(workerd, ["serve", "config.capnp"], { cwd: bundleDirectory, stdio: "inherit" });
  const postText = (text) =>
    fetch(origin, { method: "POST", body: JSON.stringify({ text }) }).then((response) => response.text());
  while ((await postText("We flew to Lagos.").catch(() => null)) === null && child.exitCode === null)
    await setTimeout(5);
  const readProcFile = (file) => readFileSync(`/proc/${child.pid}/${file}`, "utf8");
  return {
    child,
    postText,
    startupMs: performance.now() - startTime,
    getPeakMegabytes: () => Number(readProcFile("status").match(/VmHWM:\s*(\d+)/)[1]) / 1000,
    getCpuMs: () =>
      readProcFile("stat")
        .split(" ")
        .slice(13, 15)
        .reduce((sum, ticks) => sum + 10 * ticks, 0),
  };
}

const emptyWorker = await startWorker("empty.js");
const [emptyStartupMs, emptyMegabytes] = [emptyWorker.startupMs, emptyWorker.getPeakMegabytes()];
emptyWorker.child.kill();
const worker = await startWorker("worker.js");
const pendingTexts = Array.from(
  { length: 10_000 },
  (_, index) => sentenceCalls[index % sentenceCalls.length].texts[0],
).values();
const cpuMsBefore = worker.getCpuMs();
await Promise.all(
  Array.from({ length: 50 }, async () => {
    for (const text of pendingTexts) await worker.postText(text);
  }),
);
const cpuMsPerRequest = (worker.getCpuMs() - cpuMsBefore) / 10_000;
await worker.postText(documentSentences.join(" ").slice(0, 90_000));
const peakMegabytes = worker.getPeakMegabytes();
worker.child.kill();

const [baselineTotalMs] = await measureInterleaved(["onnxruntime-web"], 7, (name) =>
  measureCalls(name, sentenceCalls),
);
const baselineMs = baselineTotalMs / sentenceCalls.length;
printHeader("", "the example", "an empty Worker");
printRow("From process start to first answer, ms", worker.startupMs.toFixed(0), emptyStartupMs.toFixed(0));
printRow("The process's peak memory, MB", peakMegabytes.toFixed(0), emptyMegabytes.toFixed(0));
console.log(
  `\nCPU a request: ${cpuMsPerRequest.toFixed(2)} ms. onnxruntime-web in Node: ${baselineMs.toFixed(2)} ms.`,
);
