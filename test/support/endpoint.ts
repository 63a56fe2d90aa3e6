/* eslint-disable @typescript-eslint/no-explicit-any -- bodies are whatever a client sent */
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readAll } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { modelSpec, type ModelSpec, type WrittenModel } from '../../config/model';
import { event, readConversation, streamed, whole } from './endpoint-wire';
import type { Api, Conversation, FullReply, ScriptedReply } from './endpoint-wire';

export type { Api, ScriptedReply, SeenMessage } from './endpoint-wire';

export interface SeenRequest extends Conversation {
  api: Api;
  model: string;
  headers: IncomingHttpHeaders;
  body: any;
  raw: string;
  /** When all of it had come, by `performance.now()`. */
  arrivedAt: number;
  /** Set on skillfit's own tiny requests: the `probe` at the start, and the `canary` that asks if a server is up. */
  check: 'probe' | 'canary' | undefined;
}

export type ScriptedFault = { delayMs?: number } & (
  | { status: number; body?: unknown; headers?: Record<string, string> }
  | {
      /**
       * `reset` drops the connection and `stall` never answers. The others begin a reply, and then: `cut` drops the
       * connection, `unfinished` ends with no finish reason, `stall-stream` goes silent, `stream-error` sends an error
       * event. `error-200` is a JSON error with status 200, and `no-choices` a stream with no content.
       */
      fault: (typeof FAULTS)[number] | 'stall' | 'stall-stream';
    }
  /** The stream itself: a string is written as it is, an object as one event, and a number is a pause in ms. */
  | { chunks: (string | object | number)[] }
);

/** The faults that show at once, for tests that draw one at random. */
export const FAULTS = ['reset', 'cut', 'unfinished', 'stream-error', 'error-200', 'no-choices'] as const;

/** A string is a reply with that text. */
export type Answer = string | ScriptedReply | ScriptedFault;
export type Script = (request: SeenRequest) => Answer | Promise<Answer>;

export interface EndpointOptions {
  /** Hands probes to the script, and does not answer them itself. */
  scriptProbes?: boolean;
  /** False leaves `requests` and `checks` empty, so that a long benchmark does not grow. */
  keepRequests?: boolean;
  /** JSON to serve by path, such as `/v1/models`. */
  routes?: Record<string, unknown>;
  port?: number;
}

export interface Endpoint extends AsyncDisposable {
  /** Ends in `/v1`. A `baseUrl` for either API. */
  url: string;
  /** Without `/v1`, as Anthropic's clients take it. */
  origin: string;
  port: number;
  /** A parsed model on this endpoint, named `scripted` unless told. */
  spec(written?: Partial<WrittenModel>): ModelSpec;
  /** Every request but skillfit's checks, in order of arrival. */
  requests: SeenRequest[];
  checks: SeenRequest[];
  inFlight: number;
  mostInFlight: number;
  /** Drops every connection and refuses new ones. */
  stop(): Promise<void>;
  /** Listens again, on the same port. */
  start(): Promise<void>;
}

/**
 * A model server on loopback that speaks both APIs and answers as the script says.
 *
 * After failures skillfit sends canaries, to tell an outage from one bad request. The script sees them, so that a
 * scripted outage is one: a script that fails every request gives `passing` or `held`, and one that fails only
 * `!request.check` gives `rejected`.
 */
