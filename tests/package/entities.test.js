// The fields of an entity: back-off, `confidence`, and the effect of the `types` option.
import assert from "node:assert/strict";
import { test } from "node:test";
import { importSortal } from "../support/app.js";
import { assertRejectsWithCode, isWithin, TEXTS } from "../support/entities.js";

const { load } = await importSortal();

/** Invented names without context. There are enough of them that any model is unsure of some fine types. */
const AMBIGUOUS_INPUTS = ["Varn", "Oskel", "Brindle", "Quell", "Dorvik", "Zenthra"]
  .flatMap((stem) =>
    ["", "holt", " Tamrin", " Group", " Hall", " 4", " United"].map((suffix) => stem + suffix),
  )
  .map((text) => ({ text, spans: [{ start: 0, end: text.length }] }));
const INPUTS = [
  ...TEXTS,
  "Nvidia hired Ines Duarte, and Duarte proved the Binomial Theorem.",
  ...AMBIGUOUS_INPUTS,
];

for (const model of ["base", "small"]) {
  const typer = await load({ model });
  const typeInputs = async (options) => (await typer.type(INPUTS, options)).flat();

  test(`${model}: confidence is a probability for typed and unknown entities`, async () => {
    for (const threshold of [0, undefined, 1]) {
      const confidences = (await typeInputs({ threshold })).map(({ confidence }) => confidence);
      assert.ok(
        confidences.every((value) => Number.isFinite(value) && value >= 0 && value <= 1),
        String(confidences),
      );
      assert.ok(new Set(confidences).size > 1, String(confidences));
    }
  });

  test(`${model}: type is nearest or its ancestor, and null only above the threshold`, async () => {
    const entities = await typeInputs({ threshold: 1 });
    for (const { type, nearest } of entities)
      assert.ok(typer.taxonomy.includes(type) && isWithin(nearest, type), `${nearest} is not within ${type}`);
    assert.ok(entities.some(({ type, nearest }) => type === nearest));
    assert.ok(
      entities.some(({ type, nearest }) => type !== nearest),
      "no entity backs off",
    );
    assert.deepEqual(
      (await typeInputs()).map(({ type }) => type),
      entities.map(({ type, unknown }) => (unknown > typer.threshold ? null : type)),
    );
  });

  test(`${model}: types sets type to null outside its branches, and changes nothing else`, async () => {
    const options = { top: 3, labels: true };
    const entities = await typeInputs(options);
    for (const types of [["/person"], ["/location/city", "/organization"]]) {
      const isKept = ({ type }) => type !== null && types.some((branch) => isWithin(type, branch));
      assert.ok(entities.some(isKept) && !entities.every(isKept));
      assert.deepEqual(
        await typeInputs({ ...options, types }),
        entities.map((entity) => (isKept(entity) ? entity : { ...entity, type: null })),
      );
    }
  });

  test(`${model}: a renamed path in types is rejected with its replacement`, async () => {
    for (const [path, messagePattern] of [
      ["/person/artist_author", /it is now \/person\/artist$/],
      ["/other/disease", /it is now \/medicine\/disease$/],
      ["/location/gpe", /it is now \/location\/city, \/location\/country/],
    ])
      await assertRejectsWithCode(typer.type("Lagos", { types: [path] }), "option", messagePattern);
  });
}
