// Distributes requests among executors. The pool grows during a large workload, and shrinks when idle.

import { createAbortedError } from "../abort.js";
import { type Executor, isDeviceFailure, type QueueOptions, type Reply } from "../engine/executor.js";
import { createDisposedError } from "../error.js";

/** After this long without a request, all idle executors but one are closed. */
const IDLE_TIMEOUT_MS = 20_000;

interface Task {
  texts: string[];
  request: string;
  signal: AbortSignal | undefined;
  resolve(reply: Reply): void;
  reject(error: unknown): void;
}

export class ExecutorPool implements Executor {
  readonly threadCount: number;
  readonly #createExecutor: () => Promise<Executor>;
  readonly #idleExecutors: Executor[];
  readonly #runningTasks = new Map<Executor, Task>();
  readonly #queuedTasks: Task[] = [];
  #startingCount = 0;
  #maxSize: number;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;
  #isClosed = false;

  constructor(firstExecutor: Executor, createExecutor: () => Promise<Executor>, maxSize: number) {
    this.#idleExecutors = [firstExecutor];
    this.#createExecutor = createExecutor;
    this.threadCount = this.#maxSize = maxSize;
  }

  execute(texts: string[], request: string, options: QueueOptions = {}): Promise<Reply> {
    const { isLargeWorkload, isHighPriority, signal } = options;
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw createDisposedError();
      const task = { texts, request, signal, resolve, reject };
      if (isHighPriority) this.#queuedTasks.unshift(task);
      else this.#queuedTasks.push(task);
      this.#dispatchTasks();
      const hasBacklog = this.#queuedTasks.length > this.#startingCount;
      if (isLargeWorkload && hasBacklog && this.#size < this.#maxSize) this.#addExecutor();
    });
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#idleTimer);
    for (const task of [...this.#queuedTasks.splice(0), ...this.#runningTasks.values()]) {
      task.reject(createDisposedError());
    }
    for (const executor of [...this.#idleExecutors.splice(0), ...this.#runningTasks.keys()]) executor.close();
    this.#runningTasks.clear();
  }

  get #size(): number {
    return this.#idleExecutors.length + this.#runningTasks.size + this.#startingCount;
  }

  #dispatchTasks(): void {
    clearTimeout(this.#idleTimer);
    while (this.#idleExecutors.length > 0 && this.#queuedTasks.length > 0) {
      const task = this.#queuedTasks.shift() as Task;
      if (task.signal?.aborted) task.reject(createAbortedError(task.signal));
      else this.#runTask(this.#idleExecutors.pop() as Executor, task);
    }
    if (this.#queuedTasks.length > 0 && this.#size === 0) this.#addExecutor();
    if (this.#idleExecutors.length > 1) {
      this.#idleTimer = setTimeout(() => this.#closeExcessExecutors(), IDLE_TIMEOUT_MS);
    }
  }

  async #runTask(executor: Executor, task: Task): Promise<void> {
    this.#runningTasks.set(executor, task);
    const reply = await executor.execute(task.texts, task.request);
    this.#runningTasks.delete(executor);
    if (isDeviceFailure(reply)) executor.close();
    else this.#idleExecutors.push(executor);
    task.resolve(reply);
    this.#dispatchTasks();
  }

  async #addExecutor(): Promise<void> {
    this.#startingCount++;
    try {
      const executor = await this.#createExecutor().finally(() => this.#startingCount--);
      if (this.#isClosed) executor.close();
      else this.#idleExecutors.push(executor);
      this.#dispatchTasks();
    } catch (error) {
      this.#maxSize = this.#size;
      if (this.#size === 0) for (const task of this.#queuedTasks.splice(0)) task.reject(error);
    }
  }

  #closeExcessExecutors(): void {
    for (const executor of this.#idleExecutors.splice(0, this.#idleExecutors.length - 1)) executor.close();
  }
}
