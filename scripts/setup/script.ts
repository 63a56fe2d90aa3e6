import { constants } from 'node:os';

/** Something that set-up started. */
export interface Running {
  stop(): Promise<void>;
}

const interruption = new AbortController();

/** Aborts on Ctrl-C, SIGTERM or SIGHUP, with the signal's name as its reason. */
export const interrupted: AbortSignal = interruption.signal;

export function say(message: string): void {
  console.error(`setup: ${message}`);
}

/**
 * The body of a script, which returns its exit code. Whatever it passes to `own` is stopped, last first, however the
 * script ends.
 */
export function runScript(main: (own: <T extends Running>(running: T) => T) => Promise<number>): void {
  const owned: Running[] = [];
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interruption.abort(signal));
  void main((running) => (owned.unshift(running), running))
    .catch((error: Error) => {
      if (interrupted.aborted) return 128 + constants.signals[interrupted.reason as NodeJS.Signals];
      say(error.message);
      return 1;
    })
    .then(async (code) => {
      for (const running of owned) await running.stop();
      process.exitCode = code;
    });
}
