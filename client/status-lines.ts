import prettyMs from 'pretty-ms';
import type { Spent } from '../activities/oversight/budget';
import type { Count, Status } from '../activities/oversight/status';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

function duration(ms: number): string {
  return prettyMs(Math.max(1000, ms), { unitCount: 2, secondsDecimalDigits: 0 });
}

export function countText({ total, scored, unscored }: Count): string {
  return `${scored + unscored}/${total}${unscored > 0 ? ` (${unscored} unscored)` : ''}`;
}

export function spentText({ calls, unmetered, inputTokens, outputTokens, costUsd }: Spent): string {
  if (calls > 0 && unmetered === calls) return `${calls} calls, tokens unknown`;
  const tokens = `${compact.format(inputTokens)} tokens in, ${compact.format(outputTokens)} out`;
  const cost = costUsd === null || calls === 0 ? '' : `, $${costUsd.toFixed(2)}`;
  return `${tokens}${cost}${unmetered > 0 ? `, and ${unmetered} calls with no count` : ''}`;
}

export function headline(status: Status): string {
  const left = status.secondsLeft === null ? '' : `, about ${duration(status.secondsLeft * 1000)} left`;
  return `${status.id}: ${status.state}, ${countText(status)} cells, ${spentText(status.spent)}${left}`;
}

/** Why the campaign, or a part of it, is not moving. */
export function holdLines({ id, state, reason, waiting, workers }: Status): string[] {
  if (state === 'paused') return [reason ?? `Paused. Go on with \`skillfit resume ${id}\`.`];
  if (state === 'interrupted' && workers === 0)
    return [
      `No worker is on it. \`skillfit resume ${id}\` goes on; with TEMPORAL_ADDRESS set, start \`skillfit worker\`.`,
    ];
  const waits = waiting.map(
    ({ kind, count, since, reason: why }) =>
      `${kind === 'held' ? 'Held' : 'Waiting'} (${count}, for ${duration(Date.now() - Date.parse(since))}): ${why}`,
  );
  return reason === null ? waits : [reason, ...waits];
}

export function armLines({ arms }: Status): string[] {
  const width = Math.max(...Object.keys(arms).map((arm) => arm.length));
  return Object.entries(arms).map(([arm, count]) => {
    const filled = Math.min(24, Math.floor((24 * (count.scored + count.unscored)) / Math.max(1, count.total)));
    return `  ${arm.padEnd(width)}  ${'█'.repeat(filled).padEnd(24, '░')}  ${countText(count)}`;
  });
}
