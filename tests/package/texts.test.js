// Edge cases of input text: Unicode, empty inputs and very long sentences.
import assert from "node:assert/strict";
import { test } from "node:test";
import { importSortal } from "../support/app.js";
import { assertRejectsWithCode } from "../support/entities.js";

const typer = await (await importSortal()).load({ model: "small" });
const getEntityStarts = (entities, name) =>
  entities.filter(({ text }) => text === name).map(({ start }) => start);
const findMatchIndices = (text, pattern) => Array.from(text.matchAll(pattern), ({ index }) => index);

test("offsets index the text after any prefix and at any batch position", async () => {
  const prefixes = [
    "😀👩‍👩‍👧",
    "Zoe\u0308",
    "東京",
    "\r\n\r\n",
    "     ",
    "\ud83d",
    "\ufeff",
    "[SEP]",
    "[MASK] [CLS]",
  ];
  const texts = prefixes.map((prefix) => `${prefix} We flew to Nairobi. ${prefix} They live in Nairobi.`);
  for (const [index, entities] of (await typer.type(texts)).entries()) {
    assert.deepEqual(
      getEntityStarts(entities, "Nairobi"),
      findMatchIndices(texts[index], /Nairobi/g),
      texts[index],
    );
    for (const { text, start, end } of entities) assert.equal(texts[index].slice(start, end), text);
  }
});

test("a given span may start inside a word or contain a lone surrogate, but not split a surrogate pair", async () => {
  const text = "😀 \ud83d Nairobi";
  const spans = [
    { start: 7, end: 12 },
    { start: 0, end: 12 },
  ];
  assert.deepEqual(
    (await typer.type({ text, spans })).map(({ text }) => text),
    ["irobi", text],
  );
  await assertRejectsWithCode(
    typer.type({ text, spans: [{ start: 1, end: 12 }] }),
    "span",
    /cuts a character in two/,
  );
});

test("given spans in a long text are returned in input order", async () => {
  const text = "😀 We flew to Nairobi. ".repeat(400);
  const spans = findMatchIndices(text, /Nairobi/g)
    .map((start) => ({ start, end: start + 7 }))
    .reverse();
  assert.deepEqual(
    getEntityStarts(await typer.type({ text, spans }), "Nairobi"),
    spans.map(({ start }) => start),
  );
});

test("empty inputs return no entities", async () => {
  assert.deepEqual(await typer.type(["", " \t\r\n", { text: "Nairobi", spans: [] }]), [[], [], []]);
  assert.deepEqual(await typer.type([]), []);
});

test("finds a mention after a 100 kB word", async () => {
  const text = `${"x".repeat(100_000)} We flew to Nairobi.`;
  assert.deepEqual(getEntityStarts(await typer.type(text), "Nairobi"), findMatchIndices(text, /Nairobi/g));
});

test("finds every mention in a 1 MB sentence, including at window boundaries and at the end", async () => {
  const clause = "and afterwards the representatives travelled from Buenos Aires towards the mountains ";
  const text = `${clause.repeat(12_000)}and flew to Nairobi`;
  const entities = await typer.type(text);
  assert.deepEqual(getEntityStarts(entities, "Buenos Aires"), findMatchIndices(text, /Buenos/g));
  assert.equal(entities.at(-1).text, "Nairobi");
});

test("rejects a sentence over the length limit and remains usable", async () => {
  await assertRejectsWithCode(typer.type("word ".repeat(2_100_000)), "input", /the limit is 10000000/);
  assert.equal((await typer.type("We flew to Nairobi."))[0].text, "Nairobi");
});
