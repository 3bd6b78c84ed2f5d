// Carries the evidence about names from each chunk of a text to the next. The engine computes that evidence.

import { decodeReply, type Executor, encodeRequest } from "../engine/executor.js";
import type { Entity, NameEvidence, PendingEntity, TypeParameters } from "../engine/protocol.js";

export class ChunkResolver {
  readonly #memory = new Map<string, NameEvidence>();
  #inputIndex = 0;

  /** Completes the entities of a chunk. The chunks must arrive in order, and one at a time. */
  async resolveChunk(
    executor: Executor,
    inputIndex: number,
    entities: PendingEntity[],
    parameters: TypeParameters,
  ): Promise<Entity[]> {
    if (inputIndex !== this.#inputIndex) this.#memory.clear();
    this.#inputIndex = inputIndex;
    // Only the chunk's own names are sent, so that the time stays linear in the length of the text.
    const keys = new Set(entities.flatMap(({ names }) => names.map(([key]) => key)));
    const memory = [...keys].flatMap((key): [string, NameEvidence][] => {
      const evidence = this.#memory.get(key);
      return evidence ? [[key, evidence]] : [];
    });
    const request = encodeRequest("resolve", { parameters, entities, memory });
    // The queue holds the later chunks, which would delay these entities and the submission of further jobs.
    const result = decodeReply("resolve", await executor.execute([], request, { isHighPriority: true }));
    for (const [key, evidence] of result.memory) this.#memory.set(key, evidence);
    return result.entities;
  }
}
