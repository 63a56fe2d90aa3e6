import { z } from 'zod';
import { Fault } from '../../config/faults';
import { FORMAT, hash } from '../../config/records/format';
import { rolloutBody, type Rollout, type RolloutBody, type Verdict } from '../../config/records/rollout';
import type { Trajectory } from '../../config/records/trajectory';
import { Wrecked, type Sandbox } from '../sandbox/sandbox';
import { checkTask, verifyUntouched } from '../scoring/check';
import { judge } from '../scoring/judge';
import { verify } from '../scoring/verifier';
import { collectWork } from '../scoring/work';
import { cellId } from '../store/ids';
import { Journal } from '../store/journal';
import { perform, type Performance, type Rolling } from './perform';

export interface Scored {
  body: RolloutBody;
  judge: Rollout['judge'];
}

function noVerdict(problem: string | null): Verdict {
  return { score: null, problem, output: '', checks: [] };
}

function bodyOf(trajectory: Trajectory, verdict: Verdict): RolloutBody {
  return { format: FORMAT, trajectory, verdict, work: null };
}

/** The host may have killed what the executor seems to have. The replay starts the rollout over unless it happens again. */
async function performUnwrecked<T>(
  rolling: Rolling,
  inspect: (sandbox: Sandbox) => Promise<T>,
): Promise<Performance<T>> {
  const first = await perform(rolling, inspect);
  return first.trajectory.ending === 'wrecked' ? perform({ ...rolling, finished: true }, inspect) : first;
}

/** Leaving such a rollout out would flatter its arm. */
function executorsDoing({ problem, output }: Verdict): Verdict {
  return { score: 0, problem: `The executor's work could not be verified, twice: ${problem}`, output, checks: [] };
}

/**
 * A verifier that gives no valid verdict may be broken, or the agent's work may have hung or broken it. An untouched
 * container tells the two apart.
 */
export async function scoreByVerifier(rolling: Rolling): Promise<Scored> {
  const { work, task, cell } = rolling;
  const { dependencies, running, signal } = work;
  const settings = running.plan.campaign.sandbox;
  const check = await checkTask(dependencies, running.pair(cell), settings, signal);
  if (check.problem !== null) throw new Fault('task', `The task no longer passes its check: ${check.problem}`);
  const scored = (trajectory: Trajectory, verdict: Verdict): Scored => ({
    body: bodyOf(trajectory, verdict),
    judge: null,
  });
  const verdictOf = ({ trajectory, found }: Performance<Verdict>): Verdict =>
    found instanceof Wrecked ? noVerdict(found.message) : (found ?? noVerdict(trajectory.reason));

  const first = await performUnwrecked(rolling, (sandbox) => verify(sandbox, check));
  if (first.found === null || verdictOf(first).score !== null) return scored(first.trajectory, verdictOf(first));

  const verifierWorks = async (): Promise<boolean> =>
    (await verifyUntouched(dependencies, task, settings, check, signal)).score !== null;
  const broken = ({ problem, ...rest }: Verdict): Verdict => ({
    ...rest,
    problem: `The verifier gives no valid verdict on an untouched container either: ${problem}`,
  });
  if (!(await verifierWorks())) return scored(first.trajectory, broken(verdictOf(first)));

  const second = await perform({ ...rolling, finished: true }, (sandbox) => verify(sandbox, check));
  const verdict = verdictOf(second);
  if (second.found === null || verdict.score !== null) return scored(second.trajectory, verdict);
  // A registry that comes and goes could have failed both of the executor's verifications and spared the one between.
  return scored(second.trajectory, (await verifierWorks()) ? executorsDoing(verdict) : broken(verdict));
}

/** What the judge is shown is stored first, so that waiting for a judge holds no container and runs no command again. */
export async function scoreByJudge(rolling: Rolling): Promise<Scored> {
  const { work, task, cell } = rolling;
  const { blobs, store } = work.dependencies;
  const { records, plan } = work.running;
  const kept = await Journal.open(store, records.journal(`${cellId(cell)}.work`));
  const [stored] = kept.entries(z.object({ body: hash }));
  const body = stored ? await blobs.readRecord(rolloutBody, stored.body) : await performForJudge(rolling);
  if (body.work === null) return { body, judge: null };
  if (!stored) await kept.append({ body: await blobs.addRecord(body) });

  const name = plan.campaign.judge ?? '';
  const replies = `${cellId(cell)}.judge`;
  const model = await work.journaledModel(name, replies);
  const { verdict, spend } = await judge({ model, task, trajectory: body.trajectory, work: body.work }, work.signal);
  if (verdict.score === null) await (await Journal.open(store, records.journal(replies))).restart('No valid verdict.');
  return { body: { ...body, verdict }, judge: { model: name, spend } };
}

async function performForJudge(rolling: Rolling): Promise<RolloutBody> {
  const first = await performUnwrecked(rolling, collectWork);
  const { trajectory, found } =
    first.found instanceof Wrecked ? await perform({ ...rolling, finished: true }, collectWork) : first;
  if (found instanceof Wrecked) return bodyOf(trajectory, executorsDoing(noVerdict(found.message)));
  return { ...bodyOf(trajectory, noVerdict(trajectory.reason)), work: found };
}
