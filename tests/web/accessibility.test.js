// The demo's accessibility: axe checks, small screens, dark mode and keyboard operation.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { getHighlightTexts, openDemoBrowser, waitForIdle, waitForText, withDemoPage } from "./demo.js";

const browser = await openDemoBrowser();
after(() => browser.close());

async function assertAccessible(page) {
  const violations = await page.evaluate(
    async () => (await axe.run({ resultTypes: ["violations"] })).violations,
  );
  const seriousViolations = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  assert.deepEqual(
    seriousViolations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`)),
    [],
  );
  const overflow = await page.$eval("html", (root) => root.scrollWidth - root.clientWidth);
  assert.equal(overflow, 0, "the page overflows horizontally");
}

async function pressTabUntilFocused(page, selector) {
  for (let pressCount = 0; pressCount < 80; pressCount++) {
    await page.keyboard.press("Tab");
    if (await page.$eval(selector, (element) => element === document.activeElement)) return;
  }
  assert.fail(`Tab did not focus ${selector}`);
}

test("every tab passes axe in the wide light layout and the narrow dark layout", () =>
  withDemoPage(browser, async (page) => {
    await page.evaluate(axe.source);
    await page.click("#teach-tab");
    await page.click("#discover");
    await page.locator(".group button").first().click();
    await page.waitForSelector(".group.taught");
    await waitForIdle(page);

    const backgroundColors = [];
    for (const [colorScheme, width] of [
      ["light", 1440],
      ["dark", 360],
    ]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      backgroundColors.push(await page.$eval("body", (body) => getComputedStyle(body).backgroundColor));
      for (const [tab, contentSelector] of Object.entries({
        boxes: "#box-legend li",
        teach: ".group",
        code: "#code span",
        json: "#json span",
      })) {
        await page.click(`#${tab}-tab`);
        await page.waitForSelector(contentSelector);
        await assertAccessible(page);
      }
    }
    assert.notEqual(backgroundColors[0], backgroundColors[1]);
  }));

test("all controls are operable by keyboard", () =>
  withDemoPage(browser, async (page) => {
    const { keyboard } = page;
    await pressTabUntilFocused(page, "#text");
    await keyboard.press("ControlOrMeta+a");
    await keyboard.type("Marie Curie lived in Paris.");
    await waitForIdle(page);
    await keyboard.press("ArrowLeft");
    await waitForText(page, "#announcement", /^Paris: city$/);

    await pressTabUntilFocused(page, "#threshold");
    await keyboard.press("ArrowRight");
    await waitForText(page, "#threshold-value", /51%/);
    await pressTabUntilFocused(page, "#previous-mention");
    await keyboard.press("Enter");
    await waitForText(page, "#chart-caption", /^Marie Curie/);

    await pressTabUntilFocused(page, "#boxes-tab");
    await keyboard.press("ArrowRight");
    assert.ok(await page.isVisible("#discover"));
    await keyboard.press("Home");
    await pressTabUntilFocused(page, "#box-legend button");
    await waitForText(page, "#containment-text", /^\/person holds/);

    await pressTabUntilFocused(page, '[data-path="/location"] > .row input');
    await keyboard.press("Space");
    await waitForIdle(page);
    assert.ok((await getHighlightTexts(page, ".unknown")).includes("Paris"));
  }));
