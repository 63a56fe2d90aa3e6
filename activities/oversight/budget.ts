import type { Budget } from '../../config/campaign';
import type { Ledger } from '../../config/records/campaign';

/** With this many replies and no token count among them, the server is one that gives none. */
const BLIND_CALLS = 10;

export interface Spent {
  calls: number;
  /** Calls that came with no usage, and so are in none of the figures below. */
  unmetered: number;
  inputTokens: number;
  outputTokens: number;
  cachedTokens: number;
  /** Null when a model has no price. */
  costUsd: number | null;
}

export function totalSpent(ledgers: Ledger[], only?: string): Spent {
  const total: Spent = { calls: 0, unmetered: 0, inputTokens: 0, outputTokens: 0, cachedTokens: 0, costUsd: 0 };
  for (const [model, { calls, unmetered, usage, costUsd }] of ledgers.flatMap(({ spent }) => Object.entries(spent))) {
    if (only !== undefined && model !== only) continue;
    total.calls += calls;
    total.unmetered += unmetered;
    total.inputTokens += usage.input;
    total.outputTokens += usage.output;
    total.cachedTokens += usage.cacheRead;
    total.costUsd = total.costUsd === null || costUsd === null ? null : total.costUsd + costUsd;
  }
  return total;
}

/** Why the budget allows no further call, if it does not. A call with no usage counts as that model's average call. */
export function budgetHold(budget: Budget, ledgers: Ledger[], id: string): string | undefined {
  let tokens = 0;
  let usd = 0;
  for (const model of new Set(ledgers.flatMap(({ spent }) => Object.keys(spent)))) {
    const { calls, unmetered, inputTokens, outputTokens } = totalSpent(ledgers, model);
    if (unmetered === calls && calls >= BLIND_CALLS) {
      return `The server of ${model} reports no token counts, so the budget cannot be kept. Turn them on, or run the campaign again without a budget.`;
    }
    const scale = calls / Math.max(1, calls - unmetered);
    tokens += (inputTokens + outputTokens) * scale;
    usd += ledgers.reduce((sum, { spent }) => sum + (spent[model]?.costUsd ?? 0), 0) * scale;
  }
  if (usd >= (budget.usd ?? Infinity))
    return `The budget of $${budget.usd} is spent. Raise it with \`skillfit resume ${id} --budget-usd N\`.`;
  if (tokens >= (budget.tokens ?? Infinity))
    return `The budget of ${budget.tokens} tokens is spent. Raise it with \`skillfit resume ${id} --budget-tokens N\`.`;
  return undefined;
}
