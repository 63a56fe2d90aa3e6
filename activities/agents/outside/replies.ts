import { z } from 'zod';
import { trajectory, type Trajectory } from '../../../config/records/trajectory';
import { reply, type ModelRequest, type Reply } from '../../models/model';
import { StartOver, type Job } from '../agent';
import { endOfFault, FINISHED, outOfSteps, type End } from '../endings';
import { completePatiently } from './patience';

/** `place` tells apart the conversations of an agent and its subagents, which may interleave otherwise in a replay. */
const replyLine = z.object({ place: z.string(), reply });
/** `lastMs` is the time that was charged after the last reply. */
const endLine = z.object({ trajectory, lastMs: z.number() });

/** What one run of an outside agent came to. */
export type Run = z.infer<typeof endLine>;

/** Where an outside agent's replies come from: the model, or the journal of a rollout that has finished. */
export interface Replies {
  next(place: string, request: ModelRequest, signal: AbortSignal): Promise<{ number: number; reply: Reply } | End>;
  /** How long the agent may now work, having used `spentMs`. */
  msLeft(spentMs: number): number;
  /** Gives the rollout's trajectory. */
  close(run: Run): Promise<Trajectory>;
}

function live(job: Job): Replies {
  let count = 0;
  return {
    async next(place, request, signal) {
      if (count >= job.limits.steps) return outOfSteps(job.limits);
      try {
        const fresh = await completePatiently(job, request, signal);
        await job.journal.append({ place, reply: fresh });
        return { number: ++count, reply: fresh };
      } catch (error) {
        return endOfFault(error);
      }
    },
    msLeft: (spentMs) => job.limits.seconds * 1000 - spentMs,
    async close(run) {
      if (run.trajectory.ending === 'time') await job.sandbox.afterTimeout(job.limits.seconds);
      if (!['rejected', 'crashed'].includes(run.trajectory.ending)) await job.journal.append(run);
      return run.trajectory;
    },
  };
}

function replayed(job: Job, lines: z.infer<typeof replyLine>[], first: Run, acting: string[]): Replies {
  const unused = lines.map((line, index) => ({ ...line, number: index + 1 }));
  const { ending, steps } = first.trajectory;
  return {
    next(place) {
      const at = unused.findIndex((line) => line.place === place);
      const [stored] = at < 0 ? [] : unused.splice(at, 1);
      return Promise.resolve(stored ?? FINISHED);
    },
    // Only the command that time cut short is cut short again. The others get room to finish on a slower machine.
    msLeft: (spentMs) =>
      unused.length === 0 && ending === 'time' ? first.lastMs : 2 * job.limits.seconds * 1000 + 60_000 - spentMs,
    close({ trajectory: again }) {
      if (again.ending === 'crashed' && unused.length === lines.length) return Promise.resolve(again);
      const lost = steps.findIndex(({ calls }, step) =>
        calls.some(({ name, failed }, at) => acting.includes(name) && !failed && again.steps[step]?.calls[at]?.failed),
      );
      if (unused.length > 0) {
        throw new StartOver(`The replay ended after ${again.steps.length} of the rollout's ${steps.length} steps.`);
      }
      if ((ending === 'wrecked') !== (again.ending === 'wrecked')) {
        throw new StartOver('The agent was killed in only one of the rollout and its replay.');
      }
      if (lost >= 0) throw new StartOver(`Step ${lost + 1} failed when replayed, and had succeeded at first.`);
      return Promise.resolve(first.trajectory);
    },
  };
}

/** Throws `StartOver` for a journal that stops short of its end. `acting` names the tools that change the container. */
export function repliesFor(job: Job, acting: string[]): Replies {
  const lines = job.journal.entries(z.union([replyLine, endLine]));
  const last = lines.at(-1);
  if (!last) return live(job);
  if (!('trajectory' in last)) {
    throw new StartOver(`The rollout was cut off at step ${lines.length}, and an outside agent cannot be resumed.`);
  }
  return replayed(
    job,
    lines.filter((line) => 'reply' in line),
    last,
    acting,
  );
}
