// The box view, compared with the boxes that the package returns in Node.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { load } from "sortal";
import { openDemoBrowser, selectText, setEditorText, waitForText, waitUntil, withDemoPage } from "./demo.js";

const [browser, typer] = await Promise.all([openDemoBrowser(), load()]);
after(async () => {
  typer.dispose();
  await browser.close();
});

const TEXT = "Marie Curie moved from Warsaw to Paris.";
const parisEntity = (await typer.type(TEXT, { boxes: true })).find(({ text }) => text === "Paris");
const DIMENSIONS = [...parisEntity.box.min.keys()];

async function selectParis(page) {
  await setEditorText(page, TEXT);
  await selectText(page, "Paris");
  await waitForText(page, "#chart-caption", /^Paris /);
}

const buildNameSelector = (baseSelector, name) => `${baseSelector}[data-name="${name}"]`;
const locateShape = (page, name) => page.locator(buildNameSelector("#plot .shapes rect", name));
const readRectangle = (locator) =>
  locator.evaluate((element) => ["x", "y", "width", "height"].map((key) => element[key].baseVal.value));
const readProjection = (page) =>
  page.$$eval(".axes select", (axes) => axes.map((axis) => axis.selectedIndex));

function computeProjectedContainment(inner, outer, projection) {
  const computeAxisContainment = (index) => {
    const overlap =
      Math.min(inner.max[index], outer.max[index]) - Math.max(inner.min[index], outer.min[index]);
    return Math.max(overlap, 0) / (inner.max[index] - inner.min[index]);
  };
  return computeAxisContainment(projection[0]) * computeAxisContainment(projection[1]);
}

test("tags show the true containment, and a child type's rectangle is inside its parent's", () =>
  withDemoPage(browser, async (page) => {
    await selectParis(page);
    const tags = await page.$$eval("#plot .tags [data-name]", (elements) =>
      elements.map((tag) => [tag.dataset.name, tag.textContent]),
    );
    assert.ok(tags.length >= 4);
    for (const [name, text] of tags) {
      const displayedContainment = Number(text.match(/(\d+)%$/)[1]) / 100;
      assert.ok(
        Math.abs(displayedContainment - (await typer.containment(parisEntity.box, name))) <= 0.0101,
        text,
      );
    }

    const [x, y, width, height] = await readRectangle(locateShape(page, "/location/city"));
    const [left, top, parentWidth, parentHeight] = await readRectangle(locateShape(page, "/location"));
    const violation = Math.max(
      left - x,
      top - y,
      x + width - left - parentWidth,
      y + height - top - parentHeight,
    );
    assert.ok(violation < 1, `${violation} pixels`);
  }));

test("the default projection has a low error, and the chart marks every violated dimension", () =>
  withDemoPage(browser, async (page) => {
    await selectParis(page);
    const names = await page.$$eval("#box-legend li", (items) => items.map((item) => item.dataset.name));
    const boxes = await Promise.all(names.map((name) => typer.box(name)));
    const containments = await Promise.all(boxes.map((box) => typer.containment(parisEntity.box, box)));
    const computeError = (projection) =>
      boxes.reduce(
        (sum, box, index) =>
          sum + Math.abs(computeProjectedContainment(parisEntity.box, box, projection) - containments[index]),
        0,
      );
    const projections = DIMENSIONS.flatMap((x) => DIMENSIONS.slice(x + 1).map((y) => [x, y]));
    const bestProjection = await readProjection(page);
    const betterProjections = projections.filter(
      (projection) => computeError(projection) < computeError(bestProjection),
    );
    assert.ok(
      betterProjections.length < projections.length / 10,
      `${betterProjections.length} projections have a lower error`,
    );

    const lastBox = boxes.at(-1);
    await page.click(`${buildNameSelector("#box-legend li", names.at(-1))} button`);
    const expectedDimensions = DIMENSIONS.filter(
      (index) =>
        parisEntity.box.min[index] < lastBox.min[index] || parisEntity.box.max[index] > lastBox.max[index],
    );
    const markedDimensions = await page.$$eval("#dimension-chart g:has(.outside)", (elements) =>
      elements.map((column) => Number(column.dataset.dimension)),
    );
    assert.deepEqual(markedDimensions, expectedDimensions);
    await waitForText(
      page,
      "#chart-caption",
      new RegExp(`in ${expectedDimensions.length} of ${DIMENSIONS.length} dimensions`),
    );

    const otherDimension = DIMENSIONS.find((index) => !bestProjection.includes(index));
    await page.click(`#dimension-chart [data-dimension="${otherDimension}"]`);
    assert.deepEqual(await readProjection(page), [otherDimension, bestProjection[0]]);
    await page.click("#best-projection");
    assert.deepEqual(await readProjection(page), bestProjection);
  }));

test("the plot pans, zooms, describes the hovered box and draws searched labels", () =>
  withDemoPage(browser, async (page) => {
    await selectParis(page);
    const readMentionRectangle = () => readRectangle(page.locator("#plot .shapes .mention-box"));
    const initialRectangle = await readMentionRectangle();

    await page.hover("#plot");
    const { x, y, width, height } = await page.locator("#plot").boundingBox();
    await page.mouse.down();
    await page.mouse.move(x + width / 2 + 30, y + height / 2);
    await page.mouse.up();
    assert.ok(Math.abs((await readMentionRectangle())[0] - initialRectangle[0] - 30) < 1.5);
    await page.mouse.wheel(0, -300);
    await waitUntil(async () => assert.ok((await readMentionRectangle())[2] > initialRectangle[2]));
    await page.press("#plot", "0");
    assert.deepEqual(await readMentionRectangle(), initialRectangle);
    await page.press("#plot", "ArrowLeft");
    assert.ok((await readMentionRectangle())[0] > initialRectangle[0]);
    await page.click("#zoom-fit");

    await page.hover(buildNameSelector("#plot .tags g", "/location/city"));
    await waitForText(page, "#containment-text", /^\/location\/city holds .*% of the mention/);

    for (const name of ["musician", "<i>harbour town</i>"]) {
      await page.fill("#box-name", name);
      await page.press("#box-name", "Enter");
      await locateShape(page, name).waitFor({ state: "attached" });
    }
    assert.equal(await page.locator("#boxes i").count(), 0);
    await page.getByLabel("Remove musician").click();
    await locateShape(page, "musician").waitFor({ state: "detached" });
  }));
