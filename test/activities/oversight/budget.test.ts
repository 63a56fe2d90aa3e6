import { budgetHold } from '../../../activities/oversight/budget';

const ledger = (calls: number, unmetered: number, input: number, costUsd: number | null = null) => ({
  format: 1 as const,
  worker: 'w',
  updatedAt: '',
  present: true,
  waiting: [],
  spent: { small: { calls, unmetered, usage: { input, output: 0, cacheRead: 0, cacheWrite: 0 }, costUsd } },
});

it("adds up every worker's spending", () => {
  expect(budgetHold({ usd: 1 }, [ledger(1, 0, 10, 0.6)], 'id')).toBeUndefined();
  expect(budgetHold({ usd: 1 }, [ledger(1, 0, 10, 0.6), ledger(1, 0, 10, 0.4)], 'id')).toContain('$1 is spent');
});

it('counts a call with no usage as an average one, not as free', () => {
  expect(budgetHold({ tokens: 200 }, [ledger(1, 0, 100)], 'id')).toBeUndefined();
  expect(budgetHold({ tokens: 200 }, [ledger(2, 1, 100)], 'id')).toContain('200 tokens is spent');
});

it('holds a campaign whose server never reports usage', () => {
  expect(budgetHold({ tokens: 1e9 }, [ledger(10, 10, 0)], 'id')).toContain('reports no token counts');
});
