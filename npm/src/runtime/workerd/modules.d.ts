// The module types that wrangler gives these extensions by default. `exports` in package.json maps them to files.

declare module "sortal/*.wasm" {
  const wasmModule: WebAssembly.Module;
  export default wasmModule;
}

declare module "sortal/*.bin" {
  const bytes: ArrayBuffer;
  export default bytes;
}
