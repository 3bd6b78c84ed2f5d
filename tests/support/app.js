// Helpers for SORTAL_APP: a directory outside the checkout with the examples, their tools and the packed package.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { startServer } from "./browser.js";
import { assertMatchesCli } from "./entities.js";

export const appDirectory = process.env.SORTAL_APP;
export const distDirectory = join(appDirectory, "node_modules/sortal/dist");
/** The input of every example. */
export const EXAMPLE_SENTENCE = "Ada Lovelace was born in London.";

const env = {
  ...process.env,
  PATH: [process.env.SORTAL_RUNTIMES ?? [], join(appDirectory, "node_modules/.bin"), process.env.PATH]
    .flat()
    .join(delimiter),
  NEXT_TELEMETRY_DISABLED: "1",
  WRANGLER_SEND_METRICS: "false",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  DENO_NO_UPDATE_CHECK: "1",
  DO_NOT_TRACK: "1",
};

/** Imports the package as a program in `appDirectory` resolves it. */
export function importSortal() {
  writeFileSync(join(appDirectory, "entry.js"), 'export * from "sortal";');
  return import(pathToFileURL(join(appDirectory, "entry.js")));
}

/** Runs `program` in the directory of `example`, and returns its standard output. */
export async function runInExample(example, program, ...args) {
  return (await promisify(execFile)(program, args, { cwd: join(appDirectory, example), env })).stdout;
}

/** Runs `program` with a free port appended to `args`, and waits until it responds. `stop` kills it. */
export async function startExampleServer(example, program, ...args) {
  const { origin, close } = await startServer();
  close();
  const cwd = join(appDirectory, example);
  const options = { cwd, env, detached: true, stdio: ["ignore", "ignore", "inherit"] };
  const child = spawn(program, [...args, new URL(origin).port], options);
  const exitPromise = once(child, "exit");
  while (!(await fetch(origin, { method: "HEAD" }).catch(() => false))) {
    assert.equal(child.exitCode, null, `${program} exited before it responded at ${origin}`);
    await setTimeout(100);
  }
  async function stopServer() {
    // Kill the process group, because these servers spawn child processes.
    process.kill(-child.pid, "SIGKILL");
    await exitPromise;
  }
  return { origin, stop: stopServer };
}

/** Asserts that the JSON `output` has the CLI's entities for `EXAMPLE_SENTENCE`. */
export function assertExampleOutput(output, model = "base") {
  assertMatchesCli([JSON.parse(output)], [EXAMPLE_SENTENCE], 1e-6, ["--model", model]);
}

/** Checks the output of an example's page. Returns the extension of each wasm or model file that it requested. */
export async function checkExamplePage(browser, url, model) {
  const { page, requestedFiles, errors } = await browser.newPage(url);
  const output = await page
    .locator("pre", { hasText: "London" })
    .textContent({ timeout: 120_000 })
    .catch((error) => assert.fail(`${errors} ${error}`));
  await page.close();
  assertExampleOutput(output, model);
  assert.deepEqual(errors, []);
  return requestedFiles.flatMap((file) => file.match(/\.(wasm|sortal)\b/)?.[1] ?? []).sort();
}
