"use client";

import { useEffect, useState } from "react";
import { load } from "sortal";

export default function Page() {
  const [entities, setEntities] = useState();
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    async function loadEntities() {
      const typer = await load({ signal });
      signal.addEventListener("abort", () => typer.dispose());
      setEntities(await typer.type("Ada Lovelace was born in London.", { signal }));
    }
    loadEntities().catch((error) => signal.aborted || console.error(error));
    return () => controller.abort();
  }, []);
  return <pre>{JSON.stringify(entities, null, 2)}</pre>;
}
