// Validates arguments at run time, so that the wasm module receives only well-formed requests from untyped callers.

import type { Marked, TypeParameters } from "./engine/protocol.js";
import { type PrefixFormatter, SortalError } from "./error.js";
import type { Box, Example, Input, Span, TypeOptions } from "./types.js";

/** An {@link Input} in one normalized form. */
export interface ValidatedInput {
  text: string;
  spans: Span[] | null;
}

/** In UTF-16 code units. Wasm memory is limited to 4 GB, and splitting a text holds several copies of it. */
const MAX_TEXT_LENGTH = 100_000_000;

/** In UTF-16 code units. It limits `teach` and `discover`, which hold a vector for every mention. */
const MAX_CORPUS_LENGTH = 10_000_000;

const isUint32 = (value: unknown): boolean =>
  Number.isInteger(value) && Number(value) >= 0 && Number(value) < 2 ** 32;

const isStringArray = (value: unknown): boolean =>
  Array.isArray(value) && Array.from(value).every((element) => typeof element === "string");

/** Describes a value for an error message, without calling any method of an object. */
export function describeValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 50));
  if (typeof value === "number" || value == null) return String(value);
  return Array.isArray(value) ? "array" : typeof value;
}

export function validateNames(names: readonly string[]): string[] {
  if (!isStringArray(names))
    throw new SortalError("option", "the name of a type or a label must be a string");
  return [...names];
}

/** Accepts typed arrays as corners. */
export function validateBox(box: Box): Box {
  const [min, max] = [box?.min, box?.max].map((corner) => Array.from(corner ?? [])) as [number[], number[]];
  if (min.length === 0 || ![...min, ...max].every(Number.isFinite)) {
    throw new SortalError("option", "a box must be { min, max }, each an array of finite numbers");
  }
  return { min, max };
}

export function validateInputs(inputs: readonly Input[], formatPrefix: PrefixFormatter): ValidatedInput[] {
  return Array.from(inputs, (input, index) => validateInput(input, formatPrefix(index)));
}

/** Validates inputs that are sent to the engine in a single job. */
export function validateCorpus(inputs: readonly Input[], formatPrefix: PrefixFormatter): ValidatedInput[] {
  const corpus = validateInputs(inputs, formatPrefix);
  const totalLength = corpus.reduce((sum, { text }) => sum + text.length, 0);
  if (totalLength <= MAX_CORPUS_LENGTH) return corpus;
  throw new SortalError(
    "input",
    `the texts have ${totalLength} UTF-16 code units in total, and the limit is ${MAX_CORPUS_LENGTH}; pass a sample`,
  );
}

export function validateExamples(
  examples: readonly Example[],
  formatPrefix: PrefixFormatter,
): { texts: string[]; spans: Marked[][] } {
  if (!Array.isArray(examples)) {
    throw new SortalError(
      "input",
      `examples must be an array of { text, spans }, got ${describeValue(examples)}`,
    );
  }
  const corpus = validateCorpus(examples, formatPrefix);
  const spans = corpus.map(({ spans }, index) => {
    const labels = Array.from((examples[index] as Example).spans ?? [], ({ label }) => label);
    if (!spans || !isStringArray(labels)) {
      throw new SortalError("span", `${formatPrefix(index)}spans must be an array of { start, end, label }`);
    }
    return spans.map((span, spanIndex) => ({ ...span, label: labels[spanIndex] as string }));
  });
  return { texts: corpus.map(({ text }) => text), spans };
}

/** `prefix` starts every error message. */
export function validateInput(rawInput: Input, prefix = ""): ValidatedInput {
  const input = typeof rawInput === "string" ? { text: rawInput } : rawInput;
  if (typeof input?.text !== "string") {
    throw new SortalError(
      "input",
      `${prefix}expected a string or { text, spans }, got ${describeValue(input)}`,
    );
  }
  const { text } = input;
  if (text.length > MAX_TEXT_LENGTH) {
    throw new SortalError(
      "input",
      `${prefix}the text has ${text.length} UTF-16 code units, and the limit is ${MAX_TEXT_LENGTH}; split it`,
    );
  }
  if (input.spans == null) return { text, spans: null };
  if (!Array.isArray(input.spans)) {
    const actual = describeValue(input.spans);
    throw new SortalError("span", `${prefix}spans must be an array of { start, end }, got ${actual}`);
  }
  const spans = Array.from(input.spans, (span: Span): Span => {
    if (isUint32(span?.start) && isUint32(span?.end)) return { start: span.start, end: span.end };
    const range = [span?.start, span?.end].map(describeValue).join("..");
    throw new SortalError("span", `${prefix}the offsets of the span ${range} must be non-negative integers`);
  });
  // Each entity holds a copy of its span's text.
  const totalLength = spans.reduce((sum, { start, end }) => sum + Math.min(end, text.length) - start, 0);
  if (totalLength > MAX_TEXT_LENGTH) {
    throw new SortalError(
      "input",
      `${prefix}the spans cover ${totalLength} UTF-16 code units in total, and the limit is ${MAX_TEXT_LENGTH}`,
    );
  }
  return { text, spans };
}

/** Rejects an option's value passed instead of the options object, which would otherwise be ignored. */
export function validateOptionsObject<T extends object>(options: T | undefined, example: string): Partial<T> {
  if (options == null || Object.prototype.toString.call(options) === "[object Object]") return options ?? {};
  throw new SortalError(
    "option",
    `options must be an object, such as ${example}, got ${describeValue(options)}`,
  );
}

export function validateTypeOptions(options: TypeOptions | undefined): Omit<TypeParameters, "spans"> {
  const { types, threshold, top, labels, boxes } = validateOptionsObject(options, '{ types: ["/person"] }');
  if (types != null && !isStringArray(types)) {
    throw new SortalError("option", 'types must be an array of paths, such as ["/person"]');
  }
  // JSON would encode NaN as null, which selects the default.
  if (threshold != null && !Number.isFinite(threshold)) {
    throw new SortalError(
      "option",
      `threshold must be a number from 0 to 1, got ${describeValue(threshold)}`,
    );
  }
  if (top != null && !isUint32(top)) {
    throw new SortalError("option", `top must be a non-negative integer, got ${describeValue(top)}`);
  }
  return { types: types && [...types], threshold, top, labels: Boolean(labels), boxes: Boolean(boxes) };
}

export function validateSignal(signal: AbortSignal | undefined): AbortSignal | undefined {
  if (signal == null || typeof signal.addEventListener === "function") return signal ?? undefined;
  throw new SortalError("option", "signal must be an AbortSignal, such as an AbortController's `signal`");
}
