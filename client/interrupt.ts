const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** A terminal and a parent such as npm may each deliver the same Ctrl-C. */
const ECHO_MS = 500;

export class Interrupted extends Error {
  override readonly name = 'Interrupted';
}

/** Resolves at the first signal to stop, so that the command can wind down. A second ends the process at once. */
export function interruption(): Promise<void> {
  return new Promise((resolve) => {
    let first: number | undefined;
    const stop = (): void => {
      first ??= Date.now();
      if (Date.now() - first > ECHO_MS) process.exit(130);
      resolve();
    };
    for (const signal of SIGNALS) process.on(signal, stop);
  });
}
