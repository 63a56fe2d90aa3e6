import type { ModelSpec } from '../../config/model';
import { hasAttachments, LIMIT_PARAMS, type Dialect, type Outgoing } from './api';
import type { Failure } from './failure';
import type { ModelRequest } from './model';

/** For Anthropic's API, which insists on a limit. */
export const DEFAULT_MAX_TOKENS = 32_000;
/** A prompt that leaves less than this for the reply has overflowed. */
export const MIN_REPLY_TOKENS = 256;

const LIMIT = /max_(completion_|new_|output_)?tokens/i;
const TEXT_ONLY =
  /not (a )?(multi-?modal|vision)|support\w* (for )?(image|vision|file)|(image|vision|multi-?modal)\w*( input)?s? (is |are )?(not|only|un) ?support|at most 0 image/i;
const COUNTS_THE_REPLY = /max_\w*tokens|output tokens|(in|for) the (completion|output)/i;

export function outgoingOf(spec: ModelSpec, request: ModelRequest, dialect: Dialect): Outgoing {
  const given = LIMIT_PARAMS.some((name) => name in spec.params);
  const wanted = request.maxTokens ?? (spec.api === 'anthropic' ? DEFAULT_MAX_TOKENS : undefined);
  const maxTokens = given || wanted === undefined ? undefined : Math.min(wanted, dialect.maxTokens ?? Infinity);
  return { spec, request, maxTokens, dialect };
}

/** Where a server refused something that skillfit chose, and not the prompt or `params`: the dialect to use instead. */
export function mendedDialect({ spec, request, maxTokens, dialect }: Outgoing, { why, said }: Failure): Dialect | null {
  if (!dialect.textOnly && TEXT_ONLY.test(said) && request.messages.some(hasAttachments))
    return { ...dialect, textOnly: true };
  if (why !== 'refused' && why !== 'broken') return null;
  const hasSystem = request.messages.some(({ role }) => role === 'system');
  if (hasSystem && !dialect.systemAsUser && /\bsystem\b|\broles?\b/i.test(said))
    return { ...dialect, systemAsUser: true };
  if (why !== 'refused') return null;
  if (!dialect.noStreamOptions && said.includes('stream_options')) return { ...dialect, noStreamOptions: true };
  if (maxTokens === undefined || !LIMIT.test(said)) return null;
  if (spec.api === 'openai' && !dialect.completionTokens && /use .?max_completion_tokens/i.test(said)) {
    return { ...dialect, completionTokens: true };
  }
  // Every wording names the most that it allows. Smaller numbers are statuses and codes.
  const named = (said.match(/\b\d{4,6}\b(?![-_])/g) ?? [])
    .map(Number)
    .filter((most) => most >= 1024 && most < maxTokens);
  return named.length > 0 ? { ...dialect, maxTokens: Math.max(...named) } : null;
}

export function withoutLimit(spec: ModelSpec): ModelSpec {
  return {
    ...spec,
    params: Object.fromEntries(Object.entries(spec.params).filter(([name]) => !LIMIT_PARAMS.includes(name))),
  };
}

/** Where only the room kept for the reply, by skillfit or by `params`, made the prompt overflow: the same with less. */
export function withLessRoom(outgoing: Outgoing, { why, said }: Failure): Outgoing | null {
  const given = LIMIT_PARAMS.map((name) => outgoing.spec.params[name]).find((limit) => typeof limit === 'number');
  const maxTokens = given ?? outgoing.maxTokens;
  if (why !== 'overflow' || maxTokens === undefined || !COUNTS_THE_REPLY.test(said)) return null;
  const spec = withoutLimit(outgoing.spec);
  // With no limit, these servers allow what is left.
  if (spec.api === 'openai') return { ...outgoing, spec, maxTokens: undefined };
  const half = Math.floor(maxTokens / 2);
  return half < MIN_REPLY_TOKENS ? null : { ...outgoing, spec, maxTokens: half };
}
