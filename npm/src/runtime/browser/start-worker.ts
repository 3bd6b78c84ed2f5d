/** Starts a module worker from a script on any origin. */
export function startWorker(scriptUrl: URL): Worker {
  // A worker's script must have the page's origin, but the modules that it imports need not.
  const importScript = new Blob([`import ${JSON.stringify(scriptUrl.href)};`], { type: "text/javascript" });
  const url = scriptUrl.origin === location.origin ? scriptUrl.href : URL.createObjectURL(importScript);
  const worker = new Worker(url, { type: "module", name: "sortal" });
  for (const eventType of ["message", "error"]) {
    worker.addEventListener(eventType, () => URL.revokeObjectURL(url), { once: true });
  }
  return worker;
}
