import { posix } from 'node:path';
import { agentOf } from '../../config/campaign';
import type { Hash } from '../../config/records/format';
import type { Cell } from '../../config/records/rollout';
import type { Task } from '../../config/records/task';
import type { Trajectory } from '../../config/records/trajectory';
import { StartOver } from '../agents/agent';
import type { Work } from '../campaigns';
import { Crowded, Wrecked, type Sandbox } from '../sandbox/sandbox';
import { skillDocuments } from '../skills/bundle';
import type { Journal } from '../store/journal';
import type { Turns } from './turns';

export interface Rolling {
  work: Work;
  turns: Turns;
  cell: Cell;
  task: Task;
  skill: Hash | null;
  journal: Journal;
  /** The journal is known to have reached its end, so the executor's endpoint need not be up. */
  finished: boolean;
  /** Called when a container is ready. */
  started(): void;
}

export interface Performance<T> {
  trajectory: Trajectory;
  /** What was found in the container afterwards; a `Wrecked` if nothing could be; null if the agent was cut short. */
  found: T | Wrecked | null;
}

/** An ending that is not the executor's doing, and so must never be scored. */
export function cutShort({ ending }: { ending: Trajectory['ending'] | null }): boolean {
  return ending === null || ending === 'rejected' || ending === 'crashed';
}

/** Runs the agent in a fresh container, going on from the journal, and then inspects what it left. */
export async function perform<T>(rolling: Rolling, inspect: (sandbox: Sandbox) => Promise<T>): Promise<Performance<T>> {
  for (let alone = false; ;) {
    try {
      return await performOnce(rolling, inspect, alone);
    } catch (error) {
      if (error instanceof Crowded) alone = true;
      else if (error instanceof StartOver) await rolling.journal.restart(error.message);
      else throw error;
    }
  }
}

async function performOnce<T>(
  rolling: Rolling,
  inspect: (sandbox: Sandbox) => Promise<T>,
  alone: boolean,
): Promise<Performance<T>> {
  const { work, cell, task, skill, journal } = rolling;
  const { dependencies, signal } = work;
  const { campaign } = work.running.plan;
  const agentName = agentOf(campaign, cell.benchmark);
  const agent = await dependencies.agent(agentName);
  const mounts = await agent.prepare(campaign.sandbox, signal);
  const documents = skill === null ? [] : await skillDocuments(dependencies.blobs, skill);

  using turn = await rolling.turns.take(work, cell.executor);
  // An outside agent that is handed back starts over, so on a draining worker it goes on for as long as it may.
  const model = await work.model(cell.executor, agentName === 'builtin' ? work.draining : undefined);
  if (!rolling.finished) await model.ready(signal);
  await using sandbox = await dependencies.sandboxes.open(
    { task, skill, settings: campaign.sandbox, mounts, alone },
    signal,
  );
  rolling.started();
  const trajectory = await agent.run({
    instruction: task.instruction,
    skills: documents.map(({ folder, text }) => ({ folder: posix.join(sandbox.skillsFolder, folder), text })),
    limits: { steps: campaign.limits.steps, seconds: campaign.limits.seconds ?? task.agent.seconds },
    waiting(fault) {
      work.draining.throwIfAborted();
      work.waiting(fault);
    },
    model,
    sandbox,
    journal,
    signal,
  });
  turn[Symbol.dispose]();

  if (cutShort(trajectory)) return { trajectory, found: null };
  try {
    return { trajectory, found: await inspect(sandbox) };
  } catch (error) {
    if (!(error instanceof Wrecked)) throw error;
    return { trajectory, found: error };
  }
}
