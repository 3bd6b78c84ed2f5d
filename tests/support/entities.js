// Runs the command line as the reference implementation, and compares entities with its output.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

const CLI_PATH = process.env.SORTAL_CLI ?? "target/release/sortal";

export const TEXTS = readFileSync("tests/fixtures/texts.txt", "utf8").trimEnd().split("\n");

const parseJsonLines = (text) => text.trimEnd().split("\n").map(JSON.parse);

/** Returns the records of samples/NAME.jsonl. */
export const readSample = (name) => parseJsonLines(readFileSync(`samples/${name}.jsonl`, "utf8"));

/** Returns every class of the shipped taxonomy, and every top-level branch. */
export function readShippedPaths() {
  const classes = readFileSync("models/data/taxonomy.tsv", "utf8").match(/^\/\S+/gm);
  return [...new Set(classes.flatMap((path) => [path.match(/^\/[^/]+/)[0], path]))];
}

export const isWithin = (path, branch) => path === branch || path.startsWith(`${branch}/`);

/** Returns the standard output of `sortal ARGS`. */
export function runCli(args, input) {
  return execFileSync(CLI_PATH, args, { input, stdio: "pipe", encoding: "utf8", maxBuffer: 2 ** 28 });
}

/** Returns each text's entities, with offsets converted from characters to UTF-16 code units. */
export function typeWithCli(texts, args = []) {
  const input = texts.map((text) => JSON.stringify({ text })).join("\n");
  return parseJsonLines(runCli(["type", "--json", ...args], input)).map(({ text, entities }) => {
    const toUtf16 = (offset) => [...text].slice(0, offset).join("").length;
    return entities.map((entity) => ({ ...entity, start: toUtf16(entity.start), end: toUtf16(entity.end) }));
  });
}

/** Maps each entity's text index, span and type to its score and confidence. */
function indexScores(entitiesByText) {
  return new Map(
    entitiesByText.flatMap((entities, textIndex) =>
      entities.map(({ start, end, type, score, confidence }) => [
        [textIndex, start, end, type].join(),
        [score, confidence],
      ]),
    ),
  );
}

/**
 * Compares two lists of entities by text. Entities are identical if they have the same span and type. Their score
 * difference is the larger of the differences in `score` and in `confidence`.
 */
export function computeAgreement(actual, expected) {
  const [actualScores, expectedScores] = [indexScores(actual), indexScores(expected)];
  const scoreDifferences = [...expectedScores]
    .filter(([key]) => actualScores.has(key))
    .map(([key, scores]) =>
      Math.max(...scores.map((score, index) => Math.abs(actualScores.get(key)[index] - score))),
    );
  const entityCount = Math.max(actualScores.size, expectedScores.size);
  return {
    entityCount,
    identicalFraction: scoreDifferences.length / entityCount,
    meanScoreDifference: scoreDifferences.reduce((sum, value) => sum + value, 0) / scoreDifferences.length,
  };
}

/** Asserts that `actual` has the CLI's entities for `texts`, with a mean score difference of at most `tolerance`. */
export function assertMatchesCli(actual, texts, tolerance, cliArgs) {
  const agreement = computeAgreement(actual, typeWithCli(texts, cliArgs));
  assert.ok(
    agreement.entityCount >= 2 &&
      agreement.identicalFraction === 1 &&
      agreement.meanScoreDifference <= tolerance,
    JSON.stringify(agreement),
  );
  for (const [index, text] of texts.entries()) {
    for (const entity of actual[index]) assert.equal(text.slice(entity.start, entity.end), entity.text);
  }
}

/** Asserts that `promise` rejects with a SortalError. */
export function assertRejectsWithCode(promise, expectedCode, messagePattern = /./) {
  return assert.rejects(promise, (error) => {
    // esbuild may prefix the class name with an underscore.
    const className = error.constructor.name.replace(/^_/, "");
    assert.deepEqual([className, error.code], ["SortalError", expectedCode], error.message);
    assert.match(error.message, messagePattern);
    return true;
  });
}
