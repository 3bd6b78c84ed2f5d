// Downloads in a worker when progress is requested, because counting a response's bytes blocks the page's thread.

import { type RequestSender, sendRequest } from "../../fetch/request.js";
import type { FetchRequest, FetchUpdate, ResponseHead } from "./messages.js";
import { startWorker } from "./start-worker.js";

/** The sender uses the current thread if there is no `onBytes` listener, or if the worker cannot start. */
export function createWorkerRequestSender(scriptUrl: URL): RequestSender {
  return async (url, options) => {
    const { signal, onBytes } = options;
    signal?.throwIfAborted();
    const worker = onBytes && (await (async () => startWorker(scriptUrl))().catch(() => undefined));
    if (!worker) return sendRequest(url, options);

    const deferredHead = Promise.withResolvers<ResponseHead | undefined>();
    const deferredBody = Promise.withResolvers<Blob>();
    const cancelDownload = (): void => deferredBody.reject("the download was canceled");
    let onLoadedBytes: ((loadedBytes: number) => void) | undefined;
    worker.onerror = () => deferredHead.resolve(undefined);
    worker.onmessage = ({ data }: MessageEvent<FetchUpdate>) => {
      if ("status" in data) deferredHead.resolve(data);
      else if ("loadedBytes" in data) onLoadedBytes?.(data.loadedBytes);
      else if ("file" in data) deferredBody.resolve(data.file);
      else deferredBody.reject(data.errorMessage);
    };
    worker.postMessage({ url: url.href, headers: options.headers } satisfies FetchRequest);
    signal?.addEventListener("abort", cancelDownload);
    const filePromise = deferredBody.promise.finally(() => {
      signal?.removeEventListener("abort", cancelDownload);
      worker.terminate();
    });
    filePromise.catch(deferredHead.reject);

    const head = await deferredHead.promise;
    if (!head) {
      // The worker's script failed to load.
      cancelDownload();
      return sendRequest(url, options);
    }
    const headers = new Headers(head.headers);
    function readBody(): Promise<Blob> {
      onLoadedBytes = (loadedBytes) => onBytes?.(loadedBytes, headers);
      return filePromise;
    }
    return { status: head.status, headers, blob: readBody, cancel: cancelDownload };
  };
}
