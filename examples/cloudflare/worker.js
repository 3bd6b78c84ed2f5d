// An entity typing API. POST { "text": "…" }, optionally with spans, types, threshold, top and labels.
// The response is { "entities": […] }.
import { load, SortalError } from "sortal/small";

/** A few seconds of CPU time. The free plan's limit of 10 ms allows one or two sentences. */
const MAX_BODY_BYTES = 100_000;
/** Given spans can overlap, and each entity can list candidates, so the text's length does not bound the response size. */
const MAX_SPANS = 1000;
const MAX_CANDIDATES = 10;

// Runs once per isolate, and counts against the startup time limit.
const typer = await load();

const createErrorResponse = (status, error, headers) => Response.json({ error }, { status, headers });

/** Skips malformed spans, which `typer.type` rejects. */
const sumSpanLengths = (spans) =>
  spans.reduce(
    (sum, span) => sum + ([span?.start, span?.end].every(Number.isInteger) ? span.end - span.start : 0),
    0,
  );

/** Returns `undefined` if the body exceeds MAX_BODY_BYTES, regardless of its Content-Length. */
async function readBody(request) {
  const chunks = [];
  let byteCount = 0;
  for await (const chunk of request.body ?? []) {
    byteCount += chunk.length;
    if (byteCount > MAX_BODY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return new Blob(chunks);
}

export default {
  async fetch(request) {
    if (request.method !== "POST")
      return createErrorResponse(405, "the method must be POST", { allow: "POST" });
    const body = await readBody(request);
    if (!body) return createErrorResponse(413, `the body must have at most ${MAX_BODY_BYTES} bytes`);
    const json = await new Response(body).json().catch(() => undefined);
    if (typeof json?.text !== "string")
      return createErrorResponse(400, 'the body must be JSON, such as { "text": "…" }');
    const { text, spans, types, threshold, top, labels } = json;
    if (Array.isArray(spans) && (spans.length > MAX_SPANS || sumSpanLengths(spans) > MAX_BODY_BYTES))
      return createErrorResponse(
        413,
        `spans must have at most ${MAX_SPANS} elements, with a total length of at most ${MAX_BODY_BYTES}`,
      );
    if (Number.isInteger(top) && top > MAX_CANDIDATES)
      return createErrorResponse(400, `top must be at most ${MAX_CANDIDATES}`);
    try {
      return Response.json({
        entities: await typer.type({ text, spans }, { types, threshold, top, labels }),
      });
    } catch (error) {
      if (error instanceof SortalError && error.code !== "device")
        return createErrorResponse(400, error.message);
      throw error;
    }
  },
};
