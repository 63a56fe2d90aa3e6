import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { startEndpoint, type SeenRequest } from '../support/endpoint';
import { addLine, HINT, isRewrite, learner } from '../support/learner';
import { Project } from '../support/project';
import { INSTRUCTION, SKILL, writeFiles, writeSkill, writeTask } from '../support/tasks';

const TASKS = ['alpha', 'bravo', 'charlie', 'delta'];

function prepare(project: Project) {
  for (const name of TASKS)
    writeTask(project.path('tasks', name), {
      'instruction.md': `${INSTRUCTION} (${name})`,
      'environment/skills/greeting/SKILL.md': null,
    });
  writeSkill(project.path('greeting'), {
    'scripts/greet.sh': 'echo hi\n',
    'notes/private.txt': 'mine\n',
    'evals/notes.md': 'Not for a model.\n',
  });
  chmodSync(project.path('greeting', 'notes', 'private.txt'), 0o600);
}

const fit = (url: string) => [
  'fit',
  'greeting',
  'tasks',
  '--executor',
  'small',
  '--base-url',
  url,
  '--trials',
  '2',
  '--out',
  'fitted/greeting',
];

it('races its versions, tests the winner on tasks that no rewriter saw, and delivers the whole folder', async () => {
  // The first revision does not help. The second does, and then nothing is left to mend.
  const script = (request: SeenRequest) =>
    isRewrite(request) && !request.raw.includes('Be careful.') ? addLine(request, 'Be careful.') : learner(request);
  await using endpoint = await startEndpoint(script);
  await using project = new Project();
  prepare(project);
  const { code, stdout, stderr } = await project.run(...fit(endpoint.url), '--trials', '3');
  expect({ code, stderr }).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('So few can show only a large gain'),
  });
  expect(stdout).toMatch(/on these held-out tasks.* better[^]*\+Always use lower case\./);

  expect(readFileSync(project.path('fitted', 'greeting', 'SKILL.md'), 'utf8').trim()).toBe(
    `${SKILL}Be careful.\n${HINT}`,
  );
  const modes = (folder: string) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .sort()
      .map((file) => [file, statSync(`${folder}/${file}`).mode]);
  expect(modes(project.path('fitted', 'greeting'))).toEqual(modes(project.path('greeting')));
  expect(readFileSync(project.path('greeting', 'SKILL.md'), 'utf8')).toBe(SKILL);

  const rows = await project.rows(JSON.parse(await project.succeed('list', '--json'))[0].id);
  const namesIn = (...phases: string[]) => [
    ...new Set(rows.filter(({ phase }) => phases.includes(phase)).map(({ task }) => task)),
  ];
  expect([...namesIn('chain', 'race'), ...namesIn('held-out')].sort()).toEqual(TASKS);
  expect(new Set(rows.filter(({ phase }) => phase === 'race').map(({ round }) => round))).toEqual(new Set([1, 2]));
  const rewrites = endpoint.requests.filter(isRewrite);
  expect(rewrites.map(({ raw }) => TASKS.filter((name) => raw.includes(`(${name})`)))).toEqual([
    namesIn('chain').sort(),
    namesIn('chain').sort(),
  ]);
  expect(endpoint.requests.filter(({ raw }) => raw.includes('Not for a model'))).toEqual([]);

  expect(await project.run(...fit(endpoint.url))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is not overwritten'),
  });
}, 240_000);

it('counts only what is left to run once it has chosen', async () => {
  let total;
  await using project = new Project();
  await using endpoint = await startEndpoint(async (request) => {
    if (!request.check && !request.raw.includes('# Greeting')) total ??= (await project.status('short')).total;
    return learner(request);
  });
  prepare(project);
  await project.succeed(...fit(endpoint.url), '--id', 'short');
  expect(total).toBe(2 + 2 + 3 * 2 * 2);
});

it('offers nothing, and exits 0, when the revision is no better', async () => {
  await using endpoint = await startEndpoint((request) =>
    isRewrite(request) ? addLine(request, 'Be careful.') : learner(request),
  );
  await using project = new Project();
  prepare(project);
  expect(await project.run(...fit(endpoint.url), '--rounds', '1')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('no better skill to offer'),
  });
  expect(existsSync(project.path('fitted'))).toBe(false);
});

it("never writes into the author's folder", async () => {
  await using project = new Project();
  prepare(project);
  const refused = await project.run(...fit('http://127.0.0.1:1'), '--out', 'greeting/better');
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("skill's own folder") });
});

it("sets an author's CI by --min-score and --min-gain, on the skill as it now is", async () => {
  await using endpoint = await startEndpoint(learner);
  await using project = new Project();
  prepare(project);
  const evaluate = (...flags: string[]) =>
    project.run(
      'evaluate',
      'tasks/alpha',
      '--skill',
      'greeting',
      '--executor',
      'small',
      '--base-url',
      endpoint.url,
      ...flags,
    );
  expect(await evaluate('--min-score', '0.5')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('does not meet --min-score'),
  });
  expect((await evaluate('--min-gain', '0')).code).toBe(0);
  expect((await evaluate('--min-gain', '0.1')).code).toBe(1);
  writeFiles(project.path('greeting'), { 'SKILL.md': `${SKILL}${HINT}\n` });
  expect((await evaluate('--min-score', '1', '--min-gain', '1')).code).toBe(0);
});
