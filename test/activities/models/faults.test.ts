import fc from 'fast-check';
import { Fault } from '../../../config/faults';
import { FAULTS, type Answer } from '../../support/endpoint';
import { APIS, ask, bash, chunk, error, faultOf, inTurn, never, rig, succeeds, until } from './rig';

const PASSING: Answer[] = [
  ...FAULTS.map((fault) => ({ fault })),
  ...[408, 429, 500, 502, 503, 504, 529].map((status) => ({ status })),
  { status: 200, body: { choices: [] } },
  { status: 200, body: '<html>Sign in</html>', headers: { 'content-type': 'text/html' } },
  { chunks: ['event: message_start\ndata: {"broken\n\n'] },
  { chunks: [chunk({ content: 'Half' }, 'abort')] },
  error(500, 'Context size has been exceeded.'),
  error(429, 'Too many tokens, please wait before trying again.'),
];

describe.each(APIS)('through the %s API', (api) => {
  test.each(PASSING)('%j is tried again, and nothing of it is kept', async (fault) => {
    const { complete, server } = await rig(inTurn(fault, 'Whole'), { api });
    expect((await complete()).message.text).toBe('Whole');
    expect(server.requests).toHaveLength(2);
  });

  test.each(PASSING)('%j for every request stays passing, in the same words', async (fault) => {
    const { complete, server } = await rig(() => fault, { api }, { timing: { trialEvery: 0 } });
    const first = await faultOf(complete());
    expect(first).toMatchObject({ kind: 'passing', message: expect.stringContaining(`scripted at 127.0.0.1:`) });
    for (let i = 0; i < 3; i++)
      expect(await faultOf(complete())).toMatchObject({ kind: 'passing', message: first.message });
    expect(server.requests).toHaveLength(5);
  });

  test.each([
    [error(401, 'No auth credentials found'), 'apiKeyEnv'],
    [error(400, 'API key not valid. Please pass a valid API key.'), 'apiKeyEnv'],
    [error(403, 'Country, region, or territory not supported'), 'territory'],
    [error(402, 'This request requires more credits, or fewer max_tokens.'), 'Add credit'],
    [error(429, 'You exceeded your current quota', { code: 'insufficient_quota' }), 'Add credit'],
    [error(400, 'Your credit balance is too low to access the Anthropic API.'), 'Add credit'],
    [error(400, 'Access denied, please make sure your account is in good standing.'), 'Add credit'],
    [error(404, 'The model `qwen` does not exist.'), 'no such model ('],
    [error(404, "model 'qwen' not found"), 'no such model ('],
    [error(404, 'model: claude-x', { type: 'not_found_error' }), 'no such model'],
    [error(400, 'qwen is not a valid model ID'), 'no such model ('],
    [{ status: 301, headers: { location: '/elsewhere' } }, 'baseUrl'],
    [error(400, '"auto" tool choice requires --enable-auto-tool-choice'), 'toolCalls: text'],
    [error(400, 'temperature must be at most 2'), 'temperature must be at most 2'],
  ])('%j is held with its remedy, and clears once mended', async (fault, remedy) => {
    let answer: Answer = fault;
    const { complete } = await rig(() => answer, { api });
    expect(await faultOf(complete())).toMatchObject({ kind: 'held', message: expect.stringContaining(remedy) });
    answer = 'Hi';
    await until(() => succeeds(complete()));
  });

  test.each([error(400, 'Bad prompt'), error(403, 'Flagged'), error(429, 'Request too large for m on tokens per min')])(
    '%j for one request alone is rejected, and others go on',
    async (fault) => {
      const { complete } = await rig(({ raw }) => (raw.includes('poison') ? fault : 'Hi'), { api });
      expect((await faultOf(complete(ask('poison')))).kind).toBe('rejected');
      expect((await complete()).message.text).toBe('Hi');
    },
  );

  test.each<[Answer, string[]]>([
    [{ status: 500 }, ['passing', 'rejected']],
    [{ fault: 'cut' }, ['passing', 'rejected']],
    [{ status: 529 }, ['passing', 'passing', 'passing', 'passing']],
  ])('%j for one request alone gives %j', async (fault, kinds) => {
    const { complete } = await rig(({ check }) => (check ? 'OK' : fault), { api });
    for (const kind of kinds) expect((await faultOf(complete())).kind).toBe(kind);
  });

  test('random faults never end as rejected', async () => {
    const faults = [...PASSING, error(400, 'Flake'), error(403, 'Flake')];
    const draws = fc.sample(fc.noBias(fc.nat(faults.length * 10)), 2000);
    const { complete } = await rig(() => faults[draws.pop()!] ?? 'Hi', { api });
    const kinds = new Set<string>();
    const attempt = (i: number) => complete(ask(`${i}`)).catch((fault) => void kinds.add(fault.kind));
    await Promise.all(Array.from({ length: 200 }, (_, i) => until(() => attempt(i))));
    expect([...kinds].filter((kind) => kind !== 'passing' && kind !== 'held')).toEqual([]);
  });

  test.each(['stall', 'stall-stream'] as const)('a %s ends, and the request is sent again', async (fault) => {
    const timing = fault === 'stall' ? { firstToken: 1000 } : { stall: 50 };
    const { complete } = await rig(inTurn({ fault }, 'Hi'), { api }, { timing });
    expect((await complete()).message.text).toBe('Hi');
  });

  test('an aborted call throws the reason and drops its request', async () => {
    const { model, server } = await rig(() => ({ fault: 'stall-stream' }), { api });
    const stop = new AbortController();
    const call = faultOf(model.complete(ask(), stop.signal));
    await until(() => server.inFlight === 1);
    stop.abort('cancelled');
    expect(await call).toBe('cancelled');
    await until(() => server.inFlight === 0);
  });

  test.each([
    'error parsing tool call: raw=\'{"command": "echo rate limit\', err=unexpected end of JSON input',
    'Failed to parse input at pos 13: <tool_call><function=bash>',
  ])("%s is the model's malformed call", async (message) => {
    const { complete, server } = await rig(() => error(500, message), { api });
    const reply = await complete(ask('Hello', { tools: [bash] }));
    expect(reply.message.toolCalls).toMatchObject([{ arguments: {}, malformed: expect.any(String) }]);
    expect(server.requests).toHaveLength(1);
  });
});

