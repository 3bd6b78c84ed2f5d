// The Worker example, bundled by wrangler and run by workerd.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startExampleServer } from "../support/app.js";
import { assertMatchesCli, TEXTS } from "../support/entities.js";

const { origin, stop } = await startExampleServer(
  "cloudflare",
  "wrangler",
  "dev",
  "--ip",
  "127.0.0.1",
  "--port",
);
after(stop);
const postBody = (body) => fetch(origin, { method: "POST", body, duplex: "half" });
const requestEntities = async (text) => (await (await postBody(JSON.stringify({ text }))).json()).entities;

test("responds with 400 to invalid requests and 413 to oversized requests", async () => {
  const oversizedBody = JSON.stringify({ text: "word ".repeat(30_000) });
  const cases = [
    [400, ""],
    [400, "{"],
    [400, "null"],
    [400, '{"text": 7}'],
    [400, '{"text": "Lagos", "spans": [{"start": 0, "end": 9}]}'],
    [400, '{"text": "Lagos", "types": ["/planet"]}'],
    [400, '{"text": "Lagos", "top": 66}'],
    [400, '{"text": "Lagos", "spans": [{"start": {"toString": 0}, "end": 1}]}'],
    [413, JSON.stringify({ text: "word ".repeat(1000), spans: Array(99).fill({ start: 0, end: 4000 }) })],
    [413, oversizedBody],
    [413, new Blob([oversizedBody]).stream()],
    [413, JSON.stringify({ text: "Lagos", spans: Array(1001).fill({ start: 0, end: 5 }) })],
  ];
  for (const [expectedStatus, body] of cases) {
    const response = await postBody(body);
    assert.deepEqual([response.status, typeof (await response.json()).error], [expectedStatus, "string"]);
  }
});

test("returns the CLI's entities for 10,000 requests from 50 concurrent clients", async () => {
  const texts = Array.from({ length: 10_000 }, (_, index) => `${index}. ${TEXTS[index % TEXTS.length]}`);
  const [queue, results] = [texts.entries(), []];
  async function runClient() {
    for (const [index, text] of queue) results[index] = await requestEntities(text);
  }
  await Promise.all(Array.from({ length: 50 }, runClient));
  assertMatchesCli(results, texts, 1e-6, ["--model", "small"]);
});
