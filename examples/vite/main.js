import { load } from "sortal";

const typer = await load();
const entities = await typer.type("Ada Lovelace was born in London.");
document.querySelector("pre").textContent = JSON.stringify(entities, null, 2);
