import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { startEndpoint, type Endpoint } from '../support/endpoint';
import { HINT, isRewrite, learner } from '../support/learner';
import { Project, type Ended } from '../support/project';
import { INSTRUCTION, writeTask } from '../support/tasks';

const KEY = 'sk-canary-5f2d9c1e7b';

describe('an evolve campaign', () => {
  const project = new Project({ SMALL_KEY: KEY });
  let endpoint: Endpoint;
  let ended: Ended;
  const campaign = (experiment = {}, rest = {}) => ({
    models: {
      small: { model: 'scripted', baseUrl: endpoint.url, apiKeyEnv: 'SMALL_KEY', price: { input: 1, output: 2 } },
    },
    tasks: ['tâches à faire'],
    experiments: [{ kind: 'evolve', executors: ['small'], rounds: 2, ...experiment }],
    ...rest,
  });

  beforeAll(async () => {
    endpoint = await startEndpoint(learner);
    writeTask(project.path('tâches à faire', 'one'));
    writeTask(project.path('tâches à faire', 'two'), { 'instruction.md': `${INSTRUCTION} Be brief.\n` });
    project.writeCampaign(campaign());
    ended = await project.run('run', 'campaign.yaml');
  });
  afterAll(async () => {
    await project[Symbol.asyncDispose]();
    await endpoint.stop();
  });

  it('ends with exit 0, progress on stderr, the results on stdout, and a report', () => {
    expect(ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/baseline[^]*meta/) });
    expect(ended.stderr).toMatch(/Web UI: http:\/\/127\.0\.0\.1[^]*campaign: done, 14\/14 cells/);
    expect(existsSync(project.path('.skillfit', 'reports', 'campaign.html'))).toBe(true);
  });

  it('runs round 0 once, then each arm beside a baseline in every round', async () => {
    const rows = (await project.rows()).filter(({ task }) => task === 'one');
    expect(rows.map(({ round, arm, rewrite, score }) => [round, arm, rewrite, score])).toEqual([
      [0, 'baseline', null, 0],
      [1, 'baseline', null, 0],
      [1, 'meta', 'accepted', 1],
      [1, 'no-meta', 'no-change', 0],
      [2, 'baseline', null, 0],
      [2, 'meta', 'no-change', 1],
      [2, 'no-meta', 'no-change', 0],
    ]);
  });

  it('gives the arms the same user prompt in round 1, with the evidence, and different system prompts', () => {
    const [first, second] = endpoint.requests.filter(
      (request) => isRewrite(request) && request.messages[0].text.includes('Be brief'),
    );
    expect(first.messages).toEqual(second.messages);
    expect(first.messages[0].text).toMatch(/echo HELLO[^]*test_answer/);
    expect(first.system).not.toEqual(second.system);
  });

  it("starts no rollout of a round before all of the pair's rewrites have come back", () => {
    const own = endpoint.requests.filter(({ messages }) => messages[0].text.includes('Be brief'));
    const rewritesBefore = own.flatMap((request, at) =>
      isRewrite(request) ? [] : own.slice(0, at).filter(isRewrite).length,
    );
    // Two calls in round 0, then six in each round.
    expect([rewritesBefore[0], rewritesBefore[2], rewritesBefore[8]]).toEqual([0, 2, 4]);
  });

  it('accounts for every call, in the rows and in the status alike', async () => {
    const { spent } = await project.status();
    const cost = (await project.rows()).reduce((sum, row) => sum + row.costUsd, 0);
    expect(spent.calls).toBe(endpoint.requests.length);
    expect(spent.costUsd).toBeGreaterThan(0);
    expect(cost).toBeCloseTo(spent.costUsd, 9);
  });

  it("sends the key, and keeps it out of everything stored, as it keeps skills out of Temporal's database", () => {
    expect(endpoint.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(project.filesHolding(KEY)).toEqual([]);
    expect(
      project.filesHolding('tâches à faire').filter((file) => !file.includes('/store/') && file.includes('.db')),
    ).not.toEqual([]);
    expect(project.filesHolding(HINT).filter((file) => file.includes('.db'))).toEqual([]);
  });

  it('prints the results again with no call when it is run again', async () => {
    const calls = endpoint.requests.length + endpoint.checks.length;
    expect(await project.succeed('run', 'campaign.yaml')).toBe(ended.stdout);
    expect(endpoint.requests.length + endpoint.checks.length).toBe(calls);
    expect(await project.succeed('list')).toMatch(/campaign +done +14\/14/);
  });

  it('refuses a changed setting by its key, and an edited task by its name', async () => {
    project.writeCampaign(campaign({}, { gate: 'paper' }));
    expect(await project.run('run', 'campaign.yaml')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('gate: differs'),
    });
    project.writeCampaign(campaign());
    const file = project.path('tâches à faire', 'one', 'instruction.md');
    const before = readFileSync(file);
    writeFileSync(file, 'Something else.');
    expect(await project.run('run', 'campaign.yaml')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('/one): differs'),
    });
    writeFileSync(file, before);
  });

  it('grows by a round, which a dry run foresees, and runs only the new cells', async () => {
    const before = await project.rows();
    const calls = endpoint.requests.length;
    project.writeCampaign(campaign({ rounds: 3 }));
    const dry = JSON.parse(await project.succeed('run', 'campaign.yaml', '--dry-run', '--json'));
    expect(dry).toMatchObject({ cells: 20, scored: 14, models: [{ model: 'small', rollouts: 6, rewrites: 4 }] });
    expect(endpoint.requests).toHaveLength(calls);

    await project.succeed('run', 'campaign.yaml');
    const after = await project.rows();
    expect(after.filter(({ round }) => round < 3)).toEqual(before);
    expect(after.filter(({ round }) => round === 3).map(({ score }) => score)).toEqual([0, 1, 0, 0, 1, 0]);
    expect(endpoint.requests).toHaveLength(calls + 6 * 2 + 4);
  });
});
