import type { Spend, Usage } from '../../config/records/format';

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
  };
}

/** One unknown part makes the total unknown. */
export function totalSpend(parts: Spend[]): Spend {
  return parts.reduce(
    (a, b) => ({
      calls: a.calls + b.calls,
      usage: a.usage && b.usage && addUsage(a.usage, b.usage),
      costUsd: a.costUsd === null || b.costUsd === null ? null : a.costUsd + b.costUsd,
    }),
    { calls: 0, usage: NO_USAGE, costUsd: 0 },
  );
}
