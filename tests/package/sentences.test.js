// `typer.splitSentences`, in Node.
import assert from "node:assert/strict";
import { test } from "node:test";
import { importSortal } from "../support/app.js";
import { assertRejectsWithCode, TEXTS } from "../support/entities.js";

const { load } = await importSortal();
const typer = await load({ model: "small" });
/** Over 50 bytes, so that a boundary before it is safe. */
const LONG_SENTENCE = "Afterwards the whole delegation travelled on to Buenos Aires.";

async function splitIntoStrings(text, spans) {
  return (await typer.splitSentences({ text, spans })).map(({ start, end }) => text.slice(start, end));
}

test("splitSentences returns UTF-16 spans that cover the text", async () => {
  const cases = [
    [],
    [" \n"],
    ["It rained 😀 \ud83d today. ", "Dr. Okafor met J. K. Rowling in town. ", LONG_SENTENCE],
    ["  Lagos\r\n", "Accra\n\n", "東京"],
    ["This line is long enough to have been wrapped in New\nYork by a mail program."],
    ["A short last sentence is not split off. It rained."],
  ];
  for (const expected of cases) assert.deepEqual(await splitIntoStrings(expected.join("")), expected);
});

test("splitSentences does not split inside a given span", async () => {
  const text = `It rained. We stayed inside. ${LONG_SENTENCE}`;
  assert.equal((await splitIntoStrings(text)).length, 3);
  assert.deepEqual(await splitIntoStrings(text, [{ start: 3, end: 13 }]), [
    "It rained. We stayed inside. ",
    LONG_SENTENCE,
  ]);
});

test("typing each sentence alone gives the mentions of the whole text, and the same entity for a new name", async () => {
  const wrappedText = "After a long flight the whole delegation finally landed. They saw New\nYork at night.";
  const text = [...TEXTS, wrappedText].join(" ");
  const sentences = await typer.splitSentences(text);
  assert.ok(sentences.length >= 5, `found ${sentences.length} sentences`);
  const entitiesBySentence = await typer.type(sentences.map(({ start, end }) => text.slice(start, end)));
  const actual = sentences.flatMap(({ start: offset }, index) =>
    entitiesBySentence[index].map((entity) => ({
      ...entity,
      start: entity.start + offset,
      end: entity.end + offset,
    })),
  );
  assert.ok(actual.some((entity) => entity.text === "New\nYork"));
  const expected = await typer.type(text);
  const getSpan = ({ text, start, end }) => ({ text, start, end });
  assert.deepEqual(actual.map(getSpan), expected.map(getSpan));
  const isNewName = ({ text: name, start }) => !text.slice(0, start).includes(name);
  assert.deepEqual(actual.filter(isNewName), expected.filter(isNewName));
});

test("splitSentences rejects invalid inputs and calls after dispose", async () => {
  await assertRejectsWithCode(typer.splitSentences(7), "input", /expected a string/);
  await assertRejectsWithCode(typer.splitSentences({ text: "Lagos", spans: [{ start: 0, end: 9 }] }), "span");
  const disposedTyper = await load({ model: "small" });
  disposedTyper.dispose();
  await assertRejectsWithCode(disposedTyper.splitSentences("Lagos"), "disposed");
});
