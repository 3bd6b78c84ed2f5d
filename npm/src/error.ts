// The package's error class, and its serializable form.

const ERROR_CODES = [
  "model",
  "span",
  "option",
  "input",
  "device",
  "download",
  "disposed",
  "aborted",
] as const;

/** The category of a {@link SortalError}. */
export type ErrorCode = (typeof ERROR_CODES)[number];

const ERROR_BRAND = Symbol.for("sortal.error");

/** Every error that Sortal throws. `code` is stable across releases; `message` is not. */
export class SortalError extends Error {
  /** `"AbortError"` if `code` is `"aborted"`, as with `fetch`, and otherwise `"SortalError"`. */
  override readonly name: string;
  /** The category of the error, for a program to branch on. */
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.name = code === "aborted" ? "AbortError" : "SortalError";
    this.code = code;
    Object.defineProperty(this, ERROR_BRAND, { value: true });
  }

  /** Tests for a brand, because each entry point of the package bundles its own copy of this class. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return ERROR_BRAND in Object(value);
  }
}

/** An engine's error as plain data, which can be posted between threads. */
export interface SerializedError {
  code: ErrorCode;
  message: string;
  /** The index, among the call's texts, of the one that caused the error. */
  inputIndex?: number;
}

/** Returns the start of an error message that identifies the input at `index`, such as `"text 3: "`. */
export type PrefixFormatter = (index: number) => string;

export const formatEmptyPrefix: PrefixFormatter = () => "";

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The wasm module sets an error's `name` to its code and its `cause` to the input index. Any other error is a trap. */
export function serializeEngineError(error: unknown): SerializedError {
  const code = ERROR_CODES.find((code) => error instanceof Error && error.name === code);
  if (!code) {
    const message = `the engine failed (${getErrorMessage(error)}), possibly out of memory; pass less text per call`;
    return { code: "device", message };
  }
  const { cause, message } = error as Error;
  return { code, message, inputIndex: typeof cause === "number" ? cause : undefined };
}

export function deserializeError(
  { code, message, inputIndex }: SerializedError,
  formatPrefix = formatEmptyPrefix,
): SortalError {
  return new SortalError(code, (inputIndex === undefined ? "" : formatPrefix(inputIndex)) + message);
}

export function createDisposedError(): SortalError {
  return new SortalError("disposed", "dispose() was called on this typer; load another");
}
