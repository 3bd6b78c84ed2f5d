// The editor, the mention card, the threshold and the type filter, with the base model.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { computeAgreement, readShippedPaths, TEXTS, typeWithCli } from "../support/entities.js";
import { BARE_MENTIONS, INTRODUCTIONS } from "../support/repeated-names.js";
import {
  generateText,
  getHighlightTexts,
  openDemoBrowser,
  pasteText,
  readDisplayedEntities,
  selectText,
  setEditorText,
  waitForIdle,
  waitForText,
  waitUntil,
  withDemoPage,
} from "./demo.js";

const browser = await openDemoBrowser();
after(() => browser.close());

const SENTENCE = "Marie Curie moved from Warsaw to Paris, where she studied physics.";

function assertEntitiesMatch(actual, expected) {
  const { entityCount, identicalFraction, meanScoreDifference } = computeAgreement([actual], [expected]);
  assert.ok(
    entityCount > 0 && identicalFraction === 1 && meanScoreDifference < 1e-4,
    `${entityCount} ${identicalFraction} ${meanScoreDifference}`,
  );
}

test("the initial text has known and unknown entities, and every sample matches the CLI", () =>
  withDemoPage(browser, async (page) => {
    assert.ok((await getHighlightTexts(page, ".known")).length > 0);
    const computedStyles = await page.$eval("#highlights .unknown", (mark) => [
      mark.dataset.tag,
      getComputedStyle(mark).outlineStyle,
    ]);
    assert.deepEqual(computedStyles, ["? unknown", "dashed"]);
    await waitForText(page, "#mention .headline", /\? unknown/);
    await waitForText(page, "#last-call", /in \d+ ms on the CPU/);

    const samples = await page.locator("#samples button").all();
    assert.ok(samples.length >= 3);
    for (const sample of samples) {
      await sample.click();
      await waitForIdle(page);
      const [expected] = typeWithCli([await page.inputValue("#text")]);
      assertEntitiesMatch(await readDisplayedEntities(page), expected);
      assert.deepEqual(
        await getHighlightTexts(page),
        expected.map(({ text }) => text),
      );
    }
  }));

test("the page matches the CLI on wrapped lines, quotes and Unicode", () =>
  withDemoPage(browser, async (page) => {
    const wrappedText =
      "The first line of this letter is long, and then it ends. She left New\nYork for Lagos. Dr. Ada Lovelace stayed.";
    const quotedText = "“It’s late,” she said, and then she left for New\nYork.";
    const text = `${quotedText}\n\n${wrappedText.replace("\n", "\n  ")}\n\n${wrappedText}\nParis\nLondon\n\n${TEXTS.join("\n").replaceAll("\r", "")}`;
    await setEditorText(page, text);
    assertEntitiesMatch(await readDisplayedEntities(page), typeWithCli([text])[0]);
  }));

test("an edit retypes only its sentence, and shifts the other highlights", () =>
  withDemoPage(browser, async (page) => {
    await setEditorText(page, `${SENTENCE} ${generateText(3000)}`);
    await selectText(page, "Warsaw");
    const previousHighlights = await getHighlightTexts(page);
    await page.evaluate(() => {
      const { postMessage } = Worker.prototype;
      globalThis.sentTexts = [];
      Worker.prototype.postMessage = function (message) {
        // The calls that follow a pause are split into chunks, or request candidates.
        const parameters = JSON.parse(message.request).type;
        if (parameters && !parameters.top) sentTexts.push(...message.texts);
        postMessage.call(this, message);
      };
    });
    await page.keyboard.insertText("Vienna, Austria,");
    await waitForIdle(page);

    const expectedSentence = `${SENTENCE.replace("Warsaw", "Vienna, Austria,")} `;
    assert.deepEqual([...new Set(await page.evaluate(() => sentTexts))], [expectedSentence]);
    await waitForText(page, "#last-call", /1 sentence /);
    const currentHighlights = await getHighlightTexts(page);
    assert.ok(currentHighlights.includes("Vienna") && !currentHighlights.includes("Warsaw"));
    assert.deepEqual(currentHighlights.slice(-40), previousHighlights.slice(-40));
    const [textHeight, backdropHeight] = await page.$$eval("#text, #highlights", (layers) =>
      layers.map((layer) => layer.scrollHeight),
    );
    assert.equal(textHeight, backdropHeight, "the highlight layer wraps like the textarea");
  }));

