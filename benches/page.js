// Types a long text in Chromium: the longest main-thread stall, and the speedup from a second worker.
import { printHeader, printRow } from "./table.js";
import { startBrowser } from "./timing.js";
import { documentSentences } from "./workloads.js";

async function measureTyping([text, coreCount]) {
  Object.defineProperty(navigator, "hardwareConcurrency", { value: coreCount });
  let [lastTickTime, maxStallMs] = [performance.now(), 0];
  setInterval(() => {
    maxStallMs = Math.max(maxStallMs, performance.now() - lastTickTime);
    lastTickTime = performance.now();
  }, 4);
  const typer = await (await import("/dist/web.js")).load({ device: "wasm", onProgress() {} });
  const start = performance.now();
  await typer.type(text);
  const seconds = (performance.now() - start) / 1000;
  await new Promise((resolve) => setTimeout(resolve, 20));
  return [seconds, maxStallMs];
}

const browser = await startBrowser();
const text = documentSentences.join(" ");
printHeader(
  `workers, for ${Math.round(text.length / 1000)} kB`,
  "seconds",
  "longest stall from import on, ms",
);
for (const coreCount of [1, 2]) {
  const { page } = await browser.newPage();
  printRow(
    coreCount,
    ...(await page.evaluate(measureTyping, [text, coreCount])).map((value) => value.toFixed(1)),
  );
  await page.close();
}
await browser.close();
