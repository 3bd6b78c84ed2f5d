// The public types. Those that cross the wasm boundary are generated from their Rust definitions.

import type { Bounds as Box, Entity, Example, Group } from "./engine/protocol.js";

export type { Bounds as Box, Candidate, Entity, Example, Group, Label } from "./engine/protocol.js";

/** A range of a text in UTF-16 code units, as `text.slice(start, end)` takes it. */
export interface Span {
  /** The offset of the first code unit. */
  start: number;
  /** The offset after the last code unit. */
  end: number;
}

/** A node of the hierarchy that the boxes imply. */
export interface Branch {
  /** The type or label. */
  name: string;
  /** The name of the smallest larger box that contains over half of this one, or `null` if there is none. */
  parent: string | null;
  /** The fraction of this box that lies inside its parent's, or `null` without a parent. */
  containment: number | null;
}

/** A text. With `spans`, exactly those are typed, in their order. Without, Sortal finds the mentions. */
export type Input = string | { text: string; spans?: readonly Span[] };

/** The options of `type` and `stream`. */
export interface TypeOptions {
  /**
   * The branches of the taxonomy to keep, such as `["/person"]`. An entity whose type lies outside them gets the
   * type `null`, and nothing else changes. Default: the whole taxonomy.
   */
  types?: readonly string[];
  /** The value of `unknown`, from 0 to 1, above which a mention gets the type `null`. Default: `typer.threshold`. */
  threshold?: number;
  /** The number of `candidates` to list for each entity. By default the field is absent. */
  top?: number;
  /** Adds `labels` to each entity. The model must have labels. Default: `false`. */
  labels?: boolean;
  /** Adds `box` to each entity. The model must have boxes. Default: `false`. */
  boxes?: boolean;
  /** Aborts the call, which rejects with the code `"aborted"`. A job that has started runs to its end. */
  signal?: AbortSignal;
}

/** The options of `discover`. `types` and `threshold` decide which mentions are unknown. */
export type DiscoverOptions = Pick<TypeOptions, "types" | "threshold" | "signal">;

/** The progress of reading the model file. In the last report, `loaded` equals `total`. */
export interface Progress {
  /** The number of bytes received so far. */
  loaded: number;
  /** The size of the file in bytes, or `null` while it is not known. */
  total: number | null;
}

/** The options of `load`. */
export interface LoadOptions {
  /**
   * `"base"`, `"small"`, or the URL, the bytes or, in Node, the path of a `.sortal` file.
   * Default: `"base"`, or `"small"` when imported from `"sortal/small"`.
   */
  model?: "base" | "small" | (string & {}) | URL | ArrayBuffer | ArrayBufferView | Blob;
  /**
   * Where the model runs. Default: `"auto"`.
   *
   * - `"wasm"` always uses the CPU.
   * - `"webgpu"` always uses WebGPU, and accepts a software adapter.
   * - `"auto"` starts on the CPU. After a text of 20,000 UTF-16 code units or more, if there is a hardware GPU,
   *   it fetches the WebGPU build in the background and uses it for later texts of that length.
   */
  device?: "auto" | "wasm" | "webgpu";
  /** Called as the bytes of the model file arrive. */
  onProgress?: (progress: Progress) => void;
  /** Aborts loading, which rejects with the code `"aborted"`. */
  signal?: AbortSignal;
}

/** A loaded model. */
export interface Typer {
  /** Returns the entities of a text, in order. */
  type(input: Input, options?: TypeOptions): Promise<Entity[]>;
  /** Returns the entities of each text. A text's result does not depend on the rest of the batch. */
  type(inputs: readonly Input[], options?: TypeOptions): Promise<Entity[][]>;
  /** Yields the entities of a text as they are computed. Leaving the loop stops the computation. */
  stream(input: Input, options?: TypeOptions): AsyncGenerator<Entity>;
  /**
   * Splits a text into consecutive spans that cover it, without running the model. Each span, typed alone,
   * has the mentions that it has in the whole text, so an editor can cache results by span. A repeated name then
   * lacks the evidence of its mentions in earlier spans, so its type can differ.
   *
   * A span is usually one sentence. It holds several where a boundary is uncertain, is crossed by one of the
   * input's `spans`, or is followed by fewer than 50 bytes on its line.
   */
  splitSentences(input: Input): Promise<Span[]>;
  /** Returns a new typer that also knows the types of `examples`. This typer is not modified. */
  teach(examples: readonly Example[]): Promise<Typer>;
  /** Returns the model as the bytes of a `.sortal` file, for `load` or the command line. */
  save(): Promise<Uint8Array<ArrayBuffer>>;
  /** Clusters the mentions that no known type fits, and returns the groups, largest first. */
  discover(inputs: Input | readonly Input[], options?: DiscoverOptions): Promise<Group[]>;
  /** Returns the box of a type or a label. For a name that the model was not trained on, it is computed from the words. */
  box(name: string): Promise<Box>;
  /** Returns the fraction of `inner` that lies inside `outer`. A name stands for its box. */
  containment(inner: Box | string, outer: Box | string): Promise<number>;
  /** Returns the parent of each name among the others, from their boxes alone. `names` defaults to `taxonomy`. */
  hierarchy(names?: readonly string[]): Promise<Branch[]>;
  /** The path of every type, parents first. */
  readonly taxonomy: readonly string[];
  /** The free-form labels that the model can predict. Empty if it has none. */
  readonly labels: readonly string[];
  /** The model's default for the `threshold` option. */
  readonly threshold: number;
  /** The device that would type a long text now. */
  readonly device: "wasm" | "webgpu";
  /** Frees the model's memory and workers. Pending calls reject with the code `"disposed"`. */
  dispose(): void;
}
