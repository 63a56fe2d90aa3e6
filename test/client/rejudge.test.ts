import { FolderStore } from '../../activities/store/folder';
import { CampaignRecords } from '../../activities/store/campaign';
import { cellId } from '../../activities/store/ids';
import { patient, withModel } from '../../client/direct';
import { campaign } from '../../config/campaign';
import { readEnvironment } from '../../config/environment';
import { Fault } from '../../config/faults';
import { rolloutBody, type Rollout } from '../../config/records/rollout';
import { startEndpoint } from '../support/endpoint';
import { Project } from '../support/project';
import { aBody, aStep, aTask, inTurn, marks, served, signal } from '../support/rewriting';

const TIME = '2027-01-01T00:00:00.000Z';
const spend = { calls: 1, usage: null, costUsd: null };
const recordsOf = (project: Project, id: string) => new CampaignRecords(new FolderStore(`${project.home}/store`), id);

/** An ended campaign with a cell for each task. The work of each is its task's name. */
async function storeCampaign(project: Project) {
  const records = recordsOf(project, 'old');
  const { blobs } = records;
  const scores = { good: 0, unjudged: null, hard: 1, verified: 0.5, crashed: null };
  const snapshot = await blobs.addRecord(aTask());
  const pairs = Object.keys(scores).map((task) => {
    return {
      benchmark: 'b',
      task,
      snapshot,
      skill: null,
      scoring: task === 'verified' ? ('verifier' as const) : ('rubric' as const),
    };
  });
  const written = {
    models: { m: 'ollama/m' },
    tasks: ['.'],
    judge: 'm',
    experiments: [{ kind: 'evaluate', executors: ['m'] }],
  };
  await records.plan.put({
    format: 1,
    id: 'old',
    version: '0',
    createdAt: TIME,
    campaign: campaign.parse(written),
    pairs,
    leftOut: [],
    prompts: {},
    splits: {},
  });
  await records.state.put({
    format: 1,
    state: 'done',
    reason: null,
    startedAt: TIME,
    endedBefore: 0,
    endedAt: TIME,
    cells: { baseline: 5 },
  });
  for (const [task, score] of Object.entries(scores)) {
    const cell = {
      experiment: 'evaluate',
      benchmark: 'b',
      task,
      executor: 'm',
      rewriter: null,
      arm: 'baseline',
      round: 0,
      repeat: 1,
    };
    const body = { ...aBody([aStep(null, 'Done.')], { score }), work: [{ path: 'report.md', text: `work-${task}` }] };
    const rollout: Rollout = {
      ...{
        format: 1,
        id: cellId(cell),
        cell,
        score,
        reason: score === null ? 'No verdict.' : null,
        skill: null,
        revision: null,
      },
      ...{
        ending: task === 'crashed' ? 'crashed' : 'finished',
        body: await blobs.addRecord(body),
        steps: 1,
        checks: [],
        spend,
      },
      ...{ judge: { model: 'm', spend }, servedModels: [], restarts: [], startedAt: TIME, endedAt: TIME },
    };
    await records[score === null ? 'unscored' : 'scored'].put(rollout.id, rollout);
  }
  return records;
}

const byTask = async (records: CampaignRecords) =>
  Object.fromEntries((await records.rollouts()).records.map((rollout) => [rollout.cell.task, rollout]));

test('rubric cells get new verdicts in a new campaign, and a second run asks only for those that are missing', async () => {
  await using project = new Project({ DOCKER_HOST: 'unix:///nonexistent' });
  const source = await storeCampaign(project);
  const before = await byTask(source);
  let stumped = true;
  await using endpoint = await startEndpoint(({ raw }) =>
    stumped && raw.includes('work-hard') ? 'Hmm.' : marks(1, 2),
  );
  const rejudge = (judge: string, ...flags: string[]) =>
    project.run('rejudge', 'old', '--judge', judge, '--base-url', endpoint.url, ...flags);

  expect(await rejudge('openai/new:1')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Unscored cells: 2'),
  });
  const target = recordsOf(project, 'old-new-1');
  const after = await byTask(target);
  expect(after).toMatchObject({
    good: { score: 0.75, judge: { model: 'openai/new:1' }, checks: [{ status: 'passed' }, { status: 'failed' }] },
    unjudged: { score: 0.75, reason: null },
    hard: { score: null },
    verified: before.verified,
    crashed: before.crashed,
  });
  expect((await target.blobs.readRecord(rolloutBody, after.good.body!)).verdict.score).toBe(0.75);
  expect(await target.plan.require()).toMatchObject({ id: 'old-new-1', campaign: { judge: 'openai/new:1' } });
  expect(await target.state.require()).toMatchObject({ state: 'done' });

  stumped = false;
  endpoint.requests.length = 0;
  await rejudge('openai/new:1');
  expect([endpoint.requests.length, (await byTask(target)).hard.score]).toEqual([1, 0.75]);

  for (const id of ['old', 'old-new-1']) {
    expect(await rejudge('m', '--id', id)).toMatchObject({ code: 2, stderr: expect.stringContaining('already') });
  }
  expect(await rejudge('m', '--id', '../x')).toMatchObject({ code: 2 });
  expect(await byTask(source)).toEqual(before);
});

test('a campaign that has not ended is refused', async () => {
  await using project = new Project();
  const { state } = await storeCampaign(project);
  await state.put({ ...(await state.require()), state: 'running' });
  expect(await project.run('rejudge', 'old', '--judge', 'm')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not ended'),
  });
});

test('passing faults are waited out, and told once', async () => {
  await using server = await served(inTurn('Back.'));
  let outages = 3;
  const complete: typeof server.model.complete = (...given) =>
    outages-- > 0 ? Promise.reject(new Fault('passing', 'It is down.')) : server.model.complete(...given);
  const told: string[] = [];
  const model = patient({ ...server.model, complete }, (news) => told.push(news), 1);
  const { message } = await model.complete({ system: '', messages: [{ role: 'user', text: 'Hello' }] }, signal);
  expect([message.text, told]).toEqual(['Back.', ['Waiting: It is down.']]);
});

test("a command's model has the window that its server tells of, as a campaign's judge does", async () => {
  const routes = { '/v1/models': { data: [{ id: 'scripted', max_model_len: 4096 }] } };
  await using endpoint = await startEndpoint(() => 'OK', { routes });
  const window = await withModel(readEnvironment(), 'judge', endpoint.spec(), async ({ spec }) => spec.contextWindow);
  expect(window).toBe(4096);
});
