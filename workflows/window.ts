import { ApplicationFailure, CancellationScope, CancelledFailure } from '@temporalio/workflow';

/** The innermost cause says what happened; the layers around it only say where. */
export function reasonOf(error: unknown): string {
  const { message, cause } = error as Error;
  return cause ? reasonOf(cause) : message;
}

/**
 * Works through the items, `width` at a time. An item that fails gives up its place and the rest go on. Gives the first
 * failure's reason. When cancelled it starts nothing more, and throws once all that it started has ended.
 */
export async function inWindow<T>(
  items: T[],
  width: number,
  work: (item: T) => Promise<unknown>,
): Promise<string | undefined> {
  const scope = CancellationScope.current();
  const waiting = items.values();
  let failure: string | undefined;
  const place = async (): Promise<void> => {
    for (const item of waiting) {
      if (scope.consideredCancelled) return;
      await work(item).catch((error: unknown) => (failure ??= reasonOf(error)));
    }
  };
  await Promise.all(Array.from({ length: Math.min(width, items.length) }, place));
  if (scope.consideredCancelled) throw new CancelledFailure('Cancelled');
  return failure;
}

export function failIf(reason: string | undefined): void {
  if (reason !== undefined) throw ApplicationFailure.nonRetryable(reason);
}

/** Waits for all, and only then fails if one did. */
export async function together<T>(items: T[], work: (item: T) => Promise<unknown>): Promise<void> {
  failIf(await inWindow(items, items.length, work));
}
