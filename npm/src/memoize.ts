/** Shares the first call's promise among all callers. A rejection is not cached, so the next call retries. */
export function memoizeAsync<Args extends unknown[], T>(
  initialize: (...args: Args) => Promise<T>,
): (...args: Args) => Promise<T> {
  let cachedPromise: Promise<T> | undefined;
  return (...args) => {
    cachedPromise ??= initialize(...args).catch((error: unknown) => {
      cachedPromise = undefined;
      throw error;
    });
    return cachedPromise;
  };
}
