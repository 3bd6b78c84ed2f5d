// Downloads a file through a cache. The cached copy is used if it is current, or if the server is unreachable.

import { throwIfAborted } from "../abort.js";
import { getErrorMessage, SortalError } from "../error.js";
import type { LoadOptions } from "../types.js";
import { type BytesListener, type FetchResponse, type RequestSender, sendRequest } from "./request.js";

/** Either method may reject, for example if the storage is unavailable or full. */
export interface DownloadCache {
  get(key: string): Promise<Response | undefined>;
  put(key: string, response: Response): Promise<void>;
}

export type TransferOptions = Pick<LoadOptions, "onProgress" | "signal">;

interface DownloadOptions extends TransferOptions {
  /** Default: nothing is cached. */
  cache?: DownloadCache;
  /** Default: the URL. */
  cacheKey?: string;
  /** The uncompressed size in bytes, for progress reports. Default: the Content-Length of an uncompressed response. */
  expectedSize?: number;
  /** Default: fetches on the current thread. */
  requestSender?: RequestSender;
}

/** The conditional request header for each validator header of a response. */
const CONDITIONAL_HEADERS = { etag: "if-none-match", "last-modified": "if-modified-since" };
/** How long to wait for the server's response if there is a cached copy to fall back on. */
const REVALIDATION_TIMEOUT_MS = 3000;

/** Returns a rejection handler that throws a "download" error, or an "aborted" error if `signal` is aborted. */
export function createReadErrorHandler(
  source: string | URL,
  signal?: AbortSignal,
): (cause: unknown) => never {
  return (cause) => {
    throwIfAborted(signal);
    const hint = "check the URL or path and the network connection, and load again";
    throw new SortalError("download", `cannot read ${source}: ${getErrorMessage(cause)}; ${hint}`, { cause });
  };
}

/** Passes the file to `openFile` and returns its result. The file is cached only if `openFile` succeeds. */
export async function downloadFile<T>(
  source: string | URL,
  options: DownloadOptions,
  openFile: (file: Blob) => Promise<T>,
): Promise<T> {
  const { cache, signal } = options;
  const url = await Promise.resolve()
    .then(() => new URL(new Request(source).url))
    .catch(createReadErrorHandler(source));
  const cacheKey = options.cacheKey ?? url.href;
  const cacheEntry = await cache?.get(cacheKey).catch(() => undefined);
  const cachedResponse = cacheEntry?.headers.get("content-location") === url.href ? cacheEntry : undefined;
  const throwReadError = createReadErrorHandler(source, signal);

  async function readBody(response: Pick<FetchResponse, "blob">): Promise<Blob> {
    const file = await response.blob().catch(throwReadError);
    options.onProgress?.({ loaded: file.size, total: file.size });
    return file;
  }
  async function openFromCache(): Promise<T> {
    return openFile(await readBody(cachedResponse as Response));
  }
  async function openFromServer(response: FetchResponse): Promise<T> {
    const file = await readBody(response);
    const result = await openFile(file);
    const validators = [...response.headers].filter(([name]) => name in CONDITIONAL_HEADERS);
    await cache
      ?.put(cacheKey, new Response(file, { headers: [...validators, ["content-location", url.href]] }))
      .catch(() => {});
    return result;
  }
  async function openBypassingCache(): Promise<T> {
    return openFromServer(
      (await fetchIfModified(url, undefined, options).catch(throwReadError)) as FetchResponse,
    );
  }

  // A corrupt cached copy falls back to the server. A login page or an interrupted download falls back to the cache.
  const response = await fetchIfModified(url, cachedResponse, options).catch(throwReadError);
  const [firstAttempt, openFallback] = response
    ? [openFromServer(response), cachedResponse && openFromCache]
    : [openFromCache(), openBypassingCache];
  return firstAttempt.catch((error: unknown) => {
    const isInvalidFile = error instanceof SortalError && ["model", "download"].includes(error.code);
    if (isInvalidFile && openFallback) return openFallback();
    throw error;
  });
}

/** Returns `undefined` if `cachedResponse` should be used. */
async function fetchIfModified(
  url: URL,
  cachedResponse: Response | undefined,
  options: DownloadOptions,
): Promise<FetchResponse | undefined> {
  const { signal, requestSender = sendRequest } = options;
  const validators = Object.entries(CONDITIONAL_HEADERS).flatMap(([name, conditionalName]) => {
    const value = cachedResponse?.headers.get(name);
    return value ? [{ name, conditionalName, value }] : [];
  });
  // Conditional headers on a cross-origin request need a CORS preflight, which few servers allow.
  const isSameOrigin = url.origin === (globalThis.location?.origin ?? url.origin);
  const headers = isSameOrigin
    ? validators.map(({ conditionalName, value }): [string, string] => [conditionalName, value])
    : [];
  const timeoutController = new AbortController();
  const timer = cachedResponse && setTimeout(() => timeoutController.abort(), REVALIDATION_TIMEOUT_MS);
  try {
    const response = await requestSender(url, {
      headers,
      signal: signal ? AbortSignal.any([signal, timeoutController.signal]) : timeoutController.signal,
      onBytes: createProgressReporter(options),
    });
    const isSuccess = response.status >= 200 && response.status < 300;
    const isUnmodified =
      validators.length > 0 && validators.every(({ name, value }) => response.headers.get(name) === value);
    if (isSuccess && !isUnmodified) return response;
    await response.cancel();
    if (cachedResponse && (isSuccess || response.status === 304 || response.status >= 500)) return undefined;
    // Not thrown, because the catch block would fall back to the cache.
    return Promise.reject(`the server responded with status ${response.status}`);
  } catch (error) {
    if (!cachedResponse || signal?.aborted) throw error;
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

/** Reports partial progress only. `loaded === total` is reported once the whole file has been read. */
function createProgressReporter({ onProgress, expectedSize }: DownloadOptions): BytesListener | undefined {
  if (!onProgress) return undefined;
  return (loaded, headers) => {
    const total =
      expectedSize ?? (headers.has("content-encoding") ? 0 : Number(headers.get("content-length")));
    if (loaded !== total) onProgress({ loaded, total: loaded < total ? total : null });
  };
}
