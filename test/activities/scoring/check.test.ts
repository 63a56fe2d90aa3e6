import { checkTask, recheckTask, rememberedCheck, verifyUntouched } from '../../../activities/scoring/check';
import { sandboxSettings } from '../../../config/campaign';
import type { Task } from '../../../config/records/task';
import { dockerFixture, never } from '../../support/docker';

const fixture = dockerFixture();
const { sandboxes, store, blobs, task } = fixture;
const settings = sandboxSettings.parse({});
afterAll(() => sandboxes.close());
afterEach(() => jest.restoreAllMocks());

const pairOf = async (it: Task) => ({
  benchmark: 'b',
  task: 't',
  snapshot: await blobs.addRecord(it),
  skill: it.skill,
  scoring: it.scoring.kind,
});
const check = async (it: Task) => checkTask(fixture, await pairOf(it), settings, never);
const REWARD = 'cat answer >/logs/verifier/reward.txt || echo 0 >/logs/verifier/reward.txt';
const REPORT = `echo '{"results": {"tests": []}}' >/logs/verifier/ctrf.json`;
const solution = 'echo 1 >answer';

test('callers share one check, with the skills in place, and its pass is remembered for the same settings', async () => {
  const opened = jest.spyOn(sandboxes, 'open');
  const sound = await task({
    test: `${REPORT}; ${REWARD}`,
    skill: { 'a/SKILL.md': '0.5' },
    solution: 'cp ~/skills/a/SKILL.md answer\r\n',
  });
  const pass = { format: 1, problem: null, untouched: 0, solved: 0.5, reports: true, withoutPackages: false };
  expect([...(await Promise.all([check(sound), check(sound)])), await check(sound)]).toEqual([pass, pass, pass]);
  expect(opened).toHaveBeenCalledTimes(2);
  const pair = await pairOf(sound);
  expect(await rememberedCheck(store, pair, settings)).toEqual(pass);
  expect(await rememberedCheck(store, pair, { ...settings, network: 'none' })).toBeUndefined();
  await recheckTask(fixture, pair, settings, never);
  expect(opened).toHaveBeenCalledTimes(4);
});

test('a solution that scores no more than doing nothing is a problem that names what was withheld, and is not remembered', async () => {
  const needy = await task({
    test: REWARD,
    solution: 'echo ${KEY:?}',
    environment: { variables: { KEY: '${A_KEY}' } },
  });
  expect((await check(needy)).problem).toMatch(
    /scores 0, no more than doing nothing.*exit code 1.*A_KEY.*passEnv.*\n.*KEY: parameter/,
  );
  expect(await rememberedCheck(store, await pairOf(needy), settings)).toBeUndefined();
});

test('a solution that fails once gets a second run', async () => {
  const unlucky = await task({ test: REWARD, solution: 'false' });
  const open = sandboxes.open.bind(sandboxes);
  const lucky = await task({ test: REWARD, solution });
  const runs = [unlucky, unlucky, lucky];
  jest
    .spyOn(sandboxes, 'open')
    .mockImplementation((request, signal) => open({ ...request, task: runs.shift()! }, signal));
  expect(await check(unlucky)).toMatchObject({ problem: null, untouched: 0, solved: 1 });
});

test('a verifier whose install fails is a problem, never a 0', async () => {
  const offline = await task({ test: `pytest-of-ours; echo 'No matching distribution found for pytest'; ${REWARD}` });
  expect(await check(offline)).toMatchObject({ untouched: null, problem: expect.stringMatching(/install failed/) });
  expect((await verifyUntouched(fixture, offline, settings, { reports: false }, never)).score).toBeNull();
});

test('a verifier that reports only on finished work is not expected to report', async () => {
  const early = await task({ test: `[ -f answer ] && ${REPORT}; ${REWARD}`, solution });
  expect(await check(early)).toMatchObject({ problem: null, untouched: 0, solved: 1, reports: false });
});

test('a verifier that crashes on missing output passes, and doing nothing scores 0', async () => {
  const crashing = await task({ test: 'cp answer /logs/verifier/reward.txt', solution });
  expect(await check(crashing)).toMatchObject({ problem: null, untouched: null, solved: 1, reports: false });
  expect((await verifyUntouched(fixture, crashing, settings, { reports: false }, never)).score).toBe(0);
});

test('a task that will not build is a problem, and a rubric task only has to start', async () => {
  expect((await check(await task({ dockerfile: 'RUNN' }))).problem).toMatch(/will not build/);
  const rubric: Task = { ...(await task()), scoring: { kind: 'rubric', rubric: { context: null, items: [] } } };
  expect(await check(rubric)).toMatchObject({ problem: null, untouched: null, solved: null });
});
