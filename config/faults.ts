/** Bad usage or input, found before anything is spent. The message says what is wrong, where, and what to do. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/**
 * Whose fault a failure is decides what happens next. None of these is ever a score.
 *
 * - `passing`: an outage, a stall, a restarted engine. Waited out, with no limit on attempts.
 * - `held`: a person has to act: a key, credit, the budget, a pause, a full disk. Waited out too.
 * - `overflow`: the prompt exceeds the model's context window. Never sent again as it is.
 * - `rejected`: this one request fails every time while the endpoint answers others. Its cell is unscored.
 * - `task`: the task will not load, build or start. It is left out, or its cell is unscored.
 */
export type FaultKind = 'passing' | 'held' | 'overflow' | 'rejected' | 'task';

export class Fault extends Error {
  override readonly name = 'Fault';

  /** The message goes into records and Temporal's history: it holds no key, prompt or skill text. */
  constructor(
    readonly kind: FaultKind,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function isFault(error: unknown, ...kinds: FaultKind[]): error is Fault {
  return error instanceof Fault && (kinds.length === 0 || kinds.includes(error.kind));
}

export function messageOf(error: unknown): string {
  return (error as Partial<Error> | null | undefined)?.message ?? String(error);
}

/** The code of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | null | undefined)?.code;
}
