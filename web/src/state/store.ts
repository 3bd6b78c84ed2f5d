/** An immutable state, with listeners that subscribe to some of its keys. */
export class Store<State extends object> {
  #state: State;
  readonly #subscriptions: { keys: readonly (keyof State)[]; listener: (state: State) => void }[] = [];

  constructor(state: State) {
    this.#state = state;
  }

  get state(): State {
    return this.#state;
  }

  set(patch: Partial<State>): void {
    const [oldState, newState] = [this.#state, { ...this.#state, ...patch }];
    this.#state = newState;
    for (const { keys, listener } of this.#subscriptions) {
      if (keys.some((key) => oldState[key] !== newState[key])) listener(this.#state);
    }
  }

  /** Calls `listener` now, and whenever one of `keys` changes. */
  watch(keys: readonly (keyof State)[], listener: (state: State) => void): void {
    this.#subscriptions.push({ keys, listener });
    listener(this.#state);
  }
}

/**
 * Wraps `task` so that runs never overlap. All calls made during a run are coalesced into one further run.
 */
export function coalesceCalls(task: () => Promise<void>): () => void {
  let [isRunning, isPending] = [false, false];
  return async () => {
    isPending = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isPending) {
        isPending = false;
        await task();
      }
    } finally {
      isRunning = false;
    }
  };
}