test("the tags and the card show the whole page's types, and a keystroke does not revert them", () =>
  withDemoPage(browser, async (page) => {
    const text = `${INTRODUCTIONS}\n\n${BARE_MENTIONS}\n\nIt rained`;
    const [expected, isolatedEntities] = typeWithCli([text, BARE_MENTIONS]);
    const formatTag = ({ type }) => type?.split("/").at(-1).replaceAll("_", " ") ?? "? unknown";
    const readTags = () =>
      page.$$eval("#highlights [data-tag]", (marks) => marks.map((mark) => mark.dataset.tag));
    await setEditorText(page, text);
    assertEntitiesMatch(await readDisplayedEntities(page), expected);
    assert.deepEqual(await readTags(), expected.map(formatTag));

    const retypedEntity = expected
      .slice(-isolatedEntities.length)
      .find(({ type }, index) => type !== null && type !== isolatedEntities[index].type);
    await selectText(page, retypedEntity.text, retypedEntity.start);
    assert.equal(await page.getAttribute("#mention .path", "title"), retypedEntity.type);
    const confidence = Number((await page.textContent("#mention .confidence")).match(/(\d+)%/)[1]) / 100;
    assert.ok(Math.abs(confidence - retypedEntity.confidence) <= 0.0101, String(confidence));

    await page.keyboard.press("ControlOrMeta+End");
    await page.keyboard.type(".");
    await page.waitForSelector("#highlights[aria-busy=false]", { state: "attached" });
    assert.deepEqual(await readTags(), expected.map(formatTag));
  }));

test("the tree lists the shipped taxonomy, and each top-level branch has its own color", () =>
  withDemoPage(browser, async (page) => {
    const paths = await page.$$eval("#tree li", (items) => items.map((item) => item.dataset.path));
    assert.deepEqual(paths.toSorted(), readShippedPaths().toSorted());
    const colors = await page.$$eval("#tree > li > .row input", (inputs) =>
      inputs.map((input) => getComputedStyle(input).accentColor),
    );
    assert.equal(new Set(colors).size, colors.length, String(colors));
  }));

test("a click or selection shows the mention's type, candidates, unknown probability and labels", () =>
  withDemoPage(browser, async (page) => {
    await setEditorText(page, SENTENCE);
    const { x, y, width, height } = await page.locator("mark", { hasText: "Paris" }).boundingBox();
    await page.mouse.click(x + width / 2, y + height / 2);
    await waitForText(page, "#mention .mention-text", /^Paris$/);
    assert.deepEqual(await page.locator("#mention .path span").allTextContents(), ["location", "city"]);
    assert.equal(await page.locator("#mention .candidates li").count(), 4);
    await waitForText(page, "#mention .gauge", /%within the threshold of 50%/);
    assert.ok((await page.locator("#mention .labels li").count()) > 0);

    await selectText(page, "she");
    assert.deepEqual(await getHighlightTexts(page, ".selected"), ["she"]);
    await page.click("#clear");
    await waitForText(page, "#mention", /No mention is chosen/);
  }));

