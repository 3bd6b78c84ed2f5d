// The evidence of a name's earlier mentions, within a chunk and across the chunks of a long text.
import assert from "node:assert/strict";
import { test } from "node:test";
import { importSortal } from "../support/app.js";
import { assertMatchesCli, assertRejectsWithCode, isWithin } from "../support/entities.js";
import {
  BARE_MENTIONS,
  generateRepeatedNamesText,
  INTRODUCTIONS,
  SURNAMES,
} from "../support/repeated-names.js";

const { load } = await importSortal();
const typer = await load();
const LONG_TEXT = generateRepeatedNamesText(8);

const filterSurnames = (entities) => entities.filter(({ text }) => SURNAMES.includes(text));
const countPeople = (entities) => entities.filter(({ type }) => type && isWithin(type, "/person")).length;

test("a long text has the same entities from type, stream, a batch and the CLI", async () => {
  const entities = await typer.type(LONG_TEXT);
  assert.deepEqual(await Array.fromAsync(typer.stream(LONG_TEXT)), entities);
  assertMatchesCli([entities], [LONG_TEXT], 1e-6);

  // No evidence passes from one text of a batch to the next.
  const batch = [INTRODUCTIONS, LONG_TEXT, LONG_TEXT, BARE_MENTIONS, `${BARE_MENTIONS} `.repeat(12)];
  assert.deepEqual(await typer.type(batch), await Promise.all(batch.map((text) => typer.type(text))));
});

test("chunks do not change any field of an entity", async () => {
  const options = { types: ["/person"], threshold: 0.3, top: 20, labels: true, boxes: true };
  const removeOffsets = (entities) => entities.map(({ start, end, ...fields }) => fields);
  const typeWithGap = async (sentenceCount) => {
    const gap = "It rained for most of the afternoon, and everybody stayed inside.\n\n".repeat(sentenceCount);
    return removeOffsets(
      await typer.type([INTRODUCTIONS, BARE_MENTIONS, BARE_MENTIONS].join(`\n\n${gap}`), options),
    );
  };
  assert.deepEqual(await typeWithGap(60), await typeWithGap(0));
});

test("a bare name is typed from its earlier mention, unless its span is given", async () => {
  const isolatedEntities = filterSurnames(await typer.type(BARE_MENTIONS));
  const text = `${INTRODUCTIONS}\n\n${"It rained for most of the afternoon.\n\n".repeat(200)}${BARE_MENTIONS}`;
  const entities = await typer.type(text);
  assert.ok(countPeople(filterSurnames(entities)) > countPeople(isolatedEntities), JSON.stringify(entities));

  const getScores = ({ nearest, score, unknown }) => [nearest, score, unknown];
  const givenEntities = filterSurnames(await typer.type({ text, spans: entities }));
  assert.deepEqual(givenEntities.map(getScores), isolatedEntities.map(getScores));
});

test("a stream rejects between two chunks after an abort or dispose", async () => {
  const [controller, disposedTyper] = [new AbortController(), await load({ model: "small" })];
  const abortedStream = typer.stream(LONG_TEXT, { signal: controller.signal });
  const disposedStream = disposedTyper.stream(LONG_TEXT);
  await Promise.all([abortedStream.next(), disposedStream.next()]);
  controller.abort();
  disposedTyper.dispose();
  await assertRejectsWithCode(Array.fromAsync(abortedStream), "aborted");
  await assertRejectsWithCode(Array.fromAsync(disposedStream), "disposed");
  await assertRejectsWithCode(typer.type(LONG_TEXT, { types: ["/planet"] }), "option", /no type "\/planet"/);
});
