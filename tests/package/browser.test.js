// The packed package in headless Chromium, with no bundler. WebGPU runs on a software adapter.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { appDirectory, distDirectory } from "../support/app.js";
import { openBrowser } from "../support/browser.js";
import { assertMatchesCli, computeAgreement, readSample, runCli, TEXTS } from "../support/entities.js";
import { generateRepeatedNamesText } from "../support/repeated-names.js";

const browser = await openBrowser({ sortal: distDirectory, app: appDirectory });
after(() => browser.close());
afterEach(() => browser.handlers.clear());

const trainArgs = ["train", "samples/kitchen.jsonl", "--from", "tests/fixtures/bert", "--device", "cpu"];
runCli([...trainArgs, "--output", join(appDirectory, "tiny.sortal")]);

/** Runs `script` in every worker that Sortal starts, before the worker's own code. */
function injectWorkerScript(script) {
  const body = `(${script})();\n${readFileSync(join(distDirectory, "worker.js"))}`;
  browser.handlers.set("/sortal/worker.js", (_, response) =>
    response.setHeader("content-type", "text/javascript").end(body),
  );
}

/** After a message on the "device-loss" channel, destroys the worker's GPU device during its next job. */
function installDeviceLossHook() {
  const { submit } = GPUQueue.prototype;
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (...args) {
    const [device, channel] = [await requestDevice.apply(this, args), new BroadcastChannel("device-loss")];
    channel.onmessage = () => {
      GPUQueue.prototype.submit = function (...args) {
        submit.apply(this, args);
        device.destroy();
      };
      channel.postMessage("ready");
    };
    return device;
  };
}

const triggerDeviceLoss = () =>
  new Promise((resolve) => {
    const channel = new BroadcastChannel("device-loss");
    channel.onmessage = () => resolve();
    channel.postMessage("now");
  });

const mockHardwareAdapter = () => {
  Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { get: () => false });
};

async function loadTinyModel(page, device) {
  const loadInPage = async (device) => {
    const sortal = await import("/sortal/web.js");
    globalThis.typer = await sortal.load({ model: "/app/tiny.sortal", device });
  };
  await page.evaluate(loadInPage, device);
  const typeText = (text) =>
    typer.type([text, "onions"].map((text) => ({ text, spans: [{ start: 0, end: 3 }] })));
  return (text) => page.evaluate(typeText, text);
}

const filterLargeFiles = (requestedFiles) =>
  requestedFiles.filter((file) => /\.(wasm|sortal)$|webgpu/.test(file)).sort();
const LONG_TEXT = `${TEXTS[0]}${" ".repeat(20_000)}`;

async function typeInPage(options, setUpPage) {
  const { page, requestedFiles, errors } = await browser.newPage();
  if (setUpPage) await page.evaluate(setUpPage);
  const [entities, device] = await page.evaluate(
    async ([options, texts, longText]) => {
      const typer = await (await import("/sortal/web.js")).load(options);
      await typer.type(longText);
      return [await typer.type(texts), typer.device];
    },
    [options, TEXTS, LONG_TEXT],
  );
  // Gives an unexpected download time to start.
  await page.waitForTimeout(500);
  await page.close();
  assert.deepEqual(errors, []);
  return { entities, device, files: filterLargeFiles(requestedFiles) };
}

test("the default device fetches one CPU build, ignores a software adapter and returns the CLI's entities", async () => {
  const { entities, device, files } = await typeInPage();
  assertMatchesCli(entities, TEXTS, 1e-6);
  assert.deepEqual([device, files], ["wasm", ["base.sortal", "relaxed.wasm"]]);
});

test("a browser without relaxed SIMD loads the plain build", async () => {
  const { entities, files } = await typeInPage({}, () => {
    WebAssembly.validate = () => false;
  });
  assertMatchesCli(entities, TEXTS, 1e-6);
  assert.deepEqual(files, ["base.sortal", "plain.wasm"]);
});

test("WebGPU results match the CPU's within tolerance", async () => {
  const { entities, device, files } = await typeInPage({ device: "webgpu" });
  assertMatchesCli(entities, TEXTS, 0.02);
  assert.deepEqual([device, files], ["webgpu", ["base.sortal", "webgpu.js", "webgpu.wasm"]]);
});

test("device auto loads a hardware GPU in the background, routes long texts to it and falls back when it is lost", async () => {
  injectWorkerScript(installDeviceLossHook);
  const { page, requestedFiles, errors } = await browser.newPage();
  const { promise: routeReleased, resolve: releaseRoute } = Promise.withResolvers();
  await page.route("**/webgpu.wasm", (route) => routeReleased.then(() => route.continue()));
  await page.evaluate(mockHardwareAdapter);
  const typeText = await loadTinyModel(page);
  await typeText("A short text");
  assert.deepEqual(filterLargeFiles(requestedFiles), ["relaxed.wasm", "tiny.sortal"]);

  const cpuResults = await typeText(LONG_TEXT);
  assert.deepEqual(await typeText(LONG_TEXT), cpuResults);
  releaseRoute();
  await page.waitForFunction(() => typer.device === "webgpu");
  const mixedDeviceResults = await typeText(LONG_TEXT);
  assert.deepEqual(mixedDeviceResults[1], cpuResults[1]);
  assert.notEqual(mixedDeviceResults[0][0].score, cpuResults[0][0].score);
  assert.ok(computeAgreement(mixedDeviceResults, cpuResults).meanScoreDifference < 0.02);

  await page.evaluate(triggerDeviceLoss);
  assert.deepEqual(await typeText(LONG_TEXT), cpuResults);
  assert.equal(await page.evaluate(() => typer.device), "wasm");
  assert.deepEqual(errors, []);
});