test("the slider sets the threshold, and the closed-set switch assigns backed-off types", () =>
  withDemoPage(browser, async (page) => {
    const [entities, unknownTexts] = [
      await readDisplayedEntities(page),
      await getHighlightTexts(page, ".unknown"),
    ];
    const pageText = await page.inputValue("#text");
    const typeWithThreshold = (threshold) => typeWithCli([pageText], ["--threshold", String(threshold)])[0];
    for (const threshold of [0, 0.1, 0.9, 1, 0.5]) {
      await page.fill("#threshold", String(threshold));
      assertEntitiesMatch(await readDisplayedEntities(page), typeWithThreshold(threshold));
      const expected = entities.filter(({ unknown }) => unknown > threshold).map(({ text }) => text);
      assert.deepEqual(await getHighlightTexts(page, ".unknown"), expected);
      await waitForText(page, "#mention .gauge", new RegExp(`threshold of ${threshold * 100}%`));
    }

    await page.getByRole("switch").check();
    assert.deepEqual(
      [await getHighlightTexts(page, ".unknown"), await getHighlightTexts(page, ".forced")],
      [[], unknownTexts],
    );
    assertEntitiesMatch(await readDisplayedEntities(page), typeWithThreshold(1));
    await waitForText(page, "#mention .headline", /a closed set claims/);
  }));

test("an unchecked branch yields unknowns, and the generated code returns the same entities", () =>
  withDemoPage(browser, async (page) => {
    await setEditorText(page, SENTENCE);
    const locateCheckbox = (path) => page.locator(`[data-path="${path}"] > .row input`);
    await locateCheckbox("/person").uncheck();
    await waitForIdle(page);
    assert.ok((await getHighlightTexts(page, ".unknown")).includes("Marie Curie"));
    assert.ok((await getHighlightTexts(page, ".known")).includes("Paris"));

    await page.getByLabel("Types under /location").click();
    await locateCheckbox("/location/city").uncheck();
    await waitForIdle(page);
    assert.ok((await getHighlightTexts(page, ".unknown")).includes("Paris"));
    assert.ok(await locateCheckbox("/location").evaluate((input) => input.indeterminate));

    await page.click("#code-tab");
    const program = `${await page.textContent("#code")}\nconsole.log(JSON.stringify(entities)); typer.dispose();`;
    const stdout = execFileSync(process.execPath, ["--input-type=module"], { input: program });
    assertEntitiesMatch(await readDisplayedEntities(page), JSON.parse(stdout));

    await page.click("#check-all");
    await waitForIdle(page);
    assert.ok((await getHighlightTexts(page, ".known")).includes("Marie Curie"));
  }));

test("pasted HTML is not parsed as markup", () =>
  withDemoPage(browser, async (page) => {
    const markup = '<img src="x" onerror="console.error(1)"><b>Paris</b> &amp; </textarea></mark>London';
    await pasteText(page, "#text", markup);
    await waitForText(page, "#highlights", /^<img/);
    await selectText(page, "<b>Paris</b>");
    await waitForText(page, "#chart-caption", /<b>Paris<\/b>/);
    for (const tab of ["#code-tab", "#json-tab"]) await page.click(tab);
    assert.equal(await page.textContent("#highlights"), markup);
    assert.equal(await page.locator("main :is(img, b)").count(), 0);
  }));

test("a pasted text of 1 MB is paginated and typed per page", () =>
  withDemoPage(browser, async (page) => {
    const text = generateText(1_000_000);
    await pasteText(page, "#text", text);
    await waitForText(page, "#page-number", /^Page 1 of \d{3}$/);
    const firstPage = await page.inputValue("#text");
    assert.ok(firstPage.length <= 8000 && text.startsWith(firstPage));

    await page.click("#next-page");
    assert.ok(text.startsWith(await page.inputValue("#text"), firstPage.length));
    await page.click("#previous-page");
    await page.click("#previous-page");
    assert.ok(text.endsWith(await page.inputValue("#text")));
    await waitUntil(async () => assert.ok((await getHighlightTexts(page)).includes("Marie Curie")));

    await page.click("#json-tab");
    await page.click("#download-json");
    await waitForText(page, "#json-status", /Typing the whole text/);
    await page.getByRole("button", { name: "Stop" }).click();
    await waitForText(page, "#download-json", /Download/);
    assert.equal(await page.textContent("#notice"), "");
  }));
