// The public API of the packed package, in Node.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { importSortal } from "../support/app.js";
import {
  assertMatchesCli,
  assertRejectsWithCode,
  readSample,
  readShippedPaths,
  TEXTS,
  typeWithCli,
} from "../support/entities.js";

const { load, SortalError } = await importSortal();
const typer = await load();

test("type returns the CLI's entities for single texts and batches", async () => {
  const batchResults = await typer.type(TEXTS);
  assertMatchesCli(batchResults, TEXTS, 1e-6);
  assert.deepEqual(await Promise.all(TEXTS.map((text) => typer.type(text))), batchResults);
  assert.deepEqual(await typer.type([]), []);
});

test("type applies its options, and the typer exposes its taxonomy and defaults", async () => {
  const [person, location] = await typer.type(TEXTS[0], { types: ["/location"], top: 3 });
  assert.deepEqual([person.type, location.type, location.candidates.length], [null, "/location/city", 3]);
  assert.equal((await typer.type(TEXTS[0], { threshold: 0 }))[1].type, null);
  assert.deepEqual(typer.taxonomy.toSorted(), readShippedPaths().toSorted());
  assert.deepEqual([typer.taxonomy[0], typer.device], ["/art", "wasm"]);
  assert.deepEqual([typer.threshold, typer.labels.includes("city")], [0.5, true]);
});

test("load accepts a path, a URL or bytes, and calls reject after dispose", async () => {
  const bytes = readFileSync("models/base.sortal");
  for (const model of [
    "models/base.sortal",
    pathToFileURL("models/base.sortal"),
    bytes,
    new Uint8Array(bytes).buffer,
    new Blob([bytes]),
  ]) {
    const loadedTyper = await load({ model });
    assert.deepEqual(await loadedTyper.type(TEXTS[0]), await typer.type(TEXTS[0]));
    loadedTyper.dispose();
    loadedTyper.dispose();
    await assertRejectsWithCode(loadedTyper.type("Lagos"), "disposed", /load another/);
  }
});

test("errors have a code and a message, and the typer remains usable", async () => {
  const createInput = (start, end) => ({ text: "😀 Lagos", spans: [{ start, end }] });
  await assertRejectsWithCode(load({ model: "absent.sortal" }), "download", /cannot read absent.sortal/);
  await assertRejectsWithCode(
    load({ model: readFileSync("models/base.sortal").subarray(0, 1e5) }),
    "model",
    /truncated/,
  );
  await assertRejectsWithCode(load({ model: "package.json" }), "model", /not a Sortal model/);
  await assertRejectsWithCode(load({ model: 7 }), "option", /model must be .*, got 7/);
  await assertRejectsWithCode(load("small"), "option", /an object/);
  await assertRejectsWithCode(typer.type("Lagos", ["/person"]), "option", /an object/);
  await assertRejectsWithCode(
    typer.discover("word ".repeat(2_000_001)),
    "input",
    /10000005 UTF-16 code units in total/,
  );
  await assertRejectsWithCode(load({ device: "cuda" }), "option", /device must be .*, got "cuda"/);
  await assertRejectsWithCode(load({ device: "webgpu" }), "device", /no WebGPU/);
  await assert.rejects(load({ signal: AbortSignal.abort() }), { name: "AbortError", code: "aborted" });
  await assert.rejects(typer.type(7), SortalError);
  await assertRejectsWithCode(
    typer.type(["", createInput(3, 9)]),
    "span",
    /^text 1: the span 3..9 ends past its text/,
  );
  await assertRejectsWithCode(typer.type(createInput(1, 8)), "span", /cuts a character in two/);
  await assertRejectsWithCode(
    typer.type(createInput(-1, 2.5)),
    "span",
    /-1..2.5 must be non-negative integers/,
  );
  const overlappingInput = { text: "x".repeat(1e6), spans: Array(101).fill({ start: 0, end: 1e6 }) };
  await assertRejectsWithCode(typer.type(overlappingInput), "input", /spans cover 101000000 /);
  await assertRejectsWithCode(typer.type(undefined), "input", /expected a string/);
  await assertRejectsWithCode(typer.type("Lagos", { threshold: Number.NaN }), "option", /threshold/);
  await assertRejectsWithCode(typer.type("Lagos", { types: ["/planet"] }), "option", /no type "\/planet"/);
  assert.equal((await typer.type(createInput(3, 8)))[0].text, "Lagos");
});

test("labels match the CLI's, and their scores equal box containment", async () => {
  const labelTyper = await load();
  const entities = (await labelTyper.type(TEXTS, { labels: true, boxes: true })).flat();
  const getLabelNames = ({ labels }) => labels.map(({ label }) => label);
  assert.deepEqual(entities.map(getLabelNames), typeWithCli(TEXTS, ["--labels"]).flat().map(getLabelNames));

  const [{ box, labels }] = entities;
  assert.ok(Math.abs((await labelTyper.containment(box, labels[0].label)) - labels[0].score) < 1e-6);
  assert.equal((await labelTyper.box("a label that it never saw")).min.length, box.max.length);
  const nodes = await labelTyper.hierarchy(["/person/actor", "/person"]);
  assert.deepEqual(
    nodes.map(({ parent }) => parent),
    ["/person", null],
  );
  assert.equal(nodes[0].containment, await labelTyper.containment("/person/actor", "/person"));

  await assertRejectsWithCode(labelTyper.box(7), "option", /must be a string/);
  await assertRejectsWithCode(labelTyper.box(" "), "option", /nothing that the model can read/);
  await assertRejectsWithCode(
    labelTyper.containment({ min: [Number.NaN], max: [1] }, box),
    "option",
    /array of finite numbers/,
  );
  await assertRejectsWithCode(
    labelTyper.containment({ min: [0], max: [1] }, box),
    "option",
    /112 dimensions/,
  );
  labelTyper.dispose();
  await assertRejectsWithCode(labelTyper.hierarchy(), "disposed", /load another/);
});

