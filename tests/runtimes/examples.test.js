// The examples that need a separately installed runtime, or take minutes to build.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertExampleOutput,
  checkExamplePage,
  EXAMPLE_SENTENCE,
  runInExample,
  startExampleServer,
} from "../support/app.js";
import { openBrowser } from "../support/browser.js";

test("the Node example runs in Deno, Bun and Node", async () => {
  assertExampleOutput(await runInExample("node", "deno", "run", "--allow-read", "import.js"));
  for (const runtime of ["bun", "node"]) {
    for (const script of ["import.js", "require.cjs"])
      assertExampleOutput(await runInExample("node", runtime, script));
  }
});

for (const [bundler, mode] of [
  ["--turbopack", "start"],
  ["--webpack", "start"],
  ["--turbopack", "dev"],
]) {
  test(`next ${mode} ${bundler} runs the example on the client and the server`, async (context) => {
    if (mode === "start") await runInExample("next", "next", "build", bundler);
    const { origin, stop } = await startExampleServer(
      "next",
      "next",
      mode,
      "--hostname",
      "127.0.0.1",
      "--port",
    );
    const browser = await openBrowser({});
    context.after(() => Promise.all([stop(), browser.close()]));
    assertExampleOutput(
      await (await fetch(`${origin}/api`, { method: "POST", body: EXAMPLE_SENTENCE })).text(),
    );
    assert.deepEqual(await checkExamplePage(browser, origin), ["sortal", "wasm"]);
  });
}
