// Model loading: progress, other models and devices, custom models, and errors.
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { computeAgreement, runCli, typeWithCli } from "../support/entities.js";
import {
  dropFile,
  generateText,
  getHighlightTexts,
  openDemoBrowser,
  pasteText,
  readDisplayedEntities,
  selectText,
  setEditorText,
  waitForIdle,
  waitForText,
  withDemoPage,
} from "./demo.js";

const browser = await openDemoBrowser();
const temporaryDirectory = mkdtempSync(join(tmpdir(), "sortal-demo-"));
after(async () => {
  rmSync(temporaryDirectory, { recursive: true });
  await browser.close();
});

const BASE_MODEL_PATH = `assets/${readdirSync("target/web/assets").find((name) => /^base-.*\.sortal$/.test(name))}`;
const MARKUP = '<img src=x onerror="console.error(1)">';
const readActiveModel = (page) => page.$eval("#model", (element) => element.value);

/** Trains a tiny model on the kitchen sample, without labels or boxes, and with HTML in every type name. */
function trainCustomModel() {
  const [dataPath, modelPath] = [
    join(temporaryDirectory, "custom.jsonl"),
    join(temporaryDirectory, "custom.sortal"),
  ];
  const escapedMarkup = JSON.stringify(MARKUP).slice(1, -1);
  writeFileSync(
    dataPath,
    readFileSync("samples/kitchen.jsonl", "utf8").replaceAll(/"label": "\/\w+\//g, `$&${escapedMarkup}`),
  );
  runCli(["train", dataPath, "--from", "tests/fixtures/bert", "--device", "cpu", "--output", modelPath]);
  return readFileSync(modelPath);
}

test("a download shows progress, and can be retried after a connection error", async () => {
  const bytes = readFileSync(`target/web/${BASE_MODEL_PATH}`);
  let abortResponse;
  browser.handlers.set(`/demo/${BASE_MODEL_PATH}`, (_, response) => {
    browser.handlers.clear();
    response.writeHead(200, { "content-length": bytes.length }).write(bytes.subarray(0, 2e6));
    abortResponse = () => response.destroy();
  });
  const waitForReady = (page) => waitForText(page, "#progress-text", /^Loading base: 2\.0 MB of [\d.]+ MB$/);
  const runSteps = async (page) => {
    abortResponse();
    await waitForText(page, "#notice", /Could not load base/);
    await page.getByRole("button", { name: "Try again" }).click();
    await waitForIdle(page);
    assert.ok((await getHighlightTexts(page)).length > 0);
    assert.equal(await page.textContent("#notice"), "");
  };
  await withDemoPage(browser, runSteps, { waitForReady, expectedError: /Failed to load resource/ });
});

test("without a model, a long pasted text is paginated at line breaks", async () => {
  browser.handlers.set(`/demo/${BASE_MODEL_PATH}`, (_, response) => response.writeHead(404).end());
  const waitForReady = (page) => waitForText(page, "#notice", /Could not load base/);
  const runSteps = async (page) => {
    const text = generateText(20_000);
    await pasteText(page, "#text", text);
    await waitForText(page, "#page-number", /^Page 1 of 3$/);
    const firstPage = await page.inputValue("#text");
    assert.ok(text.startsWith(firstPage) && firstPage.endsWith("\n"));
    assert.ok(await page.isEditable("#text"));
  };
  try {
    await withDemoPage(browser, runSteps, { waitForReady, expectedError: /Failed to load resource/ });
  } finally {
    browser.handlers.clear();
  }
});

test("the small model loads, and missing WebGPU offers a fallback to the CPU", () => {
  const setUpPage = (page) => page.addInitScript(() => delete Navigator.prototype.gpu);
  const runSteps = async (page) => {
    await page.selectOption("#model", "small");
    await waitForIdle(page);
    const [expected] = typeWithCli([await page.inputValue("#text")], ["--model", "small"]);
    const { identicalFraction, meanScoreDifference } = computeAgreement(
      [await readDisplayedEntities(page)],
      [expected],
    );
    assert.ok(identicalFraction === 1 && meanScoreDifference < 1e-4);

    await page.selectOption("#device", "webgpu");
    await page.getByRole("button", { name: "Use the CPU" }).click();
    await waitForIdle(page);
    await page.click("#code-tab");
    await waitForText(page, "#code", /load\(\{ model: "small", device: "wasm" \}\)/);
  };
  return withDemoPage(browser, runSteps, { setUpPage });
});

test("invalid files are rejected, and a dropped custom model runs on both devices", () =>
  withDemoPage(browser, async (page) => {
    const previousHighlights = await getHighlightTexts(page);
    await dropFile(page, "photo.png", Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 0));
    await waitForText(page, "#notice", /Could not read photo\.png.*Add another file/);
    await dropFile(page, "notes.sortal", "These are notes.");
    await waitForText(page, "#notice", /Could not load notes\.sortal.*Open another file/);
    assert.deepEqual(
      [await readActiveModel(page), await getHighlightTexts(page)],
      ["base", previousHighlights],
    );

    await dropFile(page, "custom.sortal", trainCustomModel());
    await waitForText(page, "#tree", /food/);
    assert.equal(await readActiveModel(page), "custom.sortal");
    await setEditorText(page, "Chop the onions.");
    await selectText(page, "onions");
    assert.ok((await page.textContent("#mention .candidates")).includes(MARKUP));
    assert.ok((await page.textContent("#tree")).includes(MARKUP));
    assert.equal(await page.locator("main img").count(), 0);
    await waitForText(page, "#mention", /This model has no labels/);
    await waitForText(page, "#no-boxes", /This model has no boxes/);

    await page.locator('[data-path="/food"] > .row input').uncheck();
    await page.locator('[data-path="/tool"] > .row input').click();
    await waitForText(page, "#notice", /One type has to stay ticked/);

    await page.selectOption("#device", "webgpu");
    await waitForText(page, "#last-call", /on WebGPU/);
    assert.equal(await readActiveModel(page), "custom.sortal");
  }));
