// Wasm memory use of the build without relaxed SIMD, which uses more, and run time by text length.
import { load } from "../dist/node.js";
import { printHeader, printRow } from "./table.js";
import { documentSentences } from "./workloads.js";

let memory;
const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (...args) => {
  const instance = await instantiate(...args);
  ({ memory } = instance.exports);
  return instance;
};
WebAssembly.validate = () => false;
const typer = await load();

async function measureAndPrint(name, operation) {
  const start = performance.now();
  await operation();
  printRow(
    name,
    (memory.buffer.byteLength / 1e6).toFixed(1),
    ((performance.now() - start) / 1000).toFixed(2),
  );
}

printHeader("after", "wasm memory, MB", "seconds");
await measureAndPrint("loading", () => {});
await measureAndPrint("10,000 calls", async () => {
  for (let callIndex = 0; callIndex < 10_000; callIndex++)
    await typer.type(
      documentSentences[callIndex % documentSentences.length].slice(0, callIndex % 50 ? 20 : 999),
    );
});
const text = documentSentences.join(" ");
for (const divisor of [100, 10, 1]) {
  const prefix = text.slice(0, text.length / divisor);
  await measureAndPrint(`a text of ${Math.round(Buffer.byteLength(prefix) / 1000)} kB`, () =>
    typer.type(prefix),
  );
}
