// Discovery, teaching, and the download of a taught model.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { computeAgreement, typeWithCli } from "../support/entities.js";
import {
  downloadFile,
  dropFile,
  generateText,
  getHighlightTexts,
  openDemoBrowser,
  pasteText,
  readDisplayedEntities,
  waitForIdle,
  waitForText,
  withDemoPage,
} from "./demo.js";

const browser = await openDemoBrowser();
after(() => browser.close());

const readMemberTexts = (group) => group.locator(".members li:not(.hint)").allTextContents();

test("a renamed group becomes a type in the text, the tree and the downloaded model", () =>
  withDemoPage(browser, async (page) => {
    const unknownTexts = await getHighlightTexts(page, ".unknown");
    await page.getByRole("button", { name: "Teach it a type" }).click();
    await page.keyboard.press("Enter");
    await waitForText(page, "#teach-status", /groups of unknowns/);

    const groups = await page.locator(".group").all();
    const members = await Promise.all(groups.map(readMemberTexts));
    const index = members.findIndex((texts) => texts.some((text) => unknownTexts.includes(text)));
    assert.ok(index >= 0, `no group has one of ${unknownTexts}`);
    const pathInput = groups[index].getByRole("textbox");
    assert.match(await pathInput.inputValue(), /^\/\w+\/.+/);

    await pathInput.fill("/mine//kind");
    await pathInput.press("Enter");
    await waitForText(page, "#notice", /Could not teach \/mine\/\/kind/);

    const path = "/mine/<img src=x>";
    await pathInput.fill(path);
    await pathInput.press("Enter");
    await waitForText(page, "#teach-status", /now knows/);
    await waitForIdle(page);
    const taughtTexts = await getHighlightTexts(page, '[data-tag="<img src=x>"]');
    assert.ok(taughtTexts.some((text) => unknownTexts.includes(text)));
    assert.ok(await page.locator(`#tree [data-path="${path}"] input`).isChecked());

    await groups[index === 0 ? 1 : 0].getByRole("button").click();
    await page.locator(".group.taught").nth(1).waitFor();
    await waitForIdle(page);
    const file = await downloadFile(page, "#download-model");
    assert.equal(file.name, "base-taught.sortal");
    const [expected] = typeWithCli([await page.inputValue("#text")], ["--model", file.path]);
    assert.ok(expected.some(({ type }) => type === path));
    assert.equal(computeAgreement([await readDisplayedEntities(page)], [expected]).identicalFraction, 1);

    const json = await downloadFile(page, "#download-json");
    assert.deepEqual(JSON.parse(readFileSync(json.path, "utf8")), await readDisplayedEntities(page));
    await page.click("#boxes-tab");
    await page.fill("#box-name", path);
    await page.press("#box-name", "Enter");
    await waitForText(page, "#box-legend", /<img src=x>/);
    assert.equal(await page.locator("main img").count(), 0);
  }));

test("discovery reads pasted and dropped documents, and rejects empty or oversized input", () =>
  withDemoPage(browser, async (page) => {
    await page.click("#teach-tab");
    for (const checkbox of await page.locator("#documents input").all()) await checkbox.uncheck();
    await page.click("#discover");
    await waitForText(page, "#notice", /There is no document/);

    // With /location unchecked, these mentions are unknown for any model.
    await page.locator('[data-path="/location"] > .row input').uncheck();
    await pasteText(
      page,
      "#paste-area",
      "We flew to Paris. They flew to Madrid. She flew to Vienna. He flew to Rome.",
    );
    await dropFile(
      page,
      "trips.txt",
      "We flew to Lisbon. They flew to Berlin. She flew to Prague. He flew to Oslo.",
    );
    await page.getByLabel("trips.txt").waitFor();
    await page.click("#discover");
    await waitForText(page, "#teach-status", /of unknowns/);
    const members = await readMemberTexts(page.locator("#groups"));
    assert.match(members.join(), /Paris|Madrid|Vienna|Rome/);
    assert.match(members.join(), /Lisbon|Berlin|Prague|Oslo/);

    await pasteText(page, "#paste-area", generateText(400_000));
    await page.getByLabel(/^Pasted/).waitFor();
    await page.click("#discover");
    await waitForText(page, "#notice", /300,000 characters at most/);
  }));
