import type { Spend } from '../../config/records/format';
import type { Rollout } from '../../config/records/rollout';
import { totalSpend } from '../models/spend';
import type { CampaignData } from './data';
import { groupsOf } from './groups';
import { mean } from './numbers';

export interface Spending {
  /** What the stored results took. Each rewrite counts once, however many executors it served. */
  byModel: (Spend & { model: string; role: 'executor' | 'rewriter' | 'judge' | 'diagnoser' })[];
  total: Spend;
  /** Every call that the workers made, probes and abandoned attempts too. Null where they left no ledger. */
  billed: Spend | null;
}

export function spendingOf({ rollouts, rewrites, diagnoses, ledgers }: CampaignData): Spending {
  const parts = [
    ...rollouts.map(({ cell, spend }) => ({ role: 'executor' as const, model: cell.executor, spend })),
    ...[...rewrites.values()].map(({ request, spend }) => ({
      role: 'rewriter' as const,
      model: request.place.rewriter,
      spend,
    })),
    ...rollouts.flatMap(({ judge }) => (judge ? [{ role: 'judge' as const, ...judge }] : [])),
    ...[...diagnoses.values()].map(({ diagnoser, spend }) => ({ role: 'diagnoser' as const, model: diagnoser, spend })),
  ];
  const byModel = groupsOf(parts, ({ role, model }) => [role, model]).map((own) => ({
    model: own[0].model,
    role: own[0].role,
    ...totalSpend(own.map(({ spend }) => spend)),
  }));
  const accounts = ledgers
    .flatMap(({ spent }) => Object.values(spent))
    .map(({ calls, unmetered, usage, costUsd }) =>
      unmetered > 0 ? { calls, usage: null, costUsd: null } : { calls, usage, costUsd },
    );
  return { byModel, total: totalSpend(byModel), billed: accounts.length > 0 ? totalSpend(accounts) : null };
}

/** What the executor took for one rollout, on average. */
export interface Effort extends Pick<Spend, 'usage' | 'costUsd'> {
  rollouts: number;
  steps: number;
}

/** Over scored rollouts, since an unscored one may have been cut short. Null with none. */
export function effortOf(rollouts: Rollout[]): Effort | null {
  const scored = rollouts.filter(({ score }) => score !== null);
  if (scored.length === 0) return null;
  const { usage, costUsd } = totalSpend(scored.map(({ spend }) => spend));
  const each = (total: number): number => total / scored.length;
  return {
    rollouts: scored.length,
    steps: mean(scored.map(({ steps }) => steps)),
    usage: usage && {
      input: each(usage.input),
      output: each(usage.output),
      cacheRead: each(usage.cacheRead),
      cacheWrite: each(usage.cacheWrite),
    },
    costUsd: costUsd === null ? null : each(costUsd),
  };
}
