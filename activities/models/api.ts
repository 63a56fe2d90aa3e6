import type { ModelSpec } from '../../config/model';
import type { Usage } from '../../config/records/format';
import type { AssistantMessage, Message, ModelRequest } from './model';

/** Ways in which a server differs from its API's maker. Each is learnt from a refusal. */
export interface Dialect {
  /** It wants `max_completion_tokens` in place of `max_tokens`. */
  completionTokens?: boolean;
  noStreamOptions?: boolean;
  /** It takes a system message only at the start. */
  systemAsUser?: boolean;
  /** The model takes no images or PDFs. */
  textOnly?: boolean;
  /** The longest reply that may be asked for. */
  maxTokens?: number;
}

export interface Outgoing {
  spec: ModelSpec;
  request: ModelRequest;
  /** The limit to send. Undefined where `params` set one, or the server is left to choose. */
  maxTokens: number | undefined;
  dialect: Dialect;
}

/** A reply as it came. */
export interface Incoming {
  text: string;
  reasoning: string;
  calls: { id: string; name: string; json: string }[];
  echo: AssistantMessage['echo'];
  /** `context` is a reply cut short by a full context window. */
  stop: 'end' | 'length' | 'refusal' | 'context';
  usage: Usage | null;
  costUsd: number | null;
  servedModel: string | null;
}

/** For a reply that skillfit makes up in a server's place. */
export const BLANK: Incoming = {
  text: '',
  reasoning: '',
  calls: [],
  echo: undefined,
  stop: 'end',
  usage: null,
  costUsd: null,
  servedModel: null,
};

export interface Api {
  /** Headers of the API's own, the key among them. */
  headers(key: string | undefined): Record<string, string>;
  /** Sends one request through the API's SDK, and gives the reply's events. */
  open(outgoing: Outgoing, fetch: typeof globalThis.fetch): Promise<AsyncIterable<unknown>>;
  /** Throws a `Failure` unless the events make a whole reply. */
  read(events: AsyncIterable<unknown>): Promise<Incoming>;
}

export async function apiNamed(name: ModelSpec['api']): Promise<Api> {
  return name === 'openai' ? (await import('./openai')).openai : (await import('./anthropic')).anthropic;
}

/** The SDKs only build requests and split streams. Keys, retries and time limits are ours. */
export const SDK_OPTIONS = { apiKey: 'unused', maxRetries: 0, timeout: 2 ** 31 - 1, logLevel: 'off' } as const;

/** Stands in for a message with no text, which several servers refuse. */
export const EMPTY = '(empty)';

/** The names under which `params` may limit a reply's length. */
export const LIMIT_PARAMS = ['max_tokens', 'max_completion_tokens'];

export function messagesIn({ request, dialect }: Outgoing): Message[] {
  return request.messages.map((message) => {
    if (dialect.systemAsUser && message.role === 'system') return { ...message, role: 'user' };
    if (!dialect.textOnly || !hasAttachments(message)) return message;
    return { ...message, attachments: [], text: `${message.text}\n[This model cannot see images or PDFs.]`.trim() };
  });
}

export function hasAttachments(message: Message): boolean {
  return 'attachments' in message && Boolean(message.attachments?.length);
}

export function hostOf(spec: ModelSpec): string {
  return new URL(spec.baseUrl).host;
}

/** The server's address, without the `/v1` that a `baseUrl` may end in. */
export function rootOf(spec: ModelSpec): string {
  return spec.baseUrl.replace(/(\/v1)?\/*$/, '');
}
