import { load } from "sortal";

// Not awaited here: a message that arrived during the download would have no listener.
const typerPromise = load();
addEventListener("message", async ({ data }) => postMessage(await (await typerPromise).type(data)));
