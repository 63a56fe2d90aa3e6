import fc from 'fast-check';
import { costOf } from '../../../activities/models/cost';
import { reply, type Message } from '../../../activities/models/model';
import { modelSpec } from '../../../config/model';
import { APIS, ask, bash, chunk, error, inTurn, rig } from './rig';

const result = (callId: string, text = 'done'): Message => ({ role: 'tool', callId, text, failed: false });
const goOn = (...more: Message[]) => ask('Hello', { tools: [bash], messages: [...ask().messages, ...more] });

describe.each(APIS)('through the %s API', (api) => {
  test('a streamed reply arrives whole, with its usage and cost', async () => {
    const usage = { input: 1000, output: 100, cacheRead: 600, cacheWrite: 200 };
    const toolCalls = [{ id: 'a', name: 'bash', arguments: { command: 'ls é😀' } }];
    const price = { input: 1, output: 10, cacheRead: 0.5, cacheWrite: 2 };
    const script = () => ({ text: 'Looking 😀', reasoning: 'Hmm, so', toolCalls, usage, model: 'served-1' });
    const { complete } = await rig(script, { api, price });
    expect(await complete()).toMatchObject({
      message: { text: 'Looking 😀', reasoning: 'Hmm, so', toolCalls },
      stop: 'end',
      spend: { calls: 1, usage, costUsd: 0.0019 },
      servedModel: 'served-1',
    });
  });

  test.each([null, { input: 0, output: 0 }])('usage of %j is unknown, and so is the cost', async (usage) => {
    const { complete } = await rig(() => ({ text: 'Hi', usage }), { api, price: { input: 1, output: 1 } });
    expect((await complete()).spend).toEqual({ calls: 1, usage: null, costUsd: null });
  });

  test.each(['length', 'refusal'] as const)('a reply that stops for %s says so', async (finish) => {
    const { complete } = await rig(() => ({ text: 'I', finish }), { api });
    expect((await complete()).stop).toBe(finish);
  });

  test('params are sent as given, and overrule the room asked for', async () => {
    const params = { temperature: 0.6, max_tokens: 77, chat_template_kwargs: { enable_thinking: false } };
    const { complete, server } = await rig(() => 'Hi', { api, params });
    await complete(ask('Hello', { maxTokens: 5000 }));
    expect(server.requests[0].body).toMatchObject(params);
  });

  test.each(['{"command": "ls', '[1]', '"ls"'])(
    'arguments %s are malformed, and history has valid JSON',
    async (text) => {
      const { complete, server } = await rig(() => ({ toolCalls: [{ name: 'bash', arguments: text }] }), { api });
      const { message } = await complete();
      expect(message.toolCalls).toMatchObject([{ arguments: {}, malformed: text }]);
      await complete(goOn(message, result(message.toolCalls[0].id)));
      expect(server.requests[1].messages[1].toolCalls[0].arguments).toEqual({});
    },
  );

  test('empty arguments are {}, and empty or repeated ids are replaced', async () => {
    const toolCalls = ['', '', 'same'].map((id) => ({ id, name: 'bash', arguments: '' }));
    const { complete } = await rig(() => ({ toolCalls }), { api });
    const first = (await complete()).message;
    const second = (await complete(goOn(first, ...first.toolCalls.map(({ id }) => result(id))))).message;
    const calls = [...first.toolCalls, ...second.toolCalls];
    expect(new Set(calls.map(({ id }) => id).filter(Boolean)).size).toBe(6);
    for (const call of calls) expect(call).toEqual({ id: call.id, name: 'bash', arguments: {} });
  });

  test('each request extends the last byte for byte, whether or not replies were stored', async () => {
    let next = {};
    const { complete, server } = await rig(() => next, { api });
    const sent = () => server.requests.at(-1)!.raw.replaceAll(',"cache_control":{"type":"ephemeral"}', '');
    const odd = fc.constantFrom('{"__proto__":1,"b":1e999,"2":-0}', '{"a":"\\ud83d"}', '{');
    const step = fc.record({
      text: fc.string({ unit: 'binary' }),
      reasoning: fc.string(),
      json: fc.oneof(fc.json(), odd),
    });
    const property = fc.asyncProperty(step, async ({ text, reasoning, json }) => {
      next = { text, reasoning, toolCalls: [{ name: 'bash', arguments: json }] };
      const fresh = await complete(goOn());
      const first = sent();
      const answer = result(fresh.message.toolCalls[0].id);
      await complete(goOn(fresh.message, answer));
      const second = sent();
      await complete(goOn(reply.parse(JSON.parse(JSON.stringify(fresh))).message, answer));
      expect(second.startsWith(first.slice(0, -']}'.length))).toBe(true);
      expect(sent()).toBe(second);
    });
    await fc.assert(property, { numRuns: 30 });
  });

  test('a reply with nothing in it is returned, and goes back as a message that servers take', async () => {
    const { complete, server } = await rig(() => ({}), { api });
    const { message } = await complete();
    expect(message).toMatchObject({ text: '', toolCalls: [] });
    await complete(goOn(message, { role: 'user', text: 'Go on.' }));
    expect(server.requests[1].messages[1].text).toBe('(empty)');
  });

  test('half a surrogate pair is never sent', async () => {
    const { complete, server } = await rig(() => 'Hi', { api });
    await complete(ask('a\ud83d \\ud83d 😀'));
    expect(server.requests[0].messages[0].text).toBe('a\ufffd \\ud83d 😀');
  });

  test('a later system message is kept, as a user message where the server refuses it', async () => {
    const refusal = error(500, 'Jinja Exception: System message must be at the beginning.');
    const { complete, server } = await rig(inTurn('Hi', refusal, 'Hi'), { api });
    for (let i = 0; i < 3; i++) await complete(goOn({ role: 'system', text: 'Hurry.' }));
    const last = server.requests.map(({ messages }) => messages.at(-1)!);
    expect(last.map(({ role }) => role)).toEqual(['system', 'system', 'user', 'user']);
    for (const { text } of last) expect(text).toContain('Hurry.');
  });

  test('attachments of users and tools are sent, after all the results of their turn', async () => {
    const { complete, server } = await rig(() => ({ toolCalls: [{ name: 'bash' }, { name: 'bash' }] }), { api });
    const { message } = await complete();
    const [a, b] = message.toolCalls.map(({ id }) => result(id));
    const image = { ...a, attachments: [{ mediaType: 'image/png', data: 'SU1H' }] };
    await complete(
      goOn(message, image, b, {
        role: 'user',
        text: 'And',
        attachments: [{ mediaType: 'application/pdf', data: 'UERG' }],
      }),
    );
    const { raw, messages } = server.requests[1];
    expect(raw).toMatch(/image\/png.{1,12}SU1H.*application\/pdf.{1,12}UERG/);
    expect(messages.slice(1, 5).map(({ role }) => role)).toEqual(['assistant', 'tool', 'tool', 'user']);
  });
});

