// The implementations that the wasm benchmarks compare, in Node or in a page. Each loader returns a function
// that converts a call into the operations to time.

const isNode = typeof window === "undefined";
const resolvePath = (path) => (isNode ? `${process.cwd()}/${path}` : `/${path}`);
const ORT_DIRECTORY = "benches/node_modules/onnxruntime-web/dist";

async function loadOnnxRuntime() {
  const ort = await import(
    resolvePath(`${ORT_DIRECTORY}/${isNode ? "ort.node.min.mjs" : "ort.wasm.bundle.min.mjs"}`)
  );
  ort.env.wasm.numThreads = 1;
  return ort;
}

/** Sorts by length. A batch of several sentences has at most `maxBatchTokens` tokens, including padding. */
function buildBatches({ ids, sentences }, maxBatchTokens) {
  const rows = ids
    .map((ids, index) => ({ ids, text: sentences[index] }))
    .sort((a, b) => a.ids.length - b.ids.length);
  const batches = [];
  for (const row of rows) {
    if (batches.length === 0 || (batches.at(-1).length + 1) * row.ids.length > maxBatchTokens)
      batches.push([]);
    batches.at(-1).push(row);
  }
  return batches;
}

async function loadSortal(model, options, disableRelaxedSimd = false) {
  // The baselines also use one thread.
  if (!isNode) Object.defineProperty(navigator, "hardwareConcurrency", { value: 1, configurable: true });
  // Each entry point has its own wasm instance.
  const { load } = await import(
    resolvePath(`dist/${isNode ? "node" : "web"}${disableRelaxedSimd ? "-small" : ""}.js`)
  );
  const { validate } = WebAssembly;
  if (disableRelaxedSimd) WebAssembly.validate = () => false;
  const typer = await load({ model });
  WebAssembly.validate = validate;
  return (call) => [() => typer.type(call.texts, options)];
}

const LABEL_MODEL_PATH = resolvePath("target/bench/boxes/base-with-labels.sortal");

const LOADERS = {
  sortal: () => loadSortal("base"),
  small: () => loadSortal("small"),
  "plain small": () => loadSortal("small", {}, true),
  "labels disabled": () => loadSortal(LABEL_MODEL_PATH),
  "labels enabled": () => loadSortal(LABEL_MODEL_PATH, { labels: true }),

  async "onnxruntime-web"() {
    const ort = await loadOnnxRuntime();
    const session = await ort.InferenceSession.create(resolvePath("target/bench/minilm.onnx"));
    const prepareBatch = (batch) => {
      const shape = [batch.length, batch.at(-1).ids.length];
      const ids = batch.flatMap((row) => Array.from({ length: shape[1] }, (_, index) => row.ids[index] ?? 0));
      const createTensor = (transform) =>
        new ort.Tensor("int64", BigInt64Array.from(ids.map(transform), BigInt), shape);
      const feeds = {
        input_ids: createTensor(Number),
        attention_mask: createTensor(Math.sign),
        token_type_ids: createTensor(() => 0),
      };
      return () => session.run(feeds);
    };
    return (call, maxBatchTokens) => buildBatches(call, maxBatchTokens).map(prepareBatch);
  },

  async "transformers.js"() {
    // By default it uses native code in Node, and a larger and slower wasm build in a page.
    globalThis[Symbol.for("onnxruntime")] = await loadOnnxRuntime();
    const libraryDirectory = "benches/node_modules/@huggingface/transformers/dist";
    const { env, pipeline } = await import(
      resolvePath(`${libraryDirectory}/${isNode ? "transformers.node.mjs" : "transformers.js"}`)
    );
    Object.assign(env, {
      allowLocalModels: true,
      allowRemoteModels: false,
      localModelPath: resolvePath("target/bench"),
    });
    Object.assign(env, { useBrowserCache: false, useWasmCache: false });
    env.backends.onnx.wasm.wasmPaths = undefined;
    const options = { dtype: "q8", device: "auto", session_options: { executionProviders: ["wasm"] } };
    const tagger = await pipeline("token-classification", "ner", options);
    return (call, maxBatchTokens) =>
      buildBatches(call, maxBatchTokens).map((batch) => () => tagger(batch.map((row) => row.text)));
  },
};

const loadedImplementations = new Map();

/** Returns the milliseconds that `implementation` takes for `calls`, plus its load time with `includeLoad`. */
export async function measureCalls(implementation, calls, { maxBatchTokens = 1, includeLoad = false } = {}) {
  const loadStart = performance.now();
  if (!loadedImplementations.has(implementation))
    loadedImplementations.set(implementation, await LOADERS[implementation]());
  const operations = calls.flatMap((call) => loadedImplementations.get(implementation)(call, maxBatchTokens));
  const start = performance.now();
  for (const operation of operations) await operation();
  return performance.now() - (includeLoad ? loadStart : start);
}
