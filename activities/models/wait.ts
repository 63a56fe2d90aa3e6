/** Waits `ms`, or until `work` settles if that is sooner. Throws the signal's reason, and never stops the work. */
export async function wait<T>(ms: number, signal: AbortSignal, work?: Promise<T>): Promise<T | undefined> {
  signal.throwIfAborted();
  let wake = (): void => {};
  const woken = new Promise<undefined>((resolve) => (wake = () => resolve(undefined)));
  const timer = setTimeout(wake, Math.max(0, Math.ceil(ms)));
  signal.addEventListener('abort', wake);
  try {
    const result = await Promise.race(work ? [work, woken] : [woken]);
    signal.throwIfAborted();
    return result;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', wake);
  }
}

/** Gives undefined, and stops the work, when it takes longer than `ms`. Throws the signal's reason. */
export async function within<T>(
  ms: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  const stop = new AbortController();
  signal.throwIfAborted();
  try {
    return await wait(ms, signal, work(stop.signal));
  } finally {
    stop.abort();
  }
}