test("if WebGPU is missing or refused, device auto uses the CPU and device webgpu rejects", async () => {
  const rejectDeviceRequests = () => {
    GPUAdapter.prototype.requestDevice = () => Promise.reject(new DOMException("refused", "OperationError"));
  };
  injectWorkerScript(rejectDeviceRequests);
  const removeWebGpu = () => delete Navigator.prototype.gpu;
  for (const [disableWebGpu, expectedMessage] of [
    [removeWebGpu, /no WebGPU/],
    [rejectDeviceRequests, /no GPU could be opened/],
  ]) {
    const { page } = await browser.newPage();
    for (const setUpPage of [mockHardwareAdapter, disableWebGpu]) await page.evaluate(setUpPage);
    const typeText = await loadTinyModel(page);
    const expected = await typeText(LONG_TEXT);
    await assert.rejects(loadTinyModel(page, "webgpu"), expectedMessage);
    assert.deepEqual(
      [await typeText(LONG_TEXT), await page.evaluate(() => typer.device)],
      [expected, "wasm"],
    );
    await page.close();
  }
});

test("device webgpu reports a lost GPU and reopens it for the next call", async () => {
  injectWorkerScript(installDeviceLossHook);
  const { page } = await browser.newPage();
  const typeText = await loadTinyModel(page, "webgpu");
  const expected = await typeText("A short text");
  await page.evaluate(triggerDeviceLoss);
  await assert.rejects(typeText("A short text"), /GPU|device/);
  assert.deepEqual(await typeText("A short text"), expected);
  await page.close();
});

test("a long text is distributed among workers, and no wasm runs on the main thread", async () => {
  const { page, errors } = await browser.newPage();
  const text = generateRepeatedNamesText(10) + TEXTS.join("\n").repeat(30);
  const [entities, isIsolated] = await page.evaluate(async (text) => {
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 });
    WebAssembly.instantiate = undefined;
    globalThis.typer = await (await import("/sortal/web.js")).load();
    return [await Array.fromAsync(typer.stream(text)), crossOriginIsolated];
  }, text);
  assertMatchesCli([entities], [text], 1e-6);
  assert.deepEqual([page.workers().length, isIsolated, errors], [2, false, []]);
  const closeEvents = page.workers().map((worker) => worker.waitForEvent("close"));
  await page.evaluate(() => typer.dispose());
  await Promise.all(closeEvents);
});

test("a stream yields before its queued chunks run, and an abort drops them", async () => {
  const { page, errors } = await browser.newPage();
  const methods = await page.evaluate(async (text) => {
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 1 });
    const typer = await (await import("/sortal/web.js")).load({ model: "small" });
    const [{ postMessage }, methods] = [Worker.prototype, []];
    let controller;
    Worker.prototype.postMessage = function (message) {
      const [method] = Object.keys(JSON.parse(message.request));
      methods.push(method);
      // In a later task, so that the other jobs have been queued by the time of the abort.
      setTimeout(() => {
        if (method === "predict") controller?.abort();
        postMessage.call(this, message);
      });
    };
    await typer.stream(text).next();
    await typer.type("Lagos");
    const streamMethods = methods.splice(0);
    controller = new AbortController();
    const code = await typer.type(text, { signal: controller.signal }).catch(({ code }) => code);
    await typer.type("Lagos");
    return [streamMethods, code, methods];
  }, generateRepeatedNamesText(8));
  await page.close();
  assert.deepEqual(methods, [
    ["split", "predict", "predict", "resolve", "predict", "type"],
    "aborted",
    ["split", "predict", "type"],
  ]);
  assert.deepEqual(errors, []);
});

test("a model taught and saved in a page gives the same entities in the CLI", async () => {
  const { page } = await browser.newPage();
  const downloadPromise = page.waitForEvent("download");
  const entities = await page.evaluate(
    async ([examples, texts]) => {
      const taughtTyper = await (await (await import("/sortal/web.js")).load()).teach(examples);
      const href = URL.createObjectURL(new Blob([await taughtTyper.save()]));
      Object.assign(document.createElement("a"), { href, download: "taught.sortal" }).click();
      return taughtTyper.type(texts);
    },
    [readSample("instruments"), [...TEXTS, "He tuned his cello."]],
  );
  assert.equal(entities.at(-1)[0].type, "/product/instrument");
  assertMatchesCli(entities, [...TEXTS, "He tuned his cello."], 1e-5, [
    "--model",
    await (await downloadPromise).path(),
  ]);
});