export async function startEndpoint(script: Script, options: EndpointOptions = {}): Promise<Endpoint> {
  let calls = 0;

  async function answer(request: SeenRequest): Promise<Answer> {
    if (request.check === 'probe' && !options.scriptProbes) {
      return request.tools[0] ? { toolCalls: [{ name: request.tools[0].name }] } : 'OK';
    }
    try {
      return await script(request);
    } catch (error) {
      if (request.check) return 'OK';
      return { status: 500, body: { error: { message: `The script threw: ${String(error)}` } } };
    }
  }

  function complete(request: SeenRequest, reply: ScriptedReply): FullReply {
    const { text = '', reasoning = '', finish = 'end', model = request.model } = reply;
    const toolCalls = (reply.toolCalls ?? []).map(({ id = `call_${++calls}`, name, arguments: given = {} }) => ({
      id,
      name,
      json: typeof given === 'string' ? given : JSON.stringify(given),
    }));
    const written = text.length + reasoning.length + toolCalls.reduce((sum, call) => sum + call.json.length, 0);
    const { usage = { input: Math.ceil(request.raw.length / 4), output: Math.ceil(written / 4) } } = reply;
    return { text, reasoning, finish, model, toolCalls, usage };
  }

  async function respond(request: SeenRequest, response: ServerResponse): Promise<void> {
    const given = await answer(request);
    const planned = typeof given === 'string' ? { text: given } : given;
    if (planned.delayMs) await sleep(planned.delayMs, undefined, { ref: false });
    const { api } = request;
    const open = () => response.writeHead(200, { 'content-type': 'text/event-stream' });

    if ('status' in planned) {
      const { status, body = { error: { message: `Scripted status ${status}` } }, headers } = planned;
      return json(response, status, body, headers);
    }
    if ('chunks' in planned) {
      open();
      for (const chunk of planned.chunks) {
        if (typeof chunk === 'number') await sleep(chunk, undefined, { ref: false });
        else response.write(typeof chunk === 'string' ? chunk : event(api, chunk));
      }
      return void response.end();
    }
    if ('fault' in planned) {
      const begun = streamed(api, complete(request, { text: 'A partial reply' })).content.join('');
      const error = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
      return void {
        reset: () => response.socket?.resetAndDestroy(),
        stall: () => undefined,
        cut: () => open().write(begun, () => response.destroy()),
        unfinished: () => open().end(begun),
        'stall-stream': () => open().write(begun),
        'stream-error': () => open().end(begun + event(api, error)),
        'error-200': () => json(response, 200, error),
        'no-choices': () => open().end(api === 'openai' ? `${event(api, { choices: [] })}data: [DONE]\n\n` : ''),
      }[planned.fault]();
    }
    const reply = complete(request, planned);
    if (!request.body.stream) return json(response, 200, whole(api, reply));
    const { content, ending } = streamed(api, reply);
    open().end([...content, ...ending].join(''));
  }

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname } = new URL(incoming.url ?? '', 'http://endpoint');
    const raw = await readAll(incoming);
    const arrivedAt = performance.now();
    const api = ({ '/v1/chat/completions': 'openai', '/v1/messages': 'anthropic' } as const)[pathname];
    if (!api) {
      const route = options.routes?.[pathname];
      return route ? json(response, 200, route) : json(response, 404, '404 page not found');
    }
    const body = JSON.parse(raw);
    const { headers } = incoming;
    const check = headers['x-skillfit-check'] as SeenRequest['check'];
    const request = { api, model: body.model, ...readConversation(api, body), headers, body, raw, arrivedAt, check };
    if (options.keepRequests !== false) (check ? endpoint.checks : endpoint.requests).push(request);
    endpoint.mostInFlight = Math.max(endpoint.mostInFlight, ++endpoint.inFlight);
    response.once('close', () => endpoint.inFlight--);
    await respond(request, response);
  }

  const server = createServer({ keepAliveTimeout: 60_000, noDelay: true }, (incoming, response) => {
    serve(incoming, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else json(response, 400, { error: { message: String(error) } });
    });
  });
  const listen = async (port: number) => void (await once(server.listen(port, '127.0.0.1'), 'listening'));
  await listen(options.port ?? 0);
  const { port } = server.address() as AddressInfo;
  const origin = `http://127.0.0.1:${port}`;

  const endpoint: Endpoint = {
    url: `${origin}/v1`,
    origin,
    port,
    spec: (written) => modelSpec.parse({ model: 'scripted', baseUrl: endpoint.url, ...written }),
    requests: [],
    checks: [],
    inFlight: 0,
    mostInFlight: 0,
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
    start: () => listen(port),
    [Symbol.asyncDispose]: () => endpoint.stop(),
  };
  return endpoint;
}

function json(response: ServerResponse, status: number, body: unknown, headers?: Record<string, string>): void {
  const plain = typeof body === 'string';
  response.writeHead(status, { 'content-type': plain ? 'text/plain' : 'application/json', ...headers });
  response.end(plain ? body : JSON.stringify(body));
}
