// The time from import to the first result, in a new process or a page with empty caches. Files are local.
import { execFileSync } from "node:child_process";
import { printHeader, printRow } from "./table.js";
import { measureCallsInPage, measureInterleaved, startBrowser } from "./timing.js";
import { sentenceCalls } from "./workloads.js";

const browser = await startBrowser();
const firstCallArguments = [sentenceCalls.slice(0, 1), { includeLoad: true }];

function measureInNode(implementation) {
  const script = `import("./benches/implementations.js")
    .then(({ measureCalls }) => measureCalls(...${JSON.stringify([implementation, ...firstCallArguments])}))
    .then((durationMs) => process.stdout.write(String(durationMs), () => process.exit()))`;
  return Number(execFileSync(process.execPath, ["--eval", script]));
}

async function measureInChromium(implementation) {
  const { page } = await browser.newPage();
  const durationMs = await measureCallsInPage(page, implementation, ...firstCallArguments);
  await page.close();
  return durationMs;
}

printHeader("runtime", "Sortal, ms", "onnxruntime-web, ms", "ratio");
for (const [runtime, measureLoad] of Object.entries({ Node: measureInNode, Chromium: measureInChromium })) {
  const [sortalMs, baselineMs] = await measureInterleaved(["sortal", "onnxruntime-web"], 9, measureLoad);
  printRow(runtime, sortalMs.toFixed(0), baselineMs.toFixed(0), `${(baselineMs / sortalMs).toFixed(2)}×`);
}
await browser.close();
