// Agreement between the GPU's and the CPU's entities on Few-NERD's dev sentences.
import { readFileSync } from "node:fs";
import { computeAgreement, typeWithCli } from "../tests/support/entities.js";
import { printHeader, printRow } from "./table.js";
import { startBrowser } from "./timing.js";

const browser = await startBrowser();
const sentences = JSON.parse(readFileSync("target/bench/dev.json"));

async function typeWithWebGpu(texts) {
  const { page } = await browser.newPage();
  return page.evaluate(async (texts) => {
    const typer = await (await import("/dist/web.js")).load({ device: "webgpu" });
    const entities = [];
    // Small batches, so that no single job occupies a software adapter for minutes.
    while (texts.length > 0) entities.push(...(await typer.type(texts.splice(0, 25))));
    return entities;
  }, texts);
}

const typeWithWgpu = (texts) => typeWithCli(texts, ["--device", "gpu"]);

function printAgreement(name, actual, expected) {
  const { entityCount, identicalFraction, meanScoreDifference } = computeAgreement(actual, expected);
  const percentage = `${(identicalFraction * 100).toFixed(1)}%`;
  printRow(name, actual.length, entityCount, percentage, meanScoreDifference.toPrecision(2));
}

// Chromium's software adapter takes seconds per sentence.
const sampledSentences = sentences.filter((_, index) => index % 20 === 0);
const webGpuEntities = await typeWithWebGpu(sampledSentences);
printHeader("devices", "sentences", "entities", "identical", "mean score difference");
printAgreement("WebGPU and the CPU", webGpuEntities, typeWithCli(sampledSentences));
printAgreement("WebGPU and wgpu", webGpuEntities, typeWithWgpu(sampledSentences));
printAgreement("wgpu and the CPU", typeWithWgpu(sentences), typeWithCli(sentences));
await browser.close();
