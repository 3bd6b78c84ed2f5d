// Runs one model's `type` calls as jobs, and routes long texts to a GPU once one is available.

import { raceWithSignal, throwIfAborted } from "../abort.js";
import {
  decodeReply,
  type Executor,
  encodeRequest,
  isDeviceFailure,
  type Reply,
} from "../engine/executor.js";
import type { Entity, TypeParameters } from "../engine/protocol.js";
import type { PrefixFormatter } from "../error.js";
import type { ValidatedInput } from "../validation.js";
import { ChunkResolver } from "./chunk-resolver.js";
import { createJobs, type Job, type Route, type TextChunk } from "./jobs.js";
import { runJobsInOrder } from "./run-jobs.js";

export type Device = "wasm" | "webgpu";

/**
 * In UTF-16 code units: half a second of CPU time. The route depends only on a text's own length, so that
 * the rest of its batch never changes its result.
 */
const MIN_GPU_TEXT_LENGTH = 20_000;
/** In UTF-16 code units. A CPU job is short enough that a keystroke queued behind it has no noticeable delay. */
const JOB_LENGTHS: Record<Device, number> = { wasm: 1500, webgpu: 30_000 };
/** In UTF-16 code units. A call of this total length takes longer than starting another thread. */
const MIN_LARGE_WORKLOAD_LENGTH = 8000;

/** The entities of a chunk, with offsets into the whole input. */
export interface ChunkResult {
  chunk: TextChunk;
  entities: Entity[];
}

export class Scheduler {
  /** Runs every request except the jobs that are routed to the lazily loaded GPU. */
  readonly executor: Executor;
  readonly #executorDevice: Device;
  #createGpuExecutor: (() => Promise<Executor>) | undefined;
  #gpuExecutor: Executor | undefined;
  #isClosed = false;

  /** `createGpuExecutor` is called at most once, after the first long text. It rejects without a hardware GPU. */
  constructor(executor: Executor, device: Device, createGpuExecutor?: () => Promise<Executor>) {
    this.executor = executor;
    this.#executorDevice = device;
    this.#createGpuExecutor = createGpuExecutor;
  }

  /** The device that would type a long text now. */
  get device(): Device {
    return this.#gpuExecutor ? "webgpu" : this.#executorDevice;
  }

  /** Yields the results of each job, in the order of the inputs. */
  async *typeInputs(
    inputs: ValidatedInput[],
    options: Omit<TypeParameters, "spans">,
    signal: AbortSignal | undefined,
    formatPrefix: PrefixFormatter,
  ): AsyncGenerator<ChunkResult[]> {
    const isLargeWorkload =
      inputs.reduce((sum, { text }) => sum + text.length, 0) >= MIN_LARGE_WORKLOAD_LENGTH;
    const resolver = new ChunkResolver();

    /** Jobs run concurrently. The function that each returns completes it, and is called in order. */
    const runJob = async ({ executor, chunks }: Job): Promise<() => Promise<ChunkResult[]>> => {
      throwIfAborted(signal);
      const texts = chunks.map(({ text }) => text);
      const parameters = { ...options, spans: chunks.map(({ spans }) => spans) };
      const pendingChunk = chunks.find(({ needsResolution }) => needsResolution);
      const request = pendingChunk ? encodeRequest("predict", parameters) : encodeRequest("type", parameters);
      const reply =
        (executor !== this.executor && (await this.#tryExecuteOnGpu(executor, texts, request))) ||
        (await this.executor.execute(texts, request, { isLargeWorkload, signal }));
      const formatChunkPrefix: PrefixFormatter = (index) =>
        formatPrefix((chunks[index] as TextChunk).inputIndex);
      return async () => {
        const entities = pendingChunk
          ? [
              await resolver.resolveChunk(
                this.executor,
                pendingChunk.inputIndex,
                decodeReply("predict", reply, formatChunkPrefix).flat(),
                parameters,
              ),
            ]
          : decodeReply("type", reply, formatChunkPrefix);
        return chunks.map((chunk, index) => ({
          chunk,
          entities: (entities[index] as Entity[]).map((entity) => mapEntityToInput(entity, chunk)),
        }));
      };
    };

    const jobs = createJobs(inputs, (text) => this.#selectRoute(text), this.executor, formatPrefix);
    const results = runJobsInOrder(jobs, this.executor.threadCount, runJob);
    for (;;) {
      const { done, value: completeJob } = await raceWithSignal(results.next(), signal);
      if (done) break;
      yield await raceWithSignal(completeJob(), signal);
    }
    if (inputs.some(({ text }) => text.length >= MIN_GPU_TEXT_LENGTH)) this.#loadGpuLazily();
  }

  close(): void {
    this.executor.close();
    this.#gpuExecutor?.close();
    this.#gpuExecutor = this.#createGpuExecutor = undefined;
    this.#isClosed = true;
  }

  #selectRoute(text: string): Route {
    return this.#gpuExecutor && text.length >= MIN_GPU_TEXT_LENGTH
      ? { executor: this.#gpuExecutor, jobLength: JOB_LENGTHS.webgpu }
      : { executor: this.executor, jobLength: JOB_LENGTHS[this.#executorDevice] };
  }

  /** Returns `undefined` if the GPU fails. This job and all later ones then fall back to the CPU. */
  async #tryExecuteOnGpu(
    gpuExecutor: Executor,
    texts: string[],
    request: string,
  ): Promise<Reply | undefined> {
    const reply = await gpuExecutor.execute(texts, request).catch(() => undefined);
    if (reply && !isDeviceFailure(reply)) return reply;
    gpuExecutor.close();
    this.#gpuExecutor = undefined;
    return undefined;
  }

  #loadGpuLazily(): void {
    this.#createGpuExecutor?.().then(
      (gpuExecutor) => {
        if (this.#isClosed) gpuExecutor.close();
        else this.#gpuExecutor = gpuExecutor;
      },
      // The caller did not request the GPU, so its absence is not an error.
      () => {},
    );
    this.#createGpuExecutor = undefined;
  }
}

/** Modifies `entity` so that its offsets refer to the whole input. */
function mapEntityToInput(entity: Entity, { text, offset }: TextChunk): Entity {
  // A lone surrogate reaches Rust as U+FFFD, so restore the original code units.
  if (entity.text.includes("\ufffd")) entity.text = text.slice(entity.start, entity.end);
  entity.start += offset;
  entity.end += offset;
  return entity;
}