test('a queue is not a stall, even after the headers and a first event', async () => {
  const chunks = [chunk({ role: 'assistant' }), 1200, chunk({ content: 'Hi' }, 'stop')];
  const { complete, server } = await rig(() => ({ chunks }), {}, { timing: { stall: 600 } });
  expect((await complete()).message.text).toBe('Hi');
  expect(server.requests).toHaveLength(1);
});

test('keep-alives do not keep a dead reply alive', async () => {
  const chunks = Array.from({ length: 9000 }, () => [': PROCESSING\n\n', 20]).flat();
  const { complete } = await rig(inTurn({ chunks }, 'Hi'), {}, { timing: { firstToken: 1000 } });
  expect((await complete()).message.text).toBe('Hi');
});

test('a refusal that quotes the request neither is judged by it nor shows it', async () => {
  const refusal = error(400, "[{'msg': 'Field required', 'input': 'secret: the prompt is too long'}]");
  const { complete } = await rig(({ check }) => (check ? 'OK' : refusal));
  const fault = await faultOf(complete());
  expect(fault.kind).toBe('rejected');
  expect(fault.message).not.toContain('secret');
});

describe('an endpoint that is down', () => {
  test('is sent nothing between trials, and starves no other model', async () => {
    const script = ({ model }) => (model === 'other' ? 'Hi' : { status: 503 });
    const { complete, endpoints, server, spec } = await rig(script, {}, { timing: { trialEvery: 600_000 } });
    await faultOf(complete());
    const sent = server.requests.length + server.checks.length;
    for (let i = 0; i < 20; i++) {
      expect((await faultOf(endpoints.model(spec).ready(never))).kind).toBe('passing');
      expect((await faultOf(complete())).kind).toBe('passing');
    }
    expect(server.requests.length + server.checks.length).toBe(sent);
    await endpoints.model(server.spec({ model: 'other' })).complete(ask(), never);
  });

  test('is taken up again by one trial for all its callers', async () => {
    const { complete, model, server } = await rig(() => 'Hi', {}, { timing: { trialEvery: 300, trialWait: 60_000 } });
    await server.stop();
    expect((await faultOf(complete())).message).toContain('ECONNREFUSED');
    await server.start();
    await until(() => succeeds(Promise.all(Array.from({ length: 20 }, () => model.ready(never)))));
    expect(server.checks).toHaveLength(1);
  });

  test('is taken up again though a trial is never answered', async () => {
    const failing = Array(6).fill({ status: 503 });
    const { complete } = await rig(inTurn(...failing, { fault: 'stall' }, 'Hi'), {}, { timing: { trialWait: 20 } });
    expect((await faultOf(complete())).kind).toBe('passing');
    await until(() => succeeds(complete()));
  });

  test('can be replaced between tries, along with the price', async () => {
    const { server: moved } = await rig(() => ({ text: 'Moved', usage: { input: 1e6, output: 0 } }));
    const { endpoints, server, spec } = await rig(() => ({ status: 503 }));
    const charge = jest.fn();
    const admit = async () => (server.requests.length < 2 ? spec : moved.spec({ price: { input: 3, output: 0 } }));
    const reply = await endpoints.model(spec, { admit, charge }).complete(ask(), never);
    expect(reply).toMatchObject({ message: { text: 'Moved' }, spend: { costUsd: 3 } });
    expect(charge.mock.calls).toEqual([[reply]]);
  });
});

