import type { SandboxSettings } from '../../config/campaign';
import { isFault } from '../../config/faults';
import { FORMAT } from '../../config/records/format';
import type { Verdict } from '../../config/records/rollout';
import { taskCheck, type Pair, type Task, type TaskCheck } from '../../config/records/task';
import { withheld } from '../sandbox/access';
import { Wrecked, type CommandResult, type Sandboxes, type VerifierRun } from '../sandbox/sandbox';
import { SharedWork } from '../shared-work';
import { sha256, type Blobs } from '../store/blobs';
import { Records } from '../store/records';
import type { Store } from '../store/store';
import { FAILED_SYSTEM_INSTALL, readChecks, verdictOf, type Expected } from './verifier';

interface Dependencies {
  sandboxes: Sandboxes;
  store: Store;
  blobs: Blobs;
}

const underWay = new WeakMap<Store, SharedWork<TaskCheck>>();
const passes = (store: Store): Records<TaskCheck> => new Records(store, 'checks', taskCheck);

function idOf({ snapshot }: Pair, { network, passEnv, passMounts, privileged, platform }: SandboxSettings): string {
  return sha256(JSON.stringify([snapshot, network, passEnv.toSorted(), passMounts.toSorted(), privileged, platform]));
}

function lastLines(output: string): string {
  return output.trim() ? `\n${output.trim().slice(-1500).split('\n').slice(-12).join('\n')}` : '';
}

async function runUntouched(
  sandboxes: Sandboxes,
  task: Task,
  settings: SandboxSettings,
  signal: AbortSignal,
): Promise<VerifierRun> {
  await using sandbox = await sandboxes.open({ task, skill: task.skill, settings }, signal);
  return await sandbox.verify();
}

async function runSolved(
  sandboxes: Sandboxes,
  task: Task,
  settings: SandboxSettings,
  signal: AbortSignal,
): Promise<{ solving: CommandResult; run: VerifierRun }> {
  await using sandbox = await sandboxes.open({ task, skill: task.skill, settings }, signal);
  const solving = await sandbox.solve();
  return { solving, run: await sandbox.verify() };
}

/**
 * Tells a broken verifier (no score) from one that an agent's work broke (a score). Some verifiers crash whenever the
 * task's output is missing: such a one is sound, and doing nothing earns 0, if it still rewards the reference solution.
 */
export async function verifyUntouched(
  { sandboxes }: Pick<Dependencies, 'sandboxes'>,
  task: Task,
  settings: SandboxSettings,
  expected: Expected,
  signal: AbortSignal,
): Promise<Verdict> {
  const untouched = verdictOf(await runUntouched(sandboxes, task, settings, signal), expected);
  if (untouched.score !== null || expected.reports || !task.solution) return untouched;
  try {
    const solved = verdictOf((await runSolved(sandboxes, task, settings, signal)).run, expected);
    return solved.score ? { ...untouched, score: 0, problem: null } : untouched;
  } catch (error) {
    if (error instanceof Wrecked) return untouched;
    throw error;
  }
}

/** Runs a task with no model, whatever is remembered. Throws only `passing` and `held` faults. */
async function runCheck(
  sandboxes: Sandboxes,
  task: Task,
  settings: SandboxSettings,
  signal: AbortSignal,
): Promise<TaskCheck> {
  const check: TaskCheck = {
    format: FORMAT,
    problem: null,
    untouched: null,
    solved: null,
    reports: false,
    withoutPackages: false,
  };
  const failed = (problem: string, output = ''): TaskCheck => ({
    ...check,
    problem: [problem, ...withheld(task, settings)].join(' ') + lastLines(output),
  });
  try {
    if (task.scoring.kind === 'rubric') {
      const sandbox = await sandboxes.open({ task, skill: task.skill, settings }, signal);
      await sandbox[Symbol.asyncDispose]();
      return check;
    }
    const first = await runUntouched(sandboxes, task, settings, signal);
    const untouched = verdictOf(first, { reports: false });
    check.untouched = untouched.score;
    check.withoutPackages = FAILED_SYSTEM_INSTALL.test(first.output);
    check.reports = untouched.score !== null && readChecks(first.files) !== null;
    if (!task.solution) return untouched.problem ? failed(untouched.problem, first.output) : check;

    const beatsNothing = ({ score }: Verdict): boolean => (score ?? 0) > (untouched.score ?? 0);
    let { solving, run } = await runSolved(sandboxes, task, settings, signal);
    // Real solutions draw random numbers and download things, so one failure may be bad luck.
    if (!beatsNothing(verdictOf(run, check)) && !solving.timedOut && !run.timedOut) {
      ({ solving, run } = await runSolved(sandboxes, task, settings, signal));
    }
    const solved = verdictOf(run, check);
    check.solved = solved.score;
    if (solved.score === null) return failed(`With its reference solution: ${solved.problem}`, run.output);
    if (beatsNothing(solved)) return check;
    const problem = `Its reference solution scores ${solved.score}, no more than doing nothing.`;
    if (solving.exitCode === 0) return failed(problem, run.output);
    const ending = solving.timedOut ? 'ran out of time' : `ended with exit code ${solving.exitCode}`;
    return failed(`${problem} It ${ending}.`, solving.output);
  } catch (error) {
    if (error instanceof Wrecked) return failed(`Its reference solution wrecks the container. ${error.message}`);
    if (isFault(error, 'task')) return failed(error.message);
    throw error;
  }
}

/** The pass of this task under these settings, if there has been one. */
export function rememberedCheck(store: Store, pair: Pair, settings: SandboxSettings): Promise<TaskCheck | undefined> {
  return passes(store).get(idOf(pair, settings));
}

/** Checks a task anew: a pass is remembered, and a failure takes an earlier pass away. */
export async function recheckTask(
  { sandboxes, store, blobs }: Dependencies,
  pair: Pair,
  settings: SandboxSettings,
  signal: AbortSignal,
): Promise<TaskCheck> {
  const check = await runCheck(sandboxes, await blobs.readTask(pair.snapshot), settings, signal);
  if (check.problem === null) await passes(store).put(idOf(pair, settings), check);
  else await passes(store).remove(idOf(pair, settings));
  return check;
}

/** Checks a task unless it has passed before. Callers at the same time share one run. */
export function checkTask(
  dependencies: Dependencies,
  pair: Pair,
  settings: SandboxSettings,
  signal: AbortSignal,
): Promise<TaskCheck> {
  const { store } = dependencies;
  const shared = underWay.get(store) ?? new SharedWork<TaskCheck>();
  underWay.set(store, shared);
  return shared.run(
    idOf(pair, settings),
    signal,
    async (stop) => (await rememberedCheck(store, pair, settings)) ?? recheckTask(dependencies, pair, settings, stop),
  );
}
