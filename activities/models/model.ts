import { z } from 'zod';
import type { ModelSpec } from '../../config/model';
import { spend, time } from '../../config/records/format';

export const toolCall = z.object({
  /** Never empty, and unique within a conversation. */
  id: z.string(),
  name: z.string(),
  /** `{}` where the model gave none, or gave text that is not a JSON object. */
  arguments: z.record(z.string(), z.unknown()),
  /** That text. Such a call is not run. */
  malformed: z.string().optional(),
});
export type ToolCall = z.infer<typeof toolCall>;

const assistantMessage = z.object({
  role: z.literal('assistant'),
  text: z.string(),
  toolCalls: z.array(toolCall),
  /** The model's thinking, for people to read. */
  reasoning: z.string(),
  /** What the API wants back with this message, such as signed thinking blocks. Only the `Model` reads it. */
  echo: z.json().optional(),
});
export type AssistantMessage = z.infer<typeof assistantMessage>;

/** An image or a PDF, in base64. Only outside agents send them. */
export interface Attachment {
  mediaType: string;
  data: string;
}

export type Message =
  | { role: 'system'; text: string }
  | { role: 'user'; text: string; attachments?: Attachment[] }
  | AssistantMessage
  | { role: 'tool'; callId: string; text: string; failed: boolean; attachments?: Attachment[] };

export interface Tool {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  messages: Message[];
  tools?: Tool[];
  /** The room that the reply needs. The model's `params` overrule it. */
  maxTokens?: number;
}

/** A whole reply, as journals store it. */
export const reply = z.object({
  message: assistantMessage,
  stop: z.enum(['end', 'length', 'refusal']),
  spend,
  servedModel: z.string().nullable(),
  at: time,
});
export type Reply = z.infer<typeof reply>;

export interface Model {
  readonly spec: ModelSpec;
  /**
   * Gives a whole reply or throws a `Fault`: `passing` once a few quick tries have failed, `held`, `overflow` or
   * `rejected`. An aborted call throws the signal's reason.
   */
  complete(request: ModelRequest, signal: AbortSignal): Promise<Reply>;
  /** Throws as `complete` would while the endpoint is known to be down, so that no container is started for nothing. */
  ready(signal: AbortSignal): Promise<void>;
}

/** A campaign's say in each call. */
export interface Oversight {
  /** Called last thing before each request. Gives the model's current settings, or throws a `held` fault. */
  admit(): Promise<ModelSpec>;
  charge(reply: Reply): void;
}

/** A worker's connections to model servers. It holds what calls share: the limit on requests in flight, and outages. */
export interface Endpoints {
  model(spec: ModelSpec, oversight?: Oversight): Model;
  /**
   * Throws an `InputError`, within seconds, for what can be known at the start: a missing or refused key, a dead
   * endpoint, an unknown model and, with `tools`, a server that cannot parse tool calls. A pass is remembered for a minute.
   */
  probe(name: string, spec: ModelSpec, needs: { tools: boolean }, signal: AbortSignal): Promise<void>;
  /** The model's `contextWindow`, or else what its server says, if it does. */
  contextWindow(spec: ModelSpec): Promise<number | undefined>;
  close(): Promise<void>;
}
