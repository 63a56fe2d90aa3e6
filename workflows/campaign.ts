import { CancellationScope, executeChild, isCancellation, setCurrentDetails, workflowInfo } from '@temporalio/workflow';
import type { Progress, Run, Schedule, Summary } from '../config/work';
import { label, reporting, step } from './activities';
import { runBatch } from './batch';
import { answerMessages } from './control';
import { fit } from './fit';
import { lane } from './lane';
import { failIf, inWindow, reasonOf, together } from './window';

/** Far below Temporal's limit on pending children. */
const LANES_AT_ONCE = 200;
/** About how many progress signals the lanes send in all, which keeps this history short at any size. */
const SIGNALS = 500;

/** Plans, checks the tasks, fans out, and reports. Its id is the campaign's. */
export async function campaign(input: unknown): Promise<Summary> {
  const id = workflowInfo().workflowId;
  const progress: Progress = { stage: 'planning', paused: false, total: 0, scored: 0, unscored: 0 };
  const control = answerMessages(progress);
  const enter = (stage: Progress['stage']): void => setCurrentDetails((progress.stage = stage));

  const { run, checks } = await step('snapshot the tasks, try the endpoints').plan(id, input);
  control.begin(run);
  try {
    enter('checking');
    await runBatch(run, checks);
    enter('running');
    const schedule = await step('what is missing').schedule(run);
    Object.assign(progress, { total: schedule.total, scored: schedule.scored });
    await fanOut(run, schedule);
    await control.settle();
    enter('diagnosing');
    if (schedule.diagnose) await runBatch(run, await step('failed rollouts').undiagnosed(run));
    await control.settle();
  } catch (error) {
    const end = isCancellation(error)
      ? { state: 'cancelled' as const, reason: null }
      : { state: 'failed' as const, reason: reasonOf(error) };
    await CancellationScope.nonCancellable(() => reporting(end.state).report(id, end));
    throw error;
  }
  enter('reporting');
  const summary = await CancellationScope.nonCancellable(() =>
    reporting('done').report(id, { state: 'done', reason: null }),
  );
  Object.assign(progress, { scored: summary.scored, unscored: summary.unscored });
  enter('ended');
  return summary;
}

async function fanOut(run: Run, { rewriting, lanes, fits }: Schedule): Promise<void> {
  const below = (name: string): { workflowId: string; staticSummary: string } => ({
    workflowId: `${run.id}/${name}`,
    staticSummary: label(name),
  });
  const reportEvery = Math.ceil(lanes.reduce((pairs, { list }) => pairs + list.length, 0) / SIGNALS);
  const rewrites = new Map(rewriting.map((stage) => [stage.name, runBatch(run, stage)]));
  const running = inWindow(lanes, LANES_AT_ONCE, async ({ after, ...stage }) => {
    for (const name of after) await rewrites.get(name);
    await executeChild(lane, { ...below(stage.name), args: [run, { ...stage, reportEvery }] });
  }).then(failIf);
  const fitting = fits.map(({ name, rounds }) => executeChild(fit, { ...below(name), args: [run, name, rounds] }));
  await together([...rewrites.values(), running, ...fitting], (part) => part);
}
