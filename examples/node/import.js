// Runs unchanged in Node, Deno and Bun.
import { load } from "sortal";

const typer = await load();
const entities = await typer.type("Ada Lovelace was born in London.");
console.log(JSON.stringify(entities, null, 2));
