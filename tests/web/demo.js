// Helpers that drive the built demo, served under a sub-path. The tests and web/timing.js share them.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { openBrowser } from "../support/browser.js";

const TIMEOUT_MS = 60_000;

export const openDemoBrowser = () => openBrowser({ demo: "target/web" });

/**
 * Calls `runSteps` on a new page, then asserts that the page made no cross-origin request and logged no
 * error.
 */
export async function withDemoPage(
  browser,
  runSteps,
  { setUpPage, waitForReady = waitForIdle, expectedError } = {},
) {
  const { page, errors } = await browser.newPage();
  const origins = new Set();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  page.setDefaultTimeout(TIMEOUT_MS);
  try {
    await page.setViewportSize({ width: 1440, height: 860 });
    await setUpPage?.(page);
    await page.goto(`${browser.origin}/demo/index.html`);
    await waitForReady(page);
    await runSteps(page);
  } finally {
    await page.close();
  }
  assert.deepEqual([...origins], [browser.origin]);
  assert.deepEqual(
    errors.filter((error) => !expectedError?.test(error)),
    [],
  );
}

/** Waits until no model is loading and the highlights come from the whole page. */
export async function waitForIdle(page) {
  await page.waitForSelector("body:has(#loading[hidden]) #highlights[data-settled]", {
    state: "attached",
  });
}

/** Retries `assertion` until it passes or `TIMEOUT_MS` has elapsed. */
export async function waitUntil(assertion) {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

export const waitForText = (page, selector, pattern) =>
  waitUntil(async () => assert.match(await page.textContent(selector), pattern));

export async function setEditorText(page, text) {
  await page.fill("#text", text);
  await waitForIdle(page);
}

export async function pasteText(page, selector, text) {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.focus(selector);
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+v");
}

/** Selects the first occurrence of `text` at or after `fromIndex`, and waits for the mention card to show it. */
export async function selectText(page, text, fromIndex = 0) {
  await page.$eval(
    "#text",
    (textarea, [text, fromIndex]) => {
      const start = textarea.value.indexOf(text, fromIndex);
      textarea.focus();
      textarea.setSelectionRange(start, start + text.length);
    },
    [text, fromIndex],
  );
  await waitUntil(async () => assert.equal(await page.textContent("#mention .mention-text"), text));
}

export async function dropFile(page, name, content) {
  await page.evaluate(
    ([name, base64]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
      for (const type of ["dragover", "drop"]) {
        document.body.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
      }
    },
    [name, Buffer.from(content).toString("base64")],
  );
}

export async function downloadFile(page, selector) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
  return { name: download.suggestedFilename(), path: await download.path() };
}

export const getHighlightTexts = (page, selector = "mark") =>
  page.$$eval(`#highlights ${selector}`, (elements) => elements.map((mark) => mark.textContent));

export async function readDisplayedEntities(page) {
  await page.click("#json-tab");
  return JSON.parse(await page.textContent("#json"));
}

/** Returns a text of at least `minLength` characters in which every sentence is unique. */
export function generateText(minLength) {
  const people = ["Marie Curie", "Charles Darwin", "Frida Kahlo", "Nelson Mandela", "Ada Lovelace"];
  const locations = ["Paris", "Lagos", "Buenos Aires", "Canada", "Kyoto", "Edinburgh", "Mumbai"];
  let text = "";
  for (let index = 1; text.length < minLength; index++) {
    const [person, location] = [people[index % people.length], locations[index % locations.length]];
    text += `Letter ${index} asks whether ${person} ever saw ${location}, and nobody has sent an answer.`;
    text += index % 6 === 0 ? "\n\n" : " ";
  }
  return text;
}
