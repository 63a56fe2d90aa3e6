import { codeOf } from '../../config/faults';

/** Why one request failed. What that means for the call is decided in `call.ts`. */
export type Cause =
  | 'unreachable'
  | 'certificate'
  | 'busy'
  | 'throttled'
  | 'broken'
  | 'stalled'
  | 'no-key'
  | 'key'
  | 'forbidden'
  | 'credit'
  | 'model'
  | 'address'
  | 'tools'
  | 'overflow'
  | 'unparsed-call'
  | 'refused';

export class Failure extends Error {
  constructor(
    readonly why: Cause,
    /** A status, a system error's code or a few words of ours. Safe to show. */
    readonly sign: string,
    /** The server's own words. They may quote the prompt. */
    readonly said = '',
    readonly retryAfterMs?: number,
  ) {
    super(`${why}: ${sign}`);
  }
}

export const brokenReply = (): Failure => new Failure('broken', 'the reply broke off');

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

/** Wordings come before statuses, on which servers do not agree. The first match wins. */
const WORDINGS: [Cause, RegExp][] = [
  // These quote the model's output, which may hold any of the other wordings.
  [
    'unparsed-call',
    anyOf(
      /error parsing tool call|tool call parsing failed|XML syntax error on line/, // Ollama
      /failed to parse (input at pos|tool call)|output that does not match the expected/, // llama.cpp
      /tool_use_failed/, // Groq
    ),
  ],
  [
    'credit',
    anyOf(
      /insufficient[_ ](quota|credits?|balance|funds)|credit balance is too low|requires more credits|arrearage/,
      /billing_(error|hard_limit|not_active)|reached your specified (\w+ )?API usage limits|key limit exceeded/,
      /budget has been exceeded|account is in good standing/,
    ),
  ],
  // Larger than a whole minute's allowance, so no wait helps.
  ['refused', /request too large for .{0,200}per min/i],
  ['throttled', /rate[_ -]?limit|too many (requests|tokens, please wait)|throttl/i],
  // llama.cpp's slots share one cache: this is the load, and not this prompt's length.
  ['broken', /context size has been exceeded/i],
  [
    'overflow',
    anyOf(
      /context[_ ](length|window)[_ ]exceeded|maximum context length|exceeds? the context (window|length)/, // OpenAI, OpenRouter
      /input tokens exceed the configured limit/,
      /(prompt|input) (is )?too long|exceed context limit|request_too_large/, // Anthropic, Bedrock
      /maximum model length|context length is only|max_tokens must be at least 1, got (-|0)/, // vLLM
      /exceeds? (the )?available context size|exceed_context_size/, // llama.cpp
      /longer than the (model's )?context length|tokens\) exceeds the maximum allowed length/, // SGLang
      /range of input length should be/, // DashScope
      /input token count.{0,40}exceeds|maximum prompt length|exceeded model token limit/, // Gemini, xAI, Moonshot
      /reduce the length of the messages|greater than the context length|context window exceeds limit/,
      /`inputs` (tokens \+ `max_new_tokens` must be|must have less than)/, // TGI
    ),
  ],
  [
    'tools',
    /enable-auto-tool-choice|--tool-call-parser|requires --jinja|does not support tools|endpoints found that support tool/i,
  ],
  ['key', /(invalid|incorrect)[_ ](x-)?api[_ -]?key|api key not valid|authentication_error/i],
  [
    'model',
    anyOf(
      /model_not_found|not a valid model|(unknown|invalid) model|model not exist|no endpoints found/,
      /model\b.{0,200}(not found|does not exist)|not_found_error.{0,40}model:/,
    ),
  ],
  ['busy', /overloaded|loading model|server busy/i],
];

function byStatus(status: number): Cause {
  const known: Record<number, Cause> = { 401: 'key', 402: 'credit', 403: 'forbidden', 429: 'throttled' };
  if ([404, 405, 407, 410].includes(status) || (status >= 300 && status < 400)) return 'address';
  if ([409, 425, 498, 503, 529].includes(status)) return 'busy';
  return known[status] ?? (status >= 400 && status < 499 && status !== 408 ? 'refused' : 'broken');
}

/** An error that a server sent, with a status or inside a reply. */
export function reported(status: number | undefined, body: unknown, retryAfterMs?: number): Failure {
  const said = typeof body === 'string' ? body : JSON.stringify(body);
  const inner = Number(/"code": ?"?([45]\d\d)\b/.exec(said)?.[1]);
  const code = status ?? (inner || 200);
  // Validation errors end by quoting the request, whose words must decide nothing.
  const own = withoutRequest(said).slice(0, 2000);
  const worded = WORDINGS.find(([, wording]) => wording.test(own))?.[0];
  // A score rests on `overflow`, and a limit on tokens a minute can be worded like one.
  const why = worded === undefined || (worded === 'overflow' && code === 429) ? byStatus(code) : worded;
  return new Failure(why, code === 200 ? 'an error in place of a reply' : `HTTP ${code}`, own, retryAfterMs);
}

function withoutRequest(said: string): string {
  return said.split(/['"]input\\?['"]: |"input":|input_value=/, 1)[0] ?? '';
}

/** An error of the connection. */
export function disconnected(error: unknown): Failure {
  const code = codeOf(error) ?? '';
  if (/CERT|SSL|TLS|SIGNATURE|EPROTO/.test(code)) return new Failure('certificate', code);
  if (/^E(CONNREFUSED|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH)$/.test(code)) return new Failure('unreachable', code);
  if (code === 'UND_ERR_CONNECT_TIMEOUT') return new Failure('unreachable', 'ETIMEDOUT');
  if (error instanceof Object && 'message' in error && /^Proxy response/.test(String(error.message))) {
    return new Failure('unreachable', 'the proxy refused');
  }
  return brokenReply();
}
