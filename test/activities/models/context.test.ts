import type { Message } from '../../../activities/models/model';
import type { SeenRequest } from '../../support/endpoint';
import { APIS, ask, error, faultOf, never, rig, succeeds, until } from './rig';

describe.each(APIS)('through the %s API', (api) => {
  test.each([
    error(400, "This model's maximum context length is 8192 tokens. However, your messages resulted in 8545 tokens."),
    error(400, 'Your input exceeds the context window of this model.'),
    error(400, 'prompt is too long: 213462 tokens > 200000 maximum'),
    error(413, 'Request exceeds the maximum size', { type: 'request_too_large' }),
    {
      status: 400,
      body: {
        object: 'error',
        message: 'The decoder prompt (length 5951) is longer than the maximum model length of 4096.',
      },
    },
    error(400, 'request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it'),
    error(500, 'the request exceeds the available context size. try increasing the context size'),
    error(400, "The input (9000 tokens) is longer than the model's context length (8192 tokens)."),
    error(400, 'Input length (9000 tokens) exceeds the maximum allowed length (8186 tokens).'),
    error(400, '<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, 204800]'),
    error(400, 'Provider returned error', { metadata: { raw: '{"message":"prompt is too long"}' } }),
    error(200, "This endpoint's maximum context length is 163840 tokens.", { code: 400 }),
    { chunks: [{ type: 'error', error: { message: 'the input length exceeds the context length' } }] },
  ])('%j is an overflow, and is not sent again', async (fault) => {
    const { complete, server } = await rig(() => fault, { api });
    expect((await faultOf(complete())).kind).toBe('overflow');
    expect([...server.requests, ...server.checks]).toHaveLength(1);
  });

  test('a prompt that fits, but for the room kept for its reply, is answered unless the reply is cut', async () => {
    const tooMuch = error(400, "'max_tokens' is too large. This model's maximum context length is 4096 tokens");
    const script = ({ body, raw }: SeenRequest) =>
      body.max_tokens > 1000 ? tooMuch : ({ text: 'Hi', finish: raw.includes('essay') ? 'length' : 'end' } as const);
    const { complete } = await rig(script, { api });
    expect((await complete(ask('Hello', { maxTokens: 4000 }))).message.text).toBe('Hi');
    expect((await faultOf(complete(ask('An essay', { maxTokens: 4000 })))).kind).toBe('overflow');
  });

  test('a prompt that fits, but for a max_tokens in params, is answered', async () => {
    const tooMuch = error(
      400,
      "This model's maximum context length is 4096 tokens: 900 in the messages, 4000 in the completion",
    );
    const { complete } = await rig(({ body }) => (body.max_tokens > 1000 ? tooMuch : 'Hi'), {
      api,
      params: { max_tokens: 4000 },
    });
    expect((await complete()).message.text).toBe('Hi');
  });

  test.each([
    error(404, 'No endpoints found that support image input'),
    error(400, 'small is not a multimodal model'),
    error(500, 'image input is not supported - hint: if this is unexpected, you may need to provide the mmproj'),
  ])('a model that answers an image with %j is told that it cannot see it', async (fault) => {
    const { complete } = await rig(({ raw, messages }) => (raw.includes('UE5H') ? fault : messages[0].text), { api });
    const messages: Message[] = [
      { role: 'user', text: 'Look.', attachments: [{ mediaType: 'image/png', data: 'UE5H' }] },
    ];
    expect((await complete({ system: '', messages })).message.text).toContain('cannot see images');
  });

  test('a reply cut by a full window is an overflow, and is paid for', async () => {
    const routes = { '/props': { default_generation_settings: { n_ctx: 4096 } } };
    const script = () => ({ text: 'I', finish: 'length', usage: { input: 4000, output: 96 } }) as const;
    const { endpoints, spec } = await rig(script, { api }, { routes });
    const charge = jest.fn();
    const call = endpoints.model(spec, { admit: async () => spec, charge }).complete(ask(), never);
    expect((await faultOf(call)).kind).toBe('overflow');
    expect(charge).toHaveBeenCalledTimes(1);
  });
});

