import { toolsetNamed } from '../../../activities/agents';
import { StartOver } from '../../../activities/agents/agent';
import { Crowding } from '../../../activities/sandbox/crowding';
import { Crowded } from '../../../activities/sandbox/sandbox';
import type { Answer, Api, SeenRequest } from '../../support/endpoint';
import { stepOf } from '../../support/learner';
import { call, CANARY, install, INSTALL_MS, inTurn, OVERFLOW, rollout, SKILLS } from './rig';

const SHELL = { 'claude-code': 'Bash', openhands: 'terminal' } as const;
type Name = keyof typeof SHELL;
const NAMES = Object.keys(SHELL) as Name[];
const sh = (name: Name, command: string) => call(SHELL[name], { command });

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

/** The pattern is in two halves, so that the search does not find itself. */
const SEARCH = `grep -rlsa '${CANARY.slice(0, 9)}''${CANARY.slice(9)}' /proc/[0-9]*/{environ,cmdline} /app /dev/shm /etc /home /logs /root /tmp; echo searched`;

const withoutDescriptions = (value: unknown) =>
  JSON.parse(JSON.stringify(value, (key, inner) => (key === 'description' ? undefined : inner)));

jest.setTimeout(300_000);
beforeAll(() => Promise.all(NAMES.map(install)), INSTALL_MS);

describe.each(NAMES.flatMap((name) => (['openai', 'anthropic'] as Api[]).map((api) => ({ name, api }))))(
  '$name on an $api endpoint',
  ({ name, api }) => {
    test('does a task with no network and no key, and the model sees its own replies as it gave them', async () => {
      const view =
        name === 'openhands'
          ? ['file_editor', { command: 'view', path: '/app/p.png' }]
          : ['Read', { file_path: '/app/p.png' }];
      const first: Answer = {
        reasoning: 'Think first.',
        text: 'Writing.',
        toolCalls: [
          {
            id: 'own_id',
            name: SHELL[name],
            arguments: { command: `echo héllo > answer.txt; echo ${PIXEL} | base64 -d > p.png` },
          },
          { name: SHELL[name], arguments: { command: 'ls /nowhere' } },
        ],
        usage: { input: 1000, output: 10 },
      };
      const script = inTurn(
        first,
        sh(name, SEARCH),
        call('xlsx', {}),
        call(SHELL[name], '{"command": "touch never'),
        '',
        call(view[0] as string, view[1]),
      );
      await using run = await rollout(name, script, { api, model: 'gpt-4o', price: { input: 1, output: 100 } });
      const done = await run.attempt(
        {},
        {
          dockerfile: 'COPY skills /root/.claude/skills',
          skill: { 'baked/SKILL.md': '---\nname: baked\ndescription: Never listed.\n---\n' },
        },
      );

      expect(done).toMatchObject({ ending: 'finished', reason: null, agent: { name } });
      expect(await done.shell('cat answer.txt')).toBe('héllo');
      expect((await done.sandbox.changedFiles()).map(({ path }) => path)).toEqual(['answer.txt', 'p.png']);
      expect(done.calls.map(({ failed, exitCode }) => [failed, exitCode])).toEqual([
        [false, 0],
        [true, 2],
        [false, 0],
        [true, null],
        [true, null],
        [false, null],
      ]);
      expect(done.calls[2].output).toContain('searched');
      expect(done.calls[2].output).not.toMatch(/^\S*\/(proc|app|dev|etc|home|logs|root|tmp)\b/m);
      expect(done.steps[0]).toMatchObject({ text: 'Writing.', reasoning: 'Think first.', spend: { costUsd: 0.002 } });
      expect(done.steps[4].notice).toMatch(/empty/);

      const { requests } = run.endpoint;
      const last = requests.at(-1)!;
      expect(requests).toHaveLength(done.steps.length);
      expect(JSON.stringify(last.headers)).toContain(CANARY);
      expect(run.extendsItself()).toBe(true);
      expect(done.system).toBe(last.system);
      expect(last.messages[0].text).toContain(SKILLS[0].text);
      expect(last.messages[1].toolCalls[0].id).toBe('own_id');
      expect(last.raw).toContain('Think first.');
      expect(last.raw).toMatch(api === 'openai' ? /data:image\/png;base64,/ : /"media_type":"image\/png"/);
      expect(last.raw).not.toContain('Never listed');

      const shown = toolsetNamed(name).tools;
      const sent = name === 'openhands' ? last.tools : last.tools.map((tool) => ({ name: tool.name }));
      expect(withoutDescriptions(shown)).toEqual(withoutDescriptions(sent));
    });
  },
);

describe('OpenHands', () => {
  test("waits out an outage as a user with no home, whatever the image's Python and variables, and replays", async () => {
    let failUntil: number | undefined;
    const script = inTurn(sh('openhands', 'echo $PYTHONHOME > /tmp/seen'), call('finish', { message: 'Done.' }));
    await using run = await rollout('openhands', (request) => {
      failUntil ??= Date.now() + 1000;
      return Date.now() < failUntil ? { status: 503 } : script(request);
    });
    const dockerfile =
      'RUN rm -rf /usr/bin/python* /usr/lib/python*\nENV PYTHONHOME=/nowhere http_proxy=http://127.0.0.1:9\nUSER 4321';
    const first = await run.attempt({}, { dockerfile });
    expect(first).toMatchObject({ ending: 'finished', calls: [{ failed: false }, { name: 'finish', failed: false }] });

    await run.endpoint.stop();
    const again = await run.attempt({}, { dockerfile });
    expect(again.trajectory).toEqual(first.trajectory);
    expect(await again.shell('cat /tmp/seen')).toBe('/nowhere');
  });
});

