/** Returns a function that runs tasks sequentially, continuing after a task rejects. */
export function createQueue() {
  let last: Promise<unknown> = Promise.resolve();
  // `async` returns a new promise. `result` already has a handler, so its rejection would never be reported.
  return async <T>(task: () => Promise<T>) => {
    const result = last.then(task);
    last = result.catch(() => {});
    return result;
  };
}

/** Returns a function that enqueues `task`. Calls made before `task` starts are coalesced. */
export function coalesceTask(enqueueTask: ReturnType<typeof createQueue>, task: () => Promise<void>) {
  let pendingRun: Promise<void> | null = null;
  return () =>
    (pendingRun ??= enqueueTask(() => {
      pendingRun = null;
      return task();
    }));
}
