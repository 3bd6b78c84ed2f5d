// Runs a Rust test binary built for wasm32-unknown-unknown. It has no standard output, so a failure is a trap.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
process.exitCode = instance.exports.main(0, 0);
console.log(`the wasm tests exited with status ${process.exitCode}`);
