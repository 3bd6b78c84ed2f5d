// The examples that build quickly, and the structure of the package.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import {
  appDirectory,
  assertExampleOutput,
  checkExamplePage,
  distDirectory,
  runInExample,
  startExampleServer,
} from "../support/app.js";
import { openBrowser } from "../support/browser.js";

const browser = await openBrowser({ app: appDirectory });
after(() => browser.close());
const EXPECTED_EXTENSIONS = ["sortal", "wasm"];

test("the package loads in Node with import and require", async () => {
  for (const script of ["import.js", "require.cjs"])
    assertExampleOutput(await runInExample("node", "node", script));
});

test("a page without a bundler fetches one model and one wasm file", async () => {
  assert.deepEqual(await checkExamplePage(browser, "/app/script/"), EXPECTED_EXTENSIONS);
});

for (const vite of ["vite", "vite-7"]) {
  const program = join(appDirectory, "node_modules", vite, "bin/vite.js");

  test(`the ${vite} dev server runs the example`, async (context) => {
    const { origin, stop } = await startExampleServer(
      "vite",
      "node",
      program,
      "--force",
      "--host",
      "127.0.0.1",
      "--port",
    );
    context.after(stop);
    assert.deepEqual(await checkExamplePage(browser, origin), EXPECTED_EXTENSIONS);
  });

  test(`${vite} builds the page and worker examples`, async () => {
    await runInExample("vite", "node", program, "build", "--base", "./");
    assert.deepEqual(await checkExamplePage(browser, "/app/vite/dist/"), EXPECTED_EXTENSIONS);
    await runInExample("web-worker", "node", program, "build", "--base", "./");
    assert.deepEqual(await checkExamplePage(browser, "/app/web-worker/dist/"), EXPECTED_EXTENSIONS);
  });
}

test("webpack bundles sortal/small without the base model or the WebGPU build", async () => {
  await runInExample(
    "webpack",
    "node",
    "--eval",
    'require("webpack")({ mode: "production" }, (error, stats) => { if (error || stats.hasErrors()) throw error ?? stats.toString(); })',
    "--input-type=commonjs",
  );
  assert.deepEqual(await checkExamplePage(browser, "/app/webpack/", "small"), EXPECTED_EXTENSIONS);
  const extensions = readdirSync(join(appDirectory, "webpack/dist")).map((file) => file.split(".").pop());
  assert.deepEqual(extensions.filter((extension) => extension !== "js").sort(), ["sortal", "wasm", "wasm"]);
});

test("the JavaScript for a page is under 30 kB gzipped", () => {
  const sizes = ["web.js", "worker.js"].map(
    (file) => gzipSync(readFileSync(join(distDirectory, file))).length,
  );
  assert.ok(sizes[0] + sizes[1] < 30_000, String(sizes));
});

test("publint and arethetypeswrong report no problems", () => {
  const tarball = `target/npm/sortal-${JSON.parse(readFileSync("package.json")).version}.tgz`;
  const runTool = (tool, ...args) => execFileSync(`node_modules/.bin/${tool}`, args, { encoding: "utf8" });
  assert.match(runTool("publint", "run", tarball, "--strict"), /All good/);
  assert.match(
    runTool("attw", tarball, "--no-definitely-typed", "--entrypoints", ".", "small"),
    /No problems found/,
  );
});