describe('Claude Code', () => {
  const name = 'claude-code';
  const bash = (command: string) => sh(name, command);

  test('waits out an outage and a slow model, and neither is charged to its time', async () => {
    let failUntil: number | undefined;
    await using run = await rollout(name, (request) => {
      if (stepOf(request) === 0 && !request.check) return bash('true');
      failUntil ??= Date.now() + 3000;
      return Date.now() < failUntil ? { status: 503 } : { text: 'Done.', delayMs: request.check ? 0 : 8000 };
    });
    const waits: (Error | null)[] = [];
    const parts = { dockerfile: 'ENV http_proxy=http://127.0.0.1:9 HTTP_PROXY=http://127.0.0.1:9\nUSER 4321' };
    const done = await run.attempt({ limits: { steps: 5, seconds: 10 }, waiting: (fault) => waits.push(fault) }, parts);
    expect(done).toMatchObject({ ending: 'finished', calls: [{ exitCode: 0 }] });
    expect(waits[0]).toMatchObject({ kind: 'passing' });
    expect(waits.at(-1)).toBeNull();
  });

  test.each<[string, Answer]>([
    ['steps', bash('true')],
    ['context', OVERFLOW],
    ['refused', { text: 'No.', finish: 'refusal' }],
  ])('ends as %s, and replays that with no model call', async (ending, answer) => {
    await using run = await rollout(name, inTurn(bash('echo one >> log'), answer));
    const job = { limits: { steps: 2, seconds: 100 } };
    const first = await run.attempt(job);
    expect(first.ending).toBe(ending);
    expect(first.calls.every(({ failed }) => !failed)).toBe(true);

    await run.endpoint.stop();
    const again = await run.attempt(job);
    expect(again.trajectory).toEqual(first.trajectory);
    expect(await again.shell('cat log')).toBe('one');
  });

  test('is stopped, with its command, when its time is used up', async () => {
    await using run = await rollout(name, inTurn(bash('sleep 77')));
    const job = { limits: { steps: 5, seconds: 2 } };
    const first = await run.attempt(job, {}, true);
    expect(first).toMatchObject({ ending: 'time', calls: [{ failed: true, exitCode: null }] });
    expect(await first.shell('grep -lsa "^sleep.77" /proc/[0-9]*/cmdline | wc -l')).toBe('0');
    expect((await run.attempt(job, {}, true)).trajectory).toEqual(first.trajectory);
    expect(run.endpoint.requests).toHaveLength(1);
  });

  test('has no ending when it ran out of time in a crowd, and so starts over', async () => {
    await using run = await rollout(name, inTurn(bash('sleep 77')));
    const job = { limits: { steps: 5, seconds: 1 } };
    const crowd = jest.spyOn(Crowding.prototype, 'afterTimeout').mockRejectedValueOnce(new Crowded('Time ran out'));
    await expect(run.attempt(job)).rejects.toThrow(Crowded);
    crowd.mockRestore();
    await expect(run.attempt(job)).rejects.toThrow(StartOver);
  });

  test("counts a subagent's replies as steps, and replays them", async () => {
    const delegate = call('Agent', { description: 'Write', prompt: 'SUBTASK', subagent_type: 'general-purpose' });
    const script = (request: SeenRequest) =>
      inTurn(request.messages[0].text.includes('SUBTASK') ? bash('echo sub > log') : delegate)(request);
    await using run = await rollout(name, script);
    const first = await run.attempt();
    expect(first.steps.map(({ calls }) => calls[0]?.name)).toEqual(['Agent', 'Bash', undefined, undefined]);
    await run.endpoint.stop();
    expect(await (await run.attempt()).shell('cat log')).toBe('sub');
  });

  test('a rejected request leaves the journal unfinished, so the next attempt starts over', async () => {
    await using run = await rollout(name, inTurn(bash('true'), { status: 400 }));
    expect((await run.attempt()).ending).toBe('rejected');
    await expect(run.attempt()).rejects.toThrow(StartOver);
  });

  test('a finished rollout starts over when its work is lost in the replay', async () => {
    await using run = await rollout(name, inTurn(bash('cat /marker')));
    await run.attempt({}, { dockerfile: 'RUN touch /marker' });
    await expect(run.attempt()).rejects.toThrow(/Step 1 failed when replayed/);
  });

  test("a command that kills the agent is the model's doing", async () => {
    await using run = await rollout(name, inTurn(bash('kill -9 $PPID')));
    expect((await run.attempt()).ending).toBe('wrecked');
  });

  test('an error that it reports under the subtype success is a crash, with its cause', async () => {
    await using run = await rollout(name, inTurn());
    const done = await run.attempt({}, { environment: { variables: { ANTHROPIC_UNIX_SOCKET: '/nowhere.sock' } } });
    expect(done).toMatchObject({ ending: 'crashed', reason: expect.stringMatching(/^claude-code failed: .*API/) });
  });

  test('a cancelled rollout throws the reason', async () => {
    const cancel = new AbortController();
    await using run = await rollout(name, () => (cancel.abort(new Error('Cancelled.')), { fault: 'stall' }));
    await expect(run.attempt({ signal: cancel.signal })).rejects.toThrow('Cancelled.');
  });
});
