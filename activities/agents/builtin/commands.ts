import { z } from 'zod';
import type { ToolCall } from '../../models/model';
import { Wrecked, type Sandbox } from '../../sandbox/sandbox';
import { StartOver, type Job } from '../agent';
import { outOfTime, type End } from '../endings';
import { failure, readFile, result, runCall } from './tools';

/** The longest that one command may run. */
export const MAX_COMMAND_SECONDS = 600;

/** `refundMs` is the time that crowding had added to the commands before this one, and is given back. */
export const outcome = result.extend({ wrecked: z.boolean().optional(), refundMs: z.number().optional() });
export type Outcome = z.infer<typeof outcome>;

async function attempt(call: ToolCall, sandbox: Sandbox, seconds: number): Promise<Outcome> {
  try {
    return await runCall(call, sandbox, seconds);
  } catch (error) {
    if (!(error instanceof Wrecked)) throw error;
    return { ...failure(error.message), wrecked: true };
  }
}

const status = ({ wrecked, exitCode, failed }: Outcome): string => {
  if (wrecked) return 'a wrecked container';
  return exitCode === null ? (failed ? 'a failure' : 'success') : `exit code ${exitCode}`;
};

/** Runs a rollout's calls, new or recorded, against its time limit. */
export class Commands {
  private ms = 0;
  /** What the same calls have taken in this container. */
  private msHere = 0;
  /** Set once no further call can run. */
  end: End | undefined;

  /** `finished`: the journal holds the whole rollout, so no model will act on what a replay leaves behind. */
  constructor(
    private readonly job: Pick<Job, 'sandbox' | 'limits'>,
    private readonly finished: boolean,
  ) {}

  async run(call: ToolCall): Promise<Outcome> {
    if (this.end) return failure('Not run: the rollout had ended.');
    const { sandbox, limits } = this.job;
    const refundMs = sandbox.alone ? Math.max(0, this.ms - this.msHere) : 0;
    const left = limits.seconds - (this.ms - refundMs) / 1000;
    const ran = await attempt(call, sandbox, Math.min(left, MAX_COMMAND_SECONDS));
    // A timer may fire a moment early, which must not leave the model a sliver of time and another step.
    const ms = ran.timedOut && left <= MAX_COMMAND_SECONDS ? Math.max(ran.ms, Math.ceil(left * 1000)) : ran.ms;
    this.msHere += ms;
    return this.charge({ ...ran, ms, ...(refundMs > 0 && { refundMs }) });
  }

  /** Brings the container to where the call left it, and gives what the model saw then. */
  async replay(call: ToolCall, recorded: Outcome, step: number): Promise<Outcome> {
    if (this.end) return recorded;
    if (call.name !== readFile.name) {
      // A command that ended by itself gets room to do so again on a slower machine.
      const seconds = recorded.timedOut ? recorded.ms / 1000 : 2 * MAX_COMMAND_SECONDS;
      const again = await attempt(call, this.job.sandbox, seconds);
      if (this.diverged(recorded, again)) {
        throw new StartOver(`Step ${step} gave ${status(again)} when replayed, and ${status(recorded)} at first.`);
      }
      this.msHere += again.ms;
    }
    return this.charge(recorded);
  }

  /** A finished rollout is given up only for work that it had done and that is now lost. */
  private diverged(recorded: Outcome, again: Outcome): boolean {
    // A wreck that does not come again was not the command's doing.
    if (again.wrecked !== recorded.wrecked) return true;
    return this.finished ? again.failed && !recorded.failed : status(again) !== status(recorded);
  }

  private charge(charged: Outcome): Outcome {
    this.ms += charged.ms - (charged.refundMs ?? 0);
    if (charged.wrecked) this.end = { ending: 'wrecked', reason: charged.output };
    else if (this.ms >= this.job.limits.seconds * 1000) this.end = outOfTime(this.job.limits);
    return charged;
  }
}
