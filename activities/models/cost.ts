import type { ModelSpec } from '../../config/model';
import { hostOf, type Incoming } from './api';

/** In USD, or null when unknown. */
export function costOf(spec: ModelSpec, { usage, costUsd }: Pick<Incoming, 'usage' | 'costUsd'>): number | null {
  const { price } = spec;
  // OpenRouter reports what it charged, which depends on the provider that it chose.
  if (!price || !usage || (costUsd !== null && hostOf(spec) === 'openrouter.ai')) return costUsd;
  const shares = cacheShares(spec);
  const uncached = Math.max(0, usage.input - usage.cacheRead - usage.cacheWrite);
  const millionths =
    uncached * price.input +
    usage.cacheRead * (price.cacheRead ?? price.input * shares.read) +
    usage.cacheWrite * (price.cacheWrite ?? price.input * shares.write) +
    usage.output * price.output;
  return millionths / 1e6;
}

/** Cache prices as shares of the input price. No discount is assumed of a server that is not the maker's. */
function cacheShares(spec: ModelSpec): { read: number; write: number } {
  const host = hostOf(spec);
  if (host === 'api.anthropic.com') return { read: 0.1, write: 1.25 };
  if (host !== 'api.openai.com') return { read: 1, write: 1 };
  return {
    read: /^(gpt-4o|o1|o3-mini)/.test(spec.model) ? 0.5 : /^(gpt-4|o\d)/.test(spec.model) ? 0.25 : 0.1,
    write: 1,
  };
}
