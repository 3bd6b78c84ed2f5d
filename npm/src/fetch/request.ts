// Sends one HTTP request, and reads its body as a Blob.

/** A response whose body has not been read yet. */
export interface FetchResponse extends Pick<Response, "status" | "headers"> {
  blob(): Promise<Blob>;
  cancel(): unknown;
}

export type BytesListener = (loadedBytes: number, headers: Headers) => void;

interface RequestOptions {
  headers: [string, string][];
  signal?: AbortSignal;
  /** Called with the number of body bytes received so far, once `blob` has been called. */
  onBytes?: BytesListener;
}

export type RequestSender = typeof sendRequest;

export async function sendRequest(
  url: URL,
  { headers, signal, onBytes }: RequestOptions,
): Promise<FetchResponse> {
  // The HTTP cache would also store an invalid file, so it is used only if the Cache API is unavailable.
  const cache = "caches" in globalThis ? "no-store" : "no-cache";
  const response = await fetch(url, { headers, signal, cache });
  return {
    status: response.status,
    headers: response.headers,
    blob: () => (onBytes ? addByteCounter(response, onBytes) : response).blob(),
    cancel: () => response.body?.cancel(),
  };
}

function addByteCounter({ body, headers }: Response, onBytes: BytesListener): Response {
  let loadedBytes = 0;
  const byteCounter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      loadedBytes += chunk.length;
      onBytes(loadedBytes, headers);
      controller.enqueue(chunk);
    },
  });
  return new Response(body?.pipeThrough(byteCounter));
}
