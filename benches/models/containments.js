// Reads `[inner, outer]` pairs as JSON on standard input, and prints their containments in the model given as
// the argument. nesting.py runs it, since the command line has no containment query.
import { readFile } from "node:fs/promises";
import { json } from "node:stream/consumers";
import { load } from "../../dist/node.js";

const typer = await load({ model: await readFile(process.argv[2]) });
const containments = [];
for (const [inner, outer] of await json(process.stdin)) {
  containments.push(await typer.containment(inner, outer));
}
console.log(JSON.stringify(containments));
