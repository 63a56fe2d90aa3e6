import type { Ledger, State } from '../../config/records/campaign';
import type { LeftOut } from '../../config/records/task';
import type { CampaignRecords } from '../store/campaign';
import { armOf } from '../store/ids';
import { isPresent } from './account';
import { budgetHold, totalSpent, type Spent } from './budget';

/** A campaign that has just started has had no time to meet a worker. */
const STARTING_MS = 10_000;

export interface Count {
  total: number;
  scored: number;
  unscored: number;
}

export interface Status extends Count {
  id: string;
  /** `interrupted`: it has not ended, and no worker is on it. */
  state: State['state'] | 'paused' | 'interrupted';
  reason: string | null;
  arms: Record<string, Count>;
  waiting: Ledger['waiting'];
  workers: number;
  spent: Spent;
  /** Tasks that failed their check. The plan has those that did not load. */
  failedChecks: LeftOut[];
  startedAt: string;
  endedAt: string | null;
  secondsLeft: number | null;
}

/** Where a campaign stands, from the store alone and without reading a rollout. */
export async function readStatus(records: CampaignRecords): Promise<Status> {
  const [state, control, ledgers, leftOut, unscoredIds] = await Promise.all([
    records.state.require(),
    records.control.require(),
    records.ledgers.all(),
    records.leftOut.all(),
    records.unscored.ids(),
  ]);
  const arms = countByArm(state, new Set(await records.scored.ids()), unscoredIds);
  const sum = (key: keyof Count): number => Object.values(arms).reduce((total, count) => total + count[key], 0);
  const count = { total: sum('total'), scored: sum('scored'), unscored: sum('unscored') };
  const live = state.state === 'running';
  const present = ledgers.records.filter(isPresent);
  const hold = live && control.budget ? budgetHold(control.budget, ledgers.records, records.id) : undefined;
  const elapsed = Date.now() - Date.parse(state.startedAt);
  const ended = count.scored + count.unscored;
  const unattended = present.length === 0 && elapsed > STARTING_MS;
  const now = !live ? state.state : control.paused || hold ? 'paused' : unattended ? 'interrupted' : 'running';
  return {
    id: records.id,
    state: now,
    reason: hold ?? state.reason,
    ...count,
    arms,
    // Work that a pause or the budget held hears of `resume` only at its next try.
    waiting: mergeWaiting(present).filter(({ reason }) => now === 'paused' || !reason.includes('`skillfit resume ')),
    workers: live ? present.length : 0,
    spent: totalSpent(ledgers.records),
    failedChecks: leftOut.records.map(({ benchmark, task, reason }) => ({ benchmark, task, reason })),
    startedAt: state.startedAt,
    endedAt: state.endedAt,
    secondsLeft:
      now === 'running' && ended > state.endedBefore
        ? Math.round(((count.total - ended) * elapsed) / (ended - state.endedBefore) / 1000)
        : null,
  };
}

function countByArm({ cells }: State, scored: Set<string>, unscored: string[]): Record<string, Count> {
  const arms = new Map(Object.entries(cells).map(([arm, total]) => [arm, { total, scored: 0, unscored: 0 }]));
  const add = (id: string, key: 'scored' | 'unscored'): void => {
    const count = arms.get(armOf(id));
    if (count) count[key] += 1;
  };
  for (const id of scored) add(id, 'scored');
  for (const id of unscored) if (!scored.has(id)) add(id, 'unscored');
  return Object.fromEntries(arms);
}

function mergeWaiting(ledgers: Ledger[]): Ledger['waiting'] {
  const merged = new Map<string, Ledger['waiting'][number]>();
  for (const wait of ledgers.flatMap(({ waiting }) => waiting).sort((a, b) => b.since.localeCompare(a.since))) {
    merged.set(wait.reason, { ...wait, count: wait.count + (merged.get(wait.reason)?.count ?? 0) });
  }
  return [...merged.values()].sort((a, b) => b.count - a.count);
}
