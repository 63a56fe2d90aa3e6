import { toolsetNamed } from '../../../activities/agents';
import { StartOver } from '../../../activities/agents/agent';
import { MAX_IDLE_REPLIES } from '../../../activities/agents/endings';
import { Wrecked, type Sandbox } from '../../../activities/sandbox/sandbox';
import type { Answer, Api } from '../../support/endpoint';
import { bash, stepOf } from '../../support/learner';
import { call, inTurn, OVERFLOW, rollout, SKILLS } from './rig';

test.each<Api>(['openai', 'anthropic'])('does a task with its four tools, over the %s API', async (api) => {
  const script = inTurn(
    bash('mkdir sub && cd sub && export WORD=hello'),
    call('write_file', { path: 'a/note.txt', content: 'one\ntwo two\n' }),
    call('edit_file', { path: 'a/note.txt', old_text: 'one', new_text: '$& é' }),
    call('read_file', { path: 'a/note.txt' }),
    bash('echo $WORD; false'),
  );
  await using run = await rollout('builtin', script, { api });
  const done = await run.attempt();

  expect(done).toMatchObject({ ending: 'finished', reason: null });
  expect(done.calls.slice(3)).toMatchObject([
    { output: '$& é\ntwo two\n', failed: false, exitCode: null },
    { output: 'hello\n[exit code 1]', failed: true, exitCode: 1 },
  ]);
  expect(run.endpoint.requests[0].tools).toEqual(toolsetNamed('builtin').tools);
  expect(run.extendsItself()).toBe(true);
  expect(await run.store.list('journal')).toHaveLength(done.steps.length);
});

test('arms differ in the skill and in nothing else', async () => {
  await using withSkill = await rollout('builtin', inTurn());
  await using without = await rollout('builtin', inTurn());
  const [a, b] = await Promise.all([withSkill.attempt(), without.attempt({ skills: [] })]);
  expect(a.system).toBe(b.system);
  expect(b.prompt).not.toMatch(/skill/i);
  expect(a.prompt.startsWith(b.prompt)).toBe(true);
  expect(a.prompt).toContain(SKILLS[0].folder);
  expect(a.prompt).toContain(SKILLS[0].text);
});

test('a wrong call is not run, and the model is told why', async () => {
  const wrong: [Answer, RegExp][] = [
    [call('bash', '{"command": "touch ran'), /not a whole JSON object/],
    [call('bash', ''), /bash takes command/],
    [call('xlsx', {}), /no tool named xlsx.*bash, read_file, write_file, edit_file/],
    [{ toolCalls: [{ name: 'bash', arguments: { command: 'touch ran' } }], finish: 'length' }, /Not run/],
    [call('read_file', { path: 'missing' }), /missing/],
    [call('read_file', { path: '/bin/ls' }), /not a text file/],
    [call('edit_file', { path: '/etc/passwd', old_text: 'absent', new_text: '' }), /is not in/],
    [call('edit_file', { path: '/etc/passwd', old_text: ':x:', new_text: '' }), /more than once/],
  ];
  await using run = await rollout('builtin', inTurn(...wrong.map(([answer]) => answer)));
  const done = await run.attempt();
  expect(done.calls).toMatchObject(wrong.map(([, said]) => ({ failed: true, output: expect.stringMatching(said) })));
  expect(done.ending).toBe('finished');
  expect(await done.shell('ls | wc -l')).toBe('0');
});