describe('on OpenAI-compatible servers', () => {
  const stream = (...deltas: object[]) => ({ chunks: [...deltas.map((delta) => chunk(delta)), chunk({}, 'stop')] });

  test.each(['reasoning', 'reasoning_content'])('%s goes back whole, under that name', async (name) => {
    const { complete, server } = await rig(() => stream({ [name]: 'One, ' }, { [name]: 'two' }, { content: 'Hi' }));
    await complete(goOn((await complete()).message));
    expect(server.requests[1].body.messages[2]).toEqual({ role: 'assistant', content: 'Hi', [name]: 'One, two' });
  });

  test('signed reasoning and the signatures of calls go back', async () => {
    const part = (rest: object) => ({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...rest }] });
    const extra_content = { google: { thought_signature: 'g' } };
    const call = { tool_calls: [{ id: 'a', function: { name: 'bash', arguments: '{}' }, extra_content }] };
    const { complete, server } = await rig(() =>
      stream(part({ text: 'a' }), part({ text: 'b' }), part({ signature: 's' }), call),
    );
    await complete(goOn((await complete()).message, result('a')));
    expect(server.requests[1].body.messages[2]).toMatchObject({
      ...part({ text: 'ab', signature: 's' }),
      tool_calls: [{ extra_content }],
    });
  });

  const part = (index?: number, id?: string, name?: string, given?: unknown) => ({
    tool_calls: [{ index, id, function: { name, arguments: given } }],
  });
  test.each([
    ['interleaved', [part(0, 'a', 'x', '{"n"'), part(1, 'b', 'y', '{"n":2}'), part(0, '', '', ':1}')]],
    ['all at index 0', [part(0, 'a', 'x', '{"n":1}'), part(0, 'b', 'y', '{"n":2}')]],
    ['with no index or id', [part(undefined, '', 'x', '{"n":1}'), part(undefined, '', 'y', '{"n":2}')]],
    ['with the name repeated', [part(0, 'a', 'x', '{"n"'), part(0, 'a', 'x', ':1}'), part(1, 'b', 'y', '{"n":2}')]],
    ['with objects for arguments', [part(0, 'a', 'x', { n: 1 }), part(1, 'b', 'y', { n: 2 })]],
  ])('calls streamed %s are told apart', async (_, deltas) => {
    const { complete } = await rig(() => stream(...deltas));
    expect((await complete()).message.toolCalls).toMatchObject([
      { name: 'x', arguments: { n: 1 } },
      { name: 'y', arguments: { n: 2 } },
    ]);
  });

  test('a cost that the server reports is used where no price is set', async () => {
    const { complete } = await rig(() => ({ text: 'Hi', usage: { input: 9, output: 1, cost: 0.25 } }));
    expect((await complete()).spend.costUsd).toBe(0.25);
  });

  test.each([
    [
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      { max_completion_tokens: 20_000 },
    ],
    ['max_tokens is too large: 20000. This model supports at most 16384 completion tokens.', { max_tokens: 16_384 }],
    ['Range of max_tokens should be [1, 8192]', { max_tokens: 8192 }],
    ['Unrecognized request argument supplied: stream_options', { max_tokens: 20_000, stream_options: undefined }],
  ])('"%s" is heeded from then on', async (message, wanted) => {
    const { complete, server } = await rig(inTurn(error(400, message), 'Hi'));
    for (let i = 0; i < 2; i++) await complete(ask('Hello', { maxTokens: 20_000 }));
    expect(server.requests).toHaveLength(3);
    const { max_tokens, max_completion_tokens, stream_options } = server.requests[2].body;
    expect({ max_tokens, max_completion_tokens, stream_options }).toEqual({
      stream_options: { include_usage: true },
      ...wanted,
    });
  });
});

