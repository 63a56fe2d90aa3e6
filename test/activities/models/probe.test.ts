import { InputError } from '../../../config/faults';
import type { Answer } from '../../support/endpoint';
import { APIS, error, faultOf, inTurn, rig } from './rig';

const scriptProbes = true;
const IN_TEXT = '<tool_call>\n{"name": "ping", "arguments": {"word": "hi"}}\n</tool_call>';

describe.each(APIS)('the probe, through the %s API', (api) => {
  test('sends one small request, and remembers a pass', async () => {
    const { probe, server } = await rig(() => 'Hi', { api });
    for (const tools of [true, true, false]) await probe(tools);
    expect(server.requests).toEqual([]);
    expect(server.checks).toHaveLength(1);
    expect(server.checks[0].raw.length).toBeLessThan(600);
  });

  test.each<[Answer, RegExp]>([
    [error(401, 'No'), /apiKeyEnv/],
    [error(404, 'The model `x` does not exist.'), /no such model/],
    [error(400, 'top_k is not allowed'), /top_k.*params/],
    [error(400, "This model's maximum context length is 4096 tokens"), /params/],
    [error(500, 'tools param requires --jinja flag'), /toolCalls: text/],
    [IN_TEXT, /--tool-call-parser.*toolCalls: text/],
    ['<tool_call>\n<function=ping>\n<parameter=word>hi</parameter>\n</function>\n</tool_call>', /toolCalls: text/],
  ])('refuses a server that answers %j', async (answer, remedy) => {
    const { probe } = await rig(() => answer, { api }, { scriptProbes });
    const refusal = await faultOf(probe());
    expect(refusal).toBeInstanceOf(InputError);
    expect(refusal.message).toMatch(remedy);
    expect(refusal.message).toContain('"small"');
  });

  test.each<[string, Answer[]]>([
    ['a model that only talks', ['I would call ping.']],
    ['a model that botches its call', ['<tool_call>{"name": "ping", "arguments": {word: hi}</tool_call>']],
    ['a call that the server cannot parse', [error(500, 'error parsing tool call: raw=')]],
    ['a server that is loading', [error(503, 'Loading model')]],
    ['a rate limit', [{ status: 429 }]],
    ['a long queue', [{ fault: 'stall' }]],
    ['a faulty reply or two', [{ fault: 'reset' }, error(400, 'Flake'), 'OK']],
  ])('passes %s', async (_, answers) => {
    const { probe } = await rig(inTurn(...answers), { api }, { scriptProbes, timing: { probe: 400 } });
    await expect(probe()).resolves.toBeUndefined();
  });
});

test('the probe refuses a dead endpoint and a wrong path', async () => {
  const { probe, server, endpoints } = await rig(() => 'Hi');
  const wrong = endpoints.probe(
    'small',
    server.spec({ baseUrl: server.origin }),
    { tools: false },
    new AbortController().signal,
  );
  await expect(wrong).rejects.toThrow('ends in /v1');
  await server.stop();
  await expect(probe()).rejects.toThrow(`127.0.0.1:${server.port}: the server cannot be reached`);
});

test('the probe asks for no tool of a model with text calls', async () => {
  const { probe, server } = await rig(() => IN_TEXT, { toolCalls: 'text' }, { scriptProbes });
  await probe();
  expect(server.checks[0].tools).toEqual([]);
});
