// The TypeScript declarations of the packed package.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { appDirectory } from "../support/app.js";

for (const [moduleFormat, fileName] of [
  ["an ES module", "type-assertions.mts"],
  ["a CommonJS module", "type-assertions.cts"],
]) {
  test(`the declarations have the documented shapes in ${moduleFormat}`, () => {
    copyFileSync("tests/package/type-assertions.ts", join(appDirectory, fileName));
    const args = ["--noEmit", "--strict", "--exactOptionalPropertyTypes", "--module", "nodenext", fileName];
    const { status, stdout } = spawnSync(resolve("node_modules/.bin/tsc"), args, {
      cwd: appDirectory,
      encoding: "utf8",
    });
    assert.equal(status, 0, stdout);
  });
}
