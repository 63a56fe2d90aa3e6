import { ApplicationFailure, CancelledFailure, Context } from '@temporalio/activity';
import { LRUCache } from 'lru-cache';
import { Fault, InputError, isFault, messageOf } from '../config/faults';
import { DamagedRecord } from './store/records';

const HEARTBEAT_MS = 2000;
/** An error that nobody foresaw is tried this often on one worker before it is believed. */
const STRIKES = 3;

/** One attempt at an activity. */
export interface Attempt {
  /** The same for every attempt at this activity. */
  key: string;
  signal: AbortSignal;
  /** Whether an unforeseen error would now end the activity for good. */
  last: boolean;
}

/** The fault behind an error, if it is one to wait out. */
export function waitOf(error: unknown): { kind: 'passing' | 'held'; reason: string } | undefined {
  if (error instanceof DamagedRecord) return { kind: 'held', reason: error.message };
  if (!isFault(error, 'passing', 'held')) return undefined;
  return { kind: error.kind === 'held' ? 'held' : 'passing', reason: error.message };
}

/** Runs activities' attempts, and tells Temporal by the kind of a failure whether and when to try again. */
export class Attempts {
  private readonly strikes = new LRUCache<string, number>({ max: 10_000 });

  async run<T>(work: (attempt: Attempt) => Promise<T>): Promise<T> {
    const context = Context.current();
    const { workflowExecution, activityId, attempt } = context.info;
    const key = `${workflowExecution?.runId}/${activityId}`;
    const strikes = (this.strikes.get(key) ?? 0) + 1;
    // Cancellation arrives only in answer to a heartbeat, so they go out on a timer whatever the work is waiting for.
    const heartbeats = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    try {
      return await work({ key, signal: context.cancellationSignal, last: strikes >= STRIKES });
    } catch (error) {
      if (context.cancellationDetails?.cancelRequested) throw new CancelledFailure('Cancelled');
      if (error instanceof InputError) throw failure({ message: error.message, type: error.name, nonRetryable: true });
      const wait = waitOf(context.cancellationSignal.aborted ? new Fault('passing', 'Its worker stopped.') : error);
      if (wait) {
        const nextRetryDelay = context.cancellationSignal.aborted ? 1 : delayMs(attempt);
        throw failure({ message: wait.reason, type: wait.kind === 'held' ? 'Held' : 'Waiting', nextRetryDelay });
      }
      this.strikes.set(key, strikes);
      context.log.error('An activity failed', { error });
      throw failure({ message: messageOf(error).slice(0, 2000), type: 'Failed', nonRetryable: strikes >= STRIKES });
    } finally {
      clearInterval(heartbeats);
    }
  }
}

/** Soon at first, then every ten seconds or so, spread out so that the waiters do not all come back at once. */
function delayMs(attempt: number): number {
  return Math.round(Math.min(12_000, 1000 * 2 ** (attempt - 1)) * (0.6 + 0.4 * Math.random()));
}

/** The Web UI shows the message. The stack would be this file's, which says nothing. */
function failure(options: Parameters<typeof ApplicationFailure.create>[0]): ApplicationFailure {
  return Object.assign(ApplicationFailure.create(options), { stack: '' });
}