test.each([
  [
    {
      '/v1/models': {
        data: [
          { id: 'other', max_model_len: 1 },
          { id: 'scripted', max_model_len: 4096 },
        ],
      },
    },
    4096,
  ],
  [{ '/api/ps': { models: [{ name: 'scripted:latest', context_length: 2048 }] } }, 2048],
  [{ '/v1/models': { data: [{ id: 'scripted' }] } }, undefined],
])('a server that tells %j has a window of %s', async (routes, window) => {
  const { endpoints, spec } = await rig(() => 'Hi', {}, { routes });
  expect(await endpoints.contextWindow(spec)).toBe(window);
});

describe('silent truncation', () => {
  const words = (count: number) => 'abc '.repeat(count);
  const size = (texts: string[]) => texts.reduce((sum, text) => sum + 4 + Math.ceil(text.length / 4), 0);
  const whole = ({ system, messages }: SeenRequest) => size([system, ...messages.map(({ text }) => text)]);
  const counting = (count: (request: SeenRequest) => number, written = {}, routes = {}) =>
    rig((request) => ({ text: 'Hi', usage: { input: count(request), output: 1 } }), written, {
      scriptProbes: true,
      routes,
    });

  async function converse(complete: Awaited<ReturnType<typeof rig>>['complete'], steps: number) {
    const messages: Message[] = [{ role: 'user', text: words(1600) }];
    for (let i = 0; i < steps; i++) {
      messages.push((await complete(ask('', { messages }))).message, { role: 'user', text: words(300) });
    }
  }

  test.each([
    ['to the window', 4096, 4300],
    ['to half the window', 2050, 4300],
    ['to an odd size', 3000, 9000],
  ])('a prompt cut %s is held, naming the setting, until the window is raised', async (_, cutTo, length) => {
    let window = 4096;
    const { complete } = await counting((request) => (whole(request) > window ? cutTo : whole(request)));
    const fault = await faultOf(complete(ask(words(length))));
    expect(fault).toMatchObject({ kind: 'held', message: expect.stringContaining('OLLAMA_CONTEXT_LENGTH') });
    window = 32_768;
    await until(() => succeeds(complete(ask(words(length)))));
  });

  test('the dropping of old messages is seen at the step where it starts', async () => {
    const { complete, server } = await counting(({ system, messages }) => {
      const texts = messages.map(({ text }) => text);
      while (size([system, ...texts]) > 3500) texts.shift();
      return size([system, ...texts]);
    });
    expect((await faultOf(converse(complete, 20))).kind).toBe('held');
    expect(server.requests.filter((request) => whole(request) > 3500)).toHaveLength(1);
  });

  test.each([
    [4096, 'overflow'],
    [8192, 'held'],
  ])('with a declared window of %d, a cut to 4096 is %s', async (contextWindow, kind) => {
    const routes = { '/api/ps': { models: [{ name: 'scripted', context_length: 4096 }] } };
    const { complete } = await counting((request) => Math.min(4096, whole(request)), { contextWindow }, routes);
    expect((await faultOf(complete(ask(words(9000))))).kind).toBe(kind);
  });

  test.each<[string, (request: SeenRequest) => number, number]>([
    ['plainly', whole, 0],
    ['with a very good tokenizer', (request) => Math.ceil(whole(request) * 0.52), 1],
    ['only what was not cached', (request) => (request.check || request.messages.length < 2 ? whole(request) : 310), 9],
    ['the same for everything', () => 1000, 18],
  ])('a server that counts %s raises no alarm, at little cost', async (_, count, mostChecks) => {
    const { complete, server } = await counting(count);
    await converse(complete, 30);
    expect(server.checks.length).toBeLessThanOrEqual(mostChecks);
  });
});
