// Runs every JavaScript code block of the README and the manual, unmodified.
import assert from "node:assert/strict";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { appDirectory, runInExample } from "../support/app.js";

const codeBlocks = globSync(["README.md", "docs/**/*.md"]).flatMap((path) =>
  Array.from(readFileSync(path, "utf8").matchAll(/```js\n(.*?)```/gs), ([, code], index) => ({
    path,
    index,
    code,
  })),
);

test("the manual has JavaScript code blocks", () => {
  assert.ok(codeBlocks.length >= 4, `found ${codeBlocks.length} code blocks`);
});

for (const { path, index, code } of codeBlocks) {
  test(`JavaScript block ${index + 1} of ${path} runs without errors`, async () => {
    writeFileSync(join(appDirectory, "manual.js"), code);
    await runInExample(".", "node", "manual.js");
  });
}
