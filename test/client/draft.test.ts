import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Blobs } from '../../activities/store/blobs';
import { MemoryStore } from '../../activities/store/memory';
import { loadTasks } from '../../activities/tasks/load';
import { readEnvironment } from '../../config/environment';
import { startEndpoint, type Script, type SeenRequest } from '../support/endpoint';
import { Project } from '../support/project';
import { block } from '../support/rewriting';
import { writeSkill } from '../support/tasks';

const jobOf = ({ messages }: SeenRequest) => /write a test for\n\n(.*)/.exec(messages[0].text)?.[1];

function author(): Script {
  let ideas = 0;
  return (request) => {
    const job = jobOf(request);
    const wanted = Number(/List (\d+) new/.exec(request.messages[0].text)?.[1] ?? 1);
    if (!job) return Array.from({ length: wanted }, () => `- Greet guest ${++ideas}`).join('\n');
    const task = block('task.md', `${job}, named in inputs/name.txt, in out.txt.`);
    return [task, block('inputs/name.txt', 'Ada'), block('rubric.md', '- It greets Ada\n- It is short')].join('\n');
  };
}

async function setUp(script: Script) {
  const [project, endpoint] = [new Project(), await startEndpoint(script)];
  const evals = join(writeSkill(project.path('my skill')), 'evals');
  return {
    evals,
    endpoint,
    draft: (...flags: string[]) =>
      project.run('draft', 'my skill', '--model', 'author', '--base-url', endpoint.url, ...flags),
    [Symbol.asyncDispose]: () => endpoint.stop().then(() => project[Symbol.asyncDispose]()),
  };
}

test("drafts load as the skill's own tasks, and a second run adds to them and changes none", async () => {
  await using at = await setUp(author());
  const { code, stdout } = await at.draft('--count', '2');
  expect(code).toBe(0);
  expect(stdout).toContain("skillfit fit 'my skill' --executor author");
  const first = join(at.evals, readdirSync(at.evals)[0]);
  expect(readFileSync(join(first, 'ORIGIN.md'), 'utf8')).toContain('model-written, by author');
  writeFileSync(join(first, 'task.md'), 'Edited by the author.');

  expect(JSON.parse((await at.draft('--count', '3', '--json')).stdout)).toMatchObject({
    tasks: 3,
    added: 1,
    spend: { calls: 2 },
  });
  expect(at.endpoint.requests.at(-2)?.messages[0].text).toMatch(/taken[^]*Greet guest 1/);
  const blobs = new Blobs(new MemoryStore());
  const { pairs, leftOut } = await loadTasks([at.evals], { blobs, environment: readEnvironment({}), image: 'any' });
  expect([pairs.length, leftOut]).toEqual([3, []]);
  const task = await blobs.readTask(pairs[0].snapshot);
  expect(task).toMatchObject({
    instruction: 'Edited by the author.',
    scoring: { rubric: { items: [{ description: 'It greets Ada' }, {}] } },
  });
  expect(await blobs.readTree(task.inputs!)).toMatchObject([{ path: 'name.txt' }]);
  expect(await blobs.readTree(task.skill!)).toMatchObject([{ path: 'my skill/SKILL.md' }]);
});

test('after a failure the finished tasks and the outline are not paid for again', async () => {
  const write = author();
  let locked = true;
  await using at = await setUp((request) =>
    locked && (request.check || jobOf(request) === 'Greet guest 3') ? { status: 401, delayMs: 300 } : write(request),
  );
  expect(await at.draft('--count', '3')).toMatchObject({ code: 1, stderr: expect.stringContaining('saved') });
  locked = false;
  at.endpoint.requests.length = 0;
  expect((await at.draft('--count', '3')).code).toBe(0);
  expect(at.endpoint.requests.map(jobOf)).toEqual(['Greet guest 3']);
  expect(readdirSync(at.evals)).toHaveLength(3);
});

test('a model that writes one task over and over gives one task, and exit 1', async () => {
  const write = author();
  await using at = await setUp(async (request) => String(await write(request)).replace(/guest \d+,/, 'a guest,'));
  expect(await at.draft('--count', '4')).toMatchObject({ code: 1, stderr: expect.stringContaining('Only 1 of 4') });
});

test('a bad count is refused before anything is made or asked', async () => {
  await using at = await setUp(author());
  expect(await at.draft('--count', '0')).toMatchObject({ code: 2, stderr: expect.stringContaining('--count') });
  expect([existsSync(at.evals), at.endpoint.requests]).toEqual([false, []]);
});
