import { Context } from '@temporalio/activity';
import { InputError } from '../config/faults';
import type { Revision, RewriteRequest } from '../config/records/rewrite';
import type { Executed, List, Run, Schedule, Stage, Summary, Trial } from '../config/work';
import { Attempts } from './attempts';
import { Campaigns, type Work } from './campaigns';
import type { Dependencies } from './dependencies';
import { diagnoseRollout, undiagnosed } from './diagnoses';
import { finish, markEnded, type End } from './ending';
import { recount } from './fit/recount';
import { FitSteps } from './fit/steps';
import { check, unchecked } from './planning/checks';
import { setPaused } from './planning/commit';
import { readPage } from './planning/lists';
import { schedule } from './planning/schedule';
import { checkId, planFor } from './planning/start';
import { unscoredStages } from './planning/unscored';
import { adapt, gateProposal } from './rewrites';
import { execute } from './rollout/execute';
import { Turns } from './rollout/turns';
import { Running } from './running';
import { openCampaign } from './store/campaign';

/** An activity that finds its record returns it, so any of them may run again. */
export interface Activities {
  plan(id: string, input: unknown): Promise<{ run: Run; checks: Stage }>;
  reopen(id: string): Promise<Run>;
  check(run: Run, task: { benchmark: string; task: string }): Promise<string | null>;
  schedule(run: Run): Promise<Schedule>;
  page(list: List, from: number, to: number): Promise<unknown[]>;

  execute(run: Run, trial: Trial): Promise<Executed>;
  adapt(run: Run, request: RewriteRequest): Promise<string>;
  gate(run: Run, id: string): Promise<Revision>;
  diagnose(run: Run, id: string): Promise<string | null>;

  practice(run: Run, experiment: string, round: number): Promise<Stage>;
  failures(run: Run, experiment: string, round: number): Promise<RewriteRequest | null>;
  race(run: Run, experiment: string, heat: number): Promise<Stage | null>;
  heldOut(run: Run, experiment: string): Promise<Stage>;

  undiagnosed(run: Run): Promise<Stage>;
  unscored(run: Run): Promise<Stage[]>;
  setPaused(id: string, paused: boolean): Promise<void>;
  report(id: string, end: End | null): Promise<Summary>;
}

/** How many workers poll this activity's task queue, by which windows are sized. */
async function countWorkers(): Promise<number> {
  const { client, info } = Context.current();
  const queue = { namespace: client.options.namespace, taskQueue: { name: info.taskQueue } };
  const { pollers } = await client.workflowService.describeTaskQueue(queue);
  return Math.max(1, new Set(pollers.map(({ identity }) => identity)).size);
}

export function createActivities(dependencies: Dependencies, campaigns = new Campaigns(dependencies)): Activities {
  const { blobs, store, environment } = dependencies;
  const attempts = new Attempts();
  const turns = new Turns();
  const within = <T>(run: Run, body: (work: Work) => Promise<T>): Promise<T> =>
    attempts.run((attempt) => campaigns.within(run, attempt, body));
  const fitting = <T>(run: Run, experiment: string, body: (steps: FitSteps) => Promise<T>): Promise<T> =>
    within(run, async ({ running }) => body(await FitSteps.open(running, experiment, await countWorkers())));

  return {
    plan: (id, input) =>
      attempts.run(async ({ signal }) => {
        const records = campaigns.records(checkId(id));
        const plan = await planFor(input, records, dependencies, signal).catch(async (error: unknown) => {
          const started = error instanceof InputError && (await records.state.get())?.state === 'running';
          if (started) await markEnded(records, { state: 'failed', reason: error.message });
          throw error;
        });
        return {
          run: { id, plan: await blobs.addRecord(plan) },
          checks: await unchecked(new Running(records, plan), await countWorkers()),
        };
      }),
    reopen: (id) =>
      attempts.run(async () => {
        const records = await openCampaign(store, id);
        // Cancelling leaves a campaign paused.
        if ((await records.state.require()).state !== 'running') await setPaused(records, false);
        return { id, plan: await blobs.addRecord(await records.plan.require()) };
      }),
    check: (run, task) => within(run, (work) => check(work, task)),
    schedule: (run) => within(run, async ({ running }) => schedule(running, await countWorkers())),
    page: (list, from, to) => attempts.run(() => readPage(blobs, list, from, to)),

    execute: (run, trial) => within(run, (work) => execute(work, turns, trial)),
    adapt: (run, request) => within(run, (work) => adapt(work, request)),
    gate: (run, id) => within(run, (work) => gateProposal(work, id)),
    diagnose: (run, id) => within(run, (work) => diagnoseRollout(work, id)),

    practice: (run, experiment, round) => fitting(run, experiment, (steps) => steps.practice(round)),
    failures: (run, experiment, round) => fitting(run, experiment, (steps) => steps.failures(round)),
    race: (run, experiment, heat) => fitting(run, experiment, (steps) => steps.race(heat)),
    heldOut: async (run, experiment) => {
      await within(run, ({ running }) => recount(running));
      return fitting(run, experiment, (steps) => steps.heldOut());
    },

    undiagnosed: (run) => within(run, async ({ running }) => undiagnosed(running, await countWorkers())),
    unscored: (run) => within(run, async ({ running }) => unscoredStages(running, await countWorkers())),
    setPaused: (id, paused) => attempts.run(() => setPaused(campaigns.records(id), paused)),
    report: (id, end) =>
      attempts.run(async () => {
        await campaigns.flush(id);
        return finish(campaigns.records(id), environment, end);
      }),
  };
}
