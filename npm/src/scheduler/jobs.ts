// Splits a call into jobs, so that it can be parallelized, streamed and aborted.
// The chunks of a text have the same mentions as the whole.

import { decodeReply, type Executor, encodeRequest } from "../engine/executor.js";
import type { PrefixFormatter } from "../error.js";
import type { ValidatedInput } from "../validation.js";

/** A range of one of a call's inputs. Its `spans` are relative to the chunk. */
export interface TextChunk extends ValidatedInput {
  inputIndex: number;
  /** The start of the chunk in its input, in UTF-16 code units. */
  offset: number;
  /** The index of each of the chunk's spans among the input's spans. */
  spanIndices?: number[];
  /** Whether its entities depend on the chunks before it. Such a chunk is alone in its job. */
  needsResolution?: boolean;
}

/** The chunks of one request to an executor. */
export interface Job {
  executor: Executor;
  chunks: TextChunk[];
}

/** Where a text runs. */
export interface Route {
  executor: Executor;
  /** The target length of a job, in UTF-16 code units. */
  jobLength: number;
}

/** Yields jobs that cover `inputs` in order. Long texts are split on `splitter`. */
export async function* createJobs(
  inputs: ValidatedInput[],
  selectRoute: (text: string) => Route,
  splitter: Executor,
  formatPrefix: PrefixFormatter,
): AsyncGenerator<Job> {
  // A call without inputs still has one job, so that the engine validates its options.
  let job: Job = { executor: splitter, chunks: [] };
  let length = 0;
  for (const [inputIndex, input] of inputs.entries()) {
    const { executor, jobLength } = selectRoute(input.text);
    const chunks =
      input.text.length > 2 * jobLength
        ? await splitIntoChunks(splitter, input, inputIndex, jobLength, formatPrefix)
        : [{ ...input, inputIndex, offset: 0 }];
    for (const chunk of chunks) {
      const needsNewJob =
        chunk.needsResolution || job.chunks[0]?.needsResolution || executor !== job.executor;
      if (job.chunks.length > 0 && (length >= jobLength || needsNewJob)) {
        yield job;
        job = { executor, chunks: [] };
        length = 0;
      }
      job.executor = executor;
      job.chunks.push(chunk);
      length += chunk.text.length + 1;
    }
  }
  yield job;
}

/** If the input has spans, chunks that contain none are omitted. */
async function splitIntoChunks(
  splitter: Executor,
  { text, spans }: ValidatedInput,
  inputIndex: number,
  minBytes: number,
  formatPrefix: PrefixFormatter,
): Promise<TextChunk[]> {
  const reply = await splitter.execute([text], encodeRequest("split", { spans, minBytes }));
  if ("error" in reply) reply.error.inputIndex = inputIndex;
  const ranges = decodeReply("split", reply, formatPrefix);
  // In descending order of start, so that each chunk removes its spans from the end.
  const remainingSpans = [...(spans ?? []).entries()].sort(([, left], [, right]) => right.start - left.start);
  const chunks = ranges.map(({ start, end }): TextChunk => {
    const chunkSpans = remainingSpans.splice(
      remainingSpans.findLastIndex(([, span]) => span.start >= end) + 1,
    );
    return {
      text: text.slice(start, end),
      spans: spans && chunkSpans.map(([, span]) => ({ start: span.start - start, end: span.end - start })),
      inputIndex,
      offset: start,
      spanIndices: spans ? chunkSpans.map(([spanIndex]) => spanIndex) : undefined,
      needsResolution: !spans && ranges.length > 1,
    };
  });
  return chunks.filter(({ spans }) => spans?.length !== 0);
}