describe("on Anthropic's API", () => {
  const api = 'anthropic';

  test.each(['', '/', '/v1', '/v1/'])('a baseUrl that ends in "%s" works', async (end) => {
    const { endpoints, server } = await rig(() => 'Hi');
    const model = endpoints.model(server.spec({ api, baseUrl: server.origin + end }));
    expect((await model.complete(ask(), new AbortController().signal)).message.text).toBe('Hi');
  });

  test('signed and redacted thinking goes back in its place', async () => {
    const blocks = [
      { type: 'thinking', thinking: 'First', signature: 's1' },
      { type: 'text', text: 'Now' },
      { type: 'redacted_thinking', data: 'xyz' },
      { type: 'tool_use', id: 'a', name: 'bash', input: { command: 'ls' } },
    ];
    const starts = blocks.map((content_block, index) => ({ type: 'content_block_start', index, content_block }));
    const chunks = [...starts, { type: 'message_delta', delta: { stop_reason: 'tool_use' } }];
    const { complete, server } = await rig(() => ({ chunks }), { api });
    await complete(goOn((await complete()).message, result('a')));
    expect(server.requests[1].body.messages[1].content).toEqual(blocks);
  });

  test('the system prompt and the end of a conversation are cached, but a lone question is not', async () => {
    const { complete, server } = await rig(() => 'Hi', { api });
    await complete(goOn((await complete()).message, { role: 'user', text: 'More' }));
    const [lone, longer] = server.requests;
    expect(lone.body.system[0].cache_control).toEqual({ type: 'ephemeral' });
    expect(lone.raw.match(/cache_control/g)).toHaveLength(1);
    expect(longer.body.messages[2].content[0].cache_control).toEqual({ type: 'ephemeral' });
  });

  test('the limit on a reply exceeds the thinking budget', async () => {
    const params = { thinking: { type: 'enabled', budget_tokens: 2000 } };
    const { complete, server } = await rig(() => 'Hi', { api, params });
    await complete(ask('Hello', { maxTokens: 500 }));
    expect(server.requests[0].body.max_tokens).toBe(2500);
  });
});

test.each([
  ['anthropic', 'claude', undefined, 1.35],
  ['openai', 'gpt-5', undefined, 1.1],
  ['openai', 'gpt-4o', undefined, 1.5],
  ['openai', 'qwen', 'http://localhost:8000/v1', 2],
  ['openai', 'qwen', 'https://openrouter.ai/api/v1', 7],
])('cached tokens of %s %s at %s cost what that server charges', (api, model, baseUrl, usd) => {
  const spec = modelSpec.parse({ api, model, baseUrl, price: { input: 1, output: 1 } });
  const usage = { input: 2e6, output: 0, cacheRead: 1e6, cacheWrite: 1e6 };
  expect(costOf(spec, { usage, costUsd: 7 })).toBeCloseTo(usd);
});