test('a long file is read in parts that join up, and an edit keeps bytes that are not UTF-8', async () => {
  await using run = await rollout('builtin', (request) => {
    const next = /start_line (\d+)/.exec(request.messages.at(-1)!.text)?.[1];
    return inTurn(
      bash("seq 5000 > long; printf 'caf\\xe9 old' > latin"),
      call('read_file', { path: 'long' }),
      call('read_file', { path: 'long', start_line: next }),
      call('edit_file', { path: 'latin', old_text: 'old', new_text: 'new' }),
    )(request);
  });
  const done = await run.attempt();
  const joined = done.calls[1].output.replace(/\[cut.*/, '') + done.calls[2].output;
  expect(joined).toBe(Array.from({ length: 5000 }, (_, index) => `${index + 1}\n`).join(''));
  expect(await done.shell("printf 'caf\\xe9 new' | cmp - latin && echo same")).toBe('same');
});

test('empty and cut replies are asked to go on, a bounded number of times in a row', async () => {
  const idle: Answer[] = ['', { text: 'I will now', finish: 'length' }, '<think>Hm.</think>'];
  await using run = await rollout('builtin', inTurn(...idle, bash('true'), ...idle, '', bash('true')));
  const done = await run.attempt();
  expect(done.ending).toBe('silent');
  expect(done.steps).toHaveLength(2 * MAX_IDLE_REPLIES + 2);
  expect(done.steps[1].notice).toMatch(/token limit/);
  expect(run.extendsItself()).toBe(true);
});

test('with text tool calls, one fenced command of each reply is run', async () => {
  const script = inTurn(
    'First:\n```bash\necho one >> log; cat log\n```\nThen:\n```bash\necho two >> log\n```',
    '```python\nprint(1)\n```',
    { text: '```bash\necho three >> log', finish: 'length' },
  );
  await using run = await rollout('builtin', script, { toolCalls: 'text' });
  const done = await run.attempt();
  const { tools, messages } = run.endpoint.requests.at(-1)!;
  expect(done.ending).toBe('finished');
  expect(await done.shell('cat log')).toBe('one');
  expect(tools).toEqual([]);
  expect(messages.slice(1).flatMap(({ role, text }) => (role === 'user' ? [text] : []))).toEqual([
    expect.stringMatching(/^Output:\none\n\nOnly your first/),
    expect.stringMatching(/^Nothing ran/),
    expect.stringMatching(/token limit/),
  ]);
  expect(run.extendsItself()).toBe(true);
});

test('a slow model is not charged to the time limit', async () => {
  await using run = await rollout('builtin', inTurn({ ...(bash('true') as object), delayMs: 2200 }));
  expect((await run.attempt({ limits: { steps: 5, seconds: 2 } })).ending).toBe('finished');
});

test.each<[string, Answer]>([
  ['finished', 'Done.'],
  ['steps', bash('true')],
  ['time', bash('sleep 100')],
  ['context', OVERFLOW],
  ['refused', { text: 'No.', finish: 'refusal' }],
])('ends as %s, and replays that with no model call', async (ending, answer) => {
  await using run = await rollout(
    'builtin',
    inTurn(bash('echo one >> log; echo $RANDOM$RANDOM'), answer, bash('true')),
  );
  const job = { limits: { steps: ending === 'steps' ? 2 : 9, seconds: ending === 'time' ? 2 : 100 } };
  const first = await run.attempt(job);
  expect(first.ending).toBe(ending);

  await run.endpoint.stop();
  const again = await run.attempt(job);
  expect(again.trajectory).toEqual(first.trajectory);
  expect(await again.shell('cat log')).toBe('one');
});

test('a wrecked container ends the rollout, unless a replay shows that the command does not wreck it', async () => {
  const sandbox = { workdir: '/app', run: () => Promise.reject(new Wrecked('Out of memory.')) } as unknown as Sandbox;
  await using run = await rollout('builtin', inTurn(bash('true')));
  const first = await run.attempt({ sandbox });
  expect(first).toMatchObject({ ending: 'wrecked', reason: 'Out of memory.' });
  expect((await run.attempt({ sandbox })).trajectory).toEqual(first.trajectory);
  await expect(run.attempt()).rejects.toThrow(StartOver);
  expect(run.endpoint.requests).toHaveLength(1);
});

describe('after an outage', () => {
  async function interrupted(...answers: Answer[]) {
    let down = true;
    const run = await rollout('builtin', (request) =>
      down && (request.check || stepOf(request) === 2) ? { status: 503 } : inTurn(...answers)(request),
    );
    return {
      run,
      async fail(...given: Parameters<typeof run.attempt>) {
        await expect(run.attempt(...given)).rejects.toMatchObject({ kind: 'passing' });
        down = false;
        await new Promise((resolve) => setTimeout(resolve, 100));
      },
      [Symbol.asyncDispose]: run[Symbol.asyncDispose],
    };
  }

  test('it goes on with the same prompt, the same files, and no reply asked for twice', async () => {
    await using outage = await interrupted(
      bash('cd /tmp; echo $RANDOM$RANDOM'),
      bash('echo one >> log'),
      bash('cat log'),
    );
    await outage.fail();
    const done = await outage.run.attempt();
    expect(done.calls[2].output).toBe('one');
    expect(outage.run.endpoint.requests.map(stepOf).filter((step) => step < 2)).toEqual([0, 1]);
    expect(outage.run.extendsItself()).toBe(true);
  });

  test('the recorded time is charged, not that of the replay', async () => {
    await using outage = await interrupted(bash('! [ -e /marker ] || sleep 2'), bash('true'), bash('sleep 2'));
    const job = { limits: { steps: 9, seconds: 3.9 } };
    await outage.fail(job, { dockerfile: 'RUN touch /marker' });
    expect((await outage.run.attempt(job)).ending).toBe('time');
  });

  test('alone after crowding, it gets back the time that the replay saves, in every later replay too', async () => {
    const slowWithMarker = bash('! [ -e /marker ] || sleep 5');
    await using outage = await interrupted(slowWithMarker, bash('true'), bash('sleep 2'), bash('touch last'));
    const job = { limits: { steps: 9, seconds: 6.9 } };
    await outage.fail(job, { dockerfile: 'RUN touch /marker' });
    const done = await outage.run.attempt(job, {}, true);
    expect(done.ending).toBe('finished');
    await done.sandbox[Symbol.asyncDispose]();
    expect(await (await outage.run.attempt(job)).shell('ls last')).toBe('last');
  });

  test('it starts over when an exit code differs', async () => {
    await using outage = await interrupted(bash('! [ -e /marker ]'), bash('true'));
    await outage.fail({}, { dockerfile: 'RUN touch /marker' });
    await expect(outage.run.attempt()).rejects.toThrow(/Step 1 gave exit code 0 when replayed, and exit code 1/);
  });
});

test('a finished rollout is given up only when a command that had succeeded fails', async () => {
  const marked = { dockerfile: 'RUN touch /marker' };
  await using failedFirst = await rollout('builtin', inTurn(bash('cat /marker')));
  const first = await failedFirst.attempt();
  expect((await failedFirst.attempt({}, marked)).trajectory).toEqual(first.trajectory);

  await using passedFirst = await rollout('builtin', inTurn(bash('cat /marker')));
  await passedFirst.attempt({}, marked);
  await expect(passedFirst.attempt()).rejects.toThrow(StartOver);
});

test('a rejected request is sent again by the next attempt, and no earlier one is', async () => {
  const answers: Answer[] = [bash('true'), { status: 400 }];
  await using run = await rollout('builtin', (request) => inTurn(...answers)(request));
  expect((await run.attempt()).ending).toBe('rejected');
  answers.pop();
  expect((await run.attempt()).ending).toBe('finished');
  expect(run.endpoint.requests.filter((request) => stepOf(request) === 0)).toHaveLength(1);
});
