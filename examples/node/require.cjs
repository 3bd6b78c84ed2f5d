const { load } = require("sortal");

load()
  .then((typer) => typer.type("Ada Lovelace was born in London."))
  .then((entities) => console.log(JSON.stringify(entities, null, 2)));
