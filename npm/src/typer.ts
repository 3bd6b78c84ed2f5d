// Implements the public `Typer` interface: validates arguments, and passes them to the scheduler or the engine.

import { raceWithSignal, throwIfAborted } from "./abort.js";
import { callEngine, type Executor } from "./engine/executor.js";
import { type ModelFile, readModelBytes } from "./engine/model-file.js";
import type { ModelDescription } from "./engine/protocol.js";
import { createDisposedError, formatEmptyPrefix, type PrefixFormatter } from "./error.js";
import type { ChunkResult, Scheduler } from "./scheduler/scheduler.js";
import type {
  Box,
  Branch,
  DiscoverOptions,
  Entity,
  Example,
  Group,
  Input,
  Span,
  TypeOptions,
  Typer,
} from "./types.js";
import {
  type ValidatedInput,
  validateBox,
  validateCorpus,
  validateExamples,
  validateInput,
  validateInputs,
  validateNames,
  validateSignal,
  validateTypeOptions,
} from "./validation.js";

/** What a typer holds until it is disposed. */
interface TyperResources {
  scheduler: Scheduler;
  modelFile: ModelFile;
  /** Loads another model with the same runtime and device option. */
  createTyper(modelFile: ModelFile): Promise<Typer>;
}

const formatTextPrefix: PrefixFormatter = (index) => `text ${index}: `;
const formatExamplePrefix: PrefixFormatter = (index) => `example ${index}: `;

export class LoadedTyper implements Typer {
  readonly taxonomy: readonly string[];
  readonly labels: readonly string[];
  readonly threshold: number;
  readonly #initialDevice: Typer["device"];
  #resources: TyperResources | undefined;

  constructor(description: ModelDescription, resources: TyperResources) {
    this.taxonomy = Object.freeze(description.taxonomy);
    this.labels = Object.freeze(description.labels);
    this.threshold = description.threshold;
    this.#initialDevice = resources.scheduler.device;
    this.#resources = resources;
  }

  get device(): Typer["device"] {
    return this.#resources?.scheduler.device ?? this.#initialDevice;
  }

  type(input: Input, options?: TypeOptions): Promise<Entity[]>;
  type(inputs: readonly Input[], options?: TypeOptions): Promise<Entity[][]>;
  async type(input: Input | readonly Input[], options?: TypeOptions): Promise<Entity[] | Entity[][]> {
    const isBatch = Array.isArray(input);
    const formatPrefix = isBatch ? formatTextPrefix : formatEmptyPrefix;
    const inputs = validateInputs(isBatch ? input : [input], formatPrefix);
    const entitiesByInput = inputs.map((): Entity[] => []);
    for await (const chunkResults of this.#typeInputs(inputs, options, formatPrefix)) {
      for (const { chunk, entities } of chunkResults) {
        const inputEntities = entitiesByInput[chunk.inputIndex] as Entity[];
        for (const [index, entity] of entities.entries()) {
          inputEntities[chunk.spanIndices?.[index] ?? inputEntities.length] = entity;
        }
      }
    }
    return isBatch ? entitiesByInput : (entitiesByInput[0] as Entity[]);
  }

  async *stream(input: Input, options?: TypeOptions): AsyncGenerator<Entity> {
    const validatedInput = validateInput(input);
    // Entities follow the order of the given spans, which can differ from the order of the chunks.
    if (validatedInput.spans) return yield* await this.type(input, options);
    for await (const chunkResults of this.#typeInputs([validatedInput], options, formatEmptyPrefix)) {
      for (const entity of chunkResults.flatMap(({ entities }) => entities)) {
        throwIfAborted(options?.signal);
        yield entity;
      }
    }
  }

  async splitSentences(input: Input): Promise<Span[]> {
    const { text, spans } = validateInput(input);
    const ranges = await callEngine(this.#getExecutor(), "split", [text], { spans, minBytes: 1 });
    // An empty text has one empty chunk.
    return ranges.filter(({ start, end }) => start < end);
  }

  async teach(examples: readonly Example[]): Promise<Typer> {
    const { texts, spans } = validateExamples(examples, formatExamplePrefix);
    const modelFile = await callEngine(this.#getExecutor(), "teach", texts, spans, formatExamplePrefix);
    return this.#getResources().createTyper(modelFile);
  }

  async save(): Promise<Uint8Array<ArrayBuffer>> {
    return new Uint8Array(await readModelBytes(this.#getResources().modelFile));
  }

  async discover(input: Input | readonly Input[], options?: DiscoverOptions): Promise<Group[]> {
    const inputs = validateCorpus(Array.isArray(input) ? input : [input], formatTextPrefix);
    const parameters = { ...validateTypeOptions(options), spans: inputs.map(({ spans }) => spans) };
    const signal = validateSignal(options?.signal);
    throwIfAborted(signal);
    const texts = inputs.map(({ text }) => text);
    return raceWithSignal(
      callEngine(this.#getExecutor(), "discover", texts, parameters, formatTextPrefix),
      signal,
    );
  }

  async box(name: string): Promise<Box> {
    const names = validateNames([name]);
    return callEngine(this.#getExecutor(), "box", names, {});
  }

  async containment(inner: Box | string, outer: Box | string): Promise<number> {
    const resolveBox = async (box: Box | string): Promise<Box> =>
      typeof box === "string" ? this.box(box) : validateBox(box);
    const boxes = await Promise.all([resolveBox(inner), resolveBox(outer)]);
    return callEngine(this.#getExecutor(), "containment", [], boxes);
  }

  async hierarchy(names: readonly string[] = this.taxonomy): Promise<Branch[]> {
    const validatedNames = validateNames(names);
    const parents = await callEngine(this.#getExecutor(), "hierarchy", validatedNames, {});
    return validatedNames.map((name, index) => ({
      name,
      parent: parents[index]?.name ?? null,
      containment: parents[index]?.containment ?? null,
    }));
  }

  dispose(): void {
    this.#resources?.scheduler.close();
    this.#resources = undefined;
  }

  #getResources(): TyperResources {
    if (!this.#resources) throw createDisposedError();
    return this.#resources;
  }

  #getExecutor(): Executor {
    return this.#getResources().scheduler.executor;
  }

  #typeInputs(
    inputs: ValidatedInput[],
    options: TypeOptions | undefined,
    formatPrefix: PrefixFormatter,
  ): AsyncGenerator<ChunkResult[]> {
    const validatedOptions = validateTypeOptions(options);
    const signal = validateSignal(options?.signal);
    return this.#getResources().scheduler.typeInputs(inputs, validatedOptions, signal, formatPrefix);
  }
}
