// This entry point adds only the small model and the CPU builds to the bundle.
import { load } from "sortal/small";

const typer = await load();
const entities = await typer.type("Ada Lovelace was born in London.");
document.querySelector("pre").textContent = JSON.stringify(entities, null, 2);