describe('requests in flight', () => {
  /** Sends `count` calls, and lets the server answer only once `full` of them are there. */
  async function crowd() {
    let gate = Promise.resolve();
    let throttled = false;
    const parts = await rig(async () => (throttled ? { status: 429 } : gate.then(() => 'Hi')), { concurrency: 4 });
    const run = async (full: number, concurrency = 4) => {
      const { server, endpoints, spec } = parts;
      const oversight = { admit: async () => ({ ...spec, concurrency }), charge() {} };
      await until(() => server.inFlight === 0);
      server.mostInFlight = 0;
      gate = until(() => server.inFlight >= full).then(() => new Promise((resolve) => setTimeout(resolve, 50)));
      const calls = Array.from({ length: 12 }, () => endpoints.model(spec, oversight).complete(ask(), never));
      await gate;
      const most = server.mostInFlight;
      await Promise.all(calls);
      return most;
    };
    return { ...parts, run, throttle: (on: boolean) => (throttled = on) };
  }

  test('follow the concurrency that was last admitted', async () => {
    const { run } = await crowd();
    expect([await run(4), await run(2, 2), await run(7, 7)]).toEqual([4, 2, 7]);
  });

  test('are fewer after a 429, until it clears', async () => {
    const { run, throttle, complete, model } = await crowd();
    throttle(true);
    await faultOf(complete());
    throttle(false);
    await until(() => succeeds(model.ready(never)));
    expect([await run(1), await run(4)]).toEqual([1, 4]);
  });

  test('wait out a short Retry-After', async () => {
    const times: number[] = [];
    const { complete } = await rig(() =>
      times.push(performance.now()) > 1 ? 'Hi' : { status: 429, headers: { 'retry-after': '0.3' } },
    );
    await complete();
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(300);
  });

  test.each(['120', new Date(Date.now() + 3e6).toUTCString()])('all stop for a long Retry-After', async (after) => {
    const { complete, model, server } = await rig(() => ({ status: 429, headers: { 'retry-after': after } }));
    expect((await faultOf(complete())).kind).toBe('passing');
    expect((await faultOf(model.ready(never))).message).toContain('rate limit');
    expect([...server.requests, ...server.checks]).toHaveLength(1);
  });

  test("a campaign's own hold passes through, frees the slot and is no outage", async () => {
    const { complete, endpoints, spec, server } = await rig(() => 'Hi', { concurrency: 1 });
    const paused = new Fault('held', 'Paused');
    const model = endpoints.model(spec, { admit: () => Promise.reject(paused), charge() {} });
    expect(await faultOf(model.ready(never))).toBe(paused);
    expect(await faultOf(model.complete(ask(), never))).toBe(paused);
    await complete();
    expect([...server.requests, ...server.checks]).toHaveLength(1);
  });
});