test("results do not depend on the order of the types option", async () => {
  const types = ["/person", "/location/city", "/organization", "/person/actor"];
  const [forwardResult, reversedResult] = [types, types.toReversed()].map((types) =>
    typer.type(TEXTS, { types, top: 5 }),
  );
  assert.deepEqual(await forwardResult, await reversedResult);
});

test("stream yields the entities of type, and both can be aborted", async () => {
  const text = TEXTS.join("\n").repeat(20);
  const streamedEntities = [];
  for await (const entity of typer.stream(text)) streamedEntities.push(entity);
  assert.deepEqual(streamedEntities, await typer.type(text));
  assertMatchesCli([streamedEntities], [text], 1e-6);

  // Typing all of this would take minutes.
  const longText = text.repeat(500);
  await assertRejectsWithCode(typer.type(longText, { signal: AbortSignal.timeout(10) }), "aborted");
  for await (const entity of typer.stream(longText)) {
    assert.deepEqual(entity, streamedEntities[0]);
    break;
  }
});

test("concurrent calls on two models are independent", async () => {
  const smallTyper = await load({ model: "small" });
  const text = TEXTS.join(" ").repeat(8);
  const calls = [typer, smallTyper, typer, smallTyper].map(
    (model, index) => () => model.type(text.slice(index * 100)),
  );
  const concurrentResults = await Promise.all(calls.map((call) => call()));
  for (const [index, call] of calls.entries()) assert.deepEqual(concurrentResults[index], await call());
  assertMatchesCli(await smallTyper.type(TEXTS), TEXTS, 1e-6, ["--model", "small"]);
  const pendingCall = smallTyper.type(text);
  smallTyper.dispose();
  await assertRejectsWithCode(pendingCall, "disposed");
});

test("100 load and dispose cycles do not grow wasm memory", () => {
  const script = `
    const { instantiate } = WebAssembly;
    let memory;
    WebAssembly.instantiate = (...args) => instantiate(...args).then((instance) => (({ memory } = instance.exports), instance));
    const [{ load }, memorySizes] = [await import("sortal/small"), []];
    for (let iteration = 0; iteration < 100; iteration++) {
      const typer = await load();
      await typer.type("We flew to Lagos.");
      typer.dispose();
      memorySizes.push(memory.buffer.byteLength);
    }
    console.log(memorySizes[99] - memorySizes[9]);`;
  const args = ["--input-type=module", "--eval", script];
  assert.equal(Number(execFileSync(process.execPath, args, { cwd: process.env.SORTAL_APP })), 0);
});

test("all typers recover after a text exhausts wasm memory", async () => {
  const script = `
    const { load } = await import("sortal/small");
    const [firstTyper, secondTyper, idleTyper] = [await load(), await load(), await load()];
    const code = await firstTyper.type("word ".repeat(1_900_000)).catch((error) => error.code);
    idleTyper.dispose();
    console.log(JSON.stringify([code, ...(await Promise.all([firstTyper, secondTyper, firstTyper].map((typer) => typer.type("In Lagos."))))]));`;
  const args = ["--wasm-max-mem-pages=1400", "--input-type=module", "--eval", script];
  const [code, ...results] = JSON.parse(
    execFileSync(process.execPath, args, { cwd: process.env.SORTAL_APP }),
  );
  assert.equal(code, "device");
  assertMatchesCli(results, Array(3).fill("In Lagos."), 1e-6, ["--model", "small"]);
});

test("teach adds a type that persists through save and load, without modifying the original typer", async () => {
  const [examples, text] = [readSample("instruments"), "She practised the viola in Lagos."];
  const originalEntities = await typer.type(text);
  const taughtTyper = await typer.teach(examples);
  const entities = await taughtTyper.type(text);
  assert.deepEqual(
    entities.map(({ text, type }) => [text, type]),
    [
      ["viola", "/product/instrument"],
      ["Lagos", "/location/city"],
    ],
  );
  assert.deepEqual(await (await load({ model: await taughtTyper.save() })).type(text), entities);
  assert.deepEqual(await typer.type(text), originalEntities);
  await assertRejectsWithCode(
    typer.teach([examples[0], { text, spans: [{ start: 0, end: 3 }] }]),
    "span",
    /^example 1: /,
  );
});

test("teach accepts the examples of a discovered group", async () => {
  const [group] = await typer.discover(readSample("instruments"), { types: ["/person"] });
  const [{ text, spans }] = group.examples;
  const [entity] = await (await typer.teach(group.examples)).type({ text, spans });
  assert.deepEqual([entity.text, entity.type], [group.mentions[0].text, spans[0].label]);
});
