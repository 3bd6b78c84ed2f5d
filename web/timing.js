// Measures the built demo's latency. Run it from the repository root on an idle machine, with CHROMIUM set to
// the browser's path.
import {
  generateText,
  openDemoBrowser,
  pasteText,
  selectText,
  setEditorText,
  waitForIdle,
  waitForText,
  withDemoPage,
} from "../tests/web/demo.js";

const TEXT_LENGTH = 3000;
const TYPED_TEXT = "Lisbon and then to Buenos Aires by way of ";
/** The interval between the keystrokes of a fast typist. */
const KEY_INTERVAL_MS = 120;

/** Records the time from each keydown to the update of the highlights, and to the end of the next frame. */
function recordKeystrokes() {
  const highlights = document.querySelector("#highlights");
  let keyDownTime;
  globalThis.latencies = { highlights: [], frame: [] };
  addEventListener("keydown", ({ timeStamp }) => {
    keyDownTime = timeStamp;
  });
  new MutationObserver(() => {
    const startTime = keyDownTime;
    if (highlights.getAttribute("aria-busy") === "true" || startTime === undefined) return;
    keyDownTime = undefined;
    latencies.highlights.push(performance.now() - startTime);
    requestAnimationFrame(() => setTimeout(() => latencies.frame.push(performance.now() - startTime)));
  }).observe(highlights, { attributeFilter: ["aria-busy"] });
}

/** Records the longest delay of a zero-delay timer, starting at the paste. */
function recordStalls() {
  globalThis.maxStallMs = 0;
  function sampleStall(previousTime) {
    const now = performance.now();
    maxStallMs = Math.max(maxStallMs, now - previousTime);
    setTimeout(sampleStall, 0, now);
  }
  addEventListener("keydown", ({ timeStamp }) => setTimeout(sampleStall, 0, timeStamp), { once: true });
}

async function timeKeystrokes(page) {
  await setEditorText(page, generateText(TEXT_LENGTH));
  await selectText(page, "Lagos");
  await page.keyboard.press("ArrowLeft");
  await page.evaluate(recordKeystrokes);
  await page.keyboard.type(TYPED_TEXT, { delay: KEY_INTERVAL_MS });
  await waitForIdle(page);
  for (const [endEvent, durations] of Object.entries(await page.evaluate(() => latencies))) {
    const sortedDurations = durations.sort((a, b) => a - b);
    const formatQuantile = (quantile) =>
      `${sortedDurations[Math.round(quantile * (sortedDurations.length - 1))].toFixed(0)} ms`;
    const summary = `median ${formatQuantile(0.5)}, 95th percentile ${formatQuantile(0.95)}, longest ${formatQuantile(1)}`;
    console.log(
      `Keystroke to ${endEvent} in ${TEXT_LENGTH} characters, ${sortedDurations.length} keys: ${summary}`,
    );
  }
}

async function timePaste(page) {
  await page.evaluate(recordStalls);
  await pasteText(page, "#text", generateText(1_000_000));
  await waitForText(page, "#page-number", /of \d{3}/);
  await waitForIdle(page);
  console.log(`Longest stall after pasting 1 MB: ${(await page.evaluate(() => maxStallMs)).toFixed(0)} ms`);
}

const browser = await openDemoBrowser();
try {
  console.log(`Chromium ${browser.version}`);
  await withDemoPage(browser, timeKeystrokes);
  await withDemoPage(browser, timePaste);
} finally {
  await browser.close();
}
