import type { Duration } from '@temporalio/common';
import { ActivityCancellationType, proxyActivities } from '@temporalio/workflow';
import type { Activities } from '../activities';

/**
 * The activities, under a line that the Web UI shows beside them. There is no limit on attempts: an activity says
 * itself when to try again and when to give up, and only heartbeats tell a slow one from a dead one.
 */
export function step(summary: string, heartbeatTimeout: Duration = '20 seconds'): Activities {
  return proxyActivities<Activities>({
    summary: label(summary),
    startToCloseTimeout: '30 days',
    heartbeatTimeout,
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    retry: { initialInterval: '1 second', maximumInterval: '10 seconds' },
  });
}

/** The statistics of a large campaign are computed in one go, with no heartbeat meanwhile. */
export const reporting = (summary: string): Activities => step(summary, '2 minutes');

/** Summaries are Markdown of a few hundred bytes at most, and hold names that users chose. */
export function label(text: string): string {
  return [...text.replace(/[<>[\]`*\\\s]+/g, ' ')].slice(0, 90).join('');
}

export function showScore(score: number | null): string {
  return score === null ? 'unscored' : `score ${Number(score.toFixed(3))}`;
}
