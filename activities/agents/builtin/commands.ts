import type { ToolCall } from '../../models/model';
import { Wrecked, type Sandbox } from '../../sandbox/sandbox';
import { StartOver, type Job } from '../agent';
import { outOfTime, type End } from '../endings';
import { failure, readFile, runCall, type Result } from './tools';

/** The longest that one command may run. */
export const MAX_COMMAND_SECONDS = 600;

export type Outcome = Result & { wrecked?: boolean };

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
  /** Set once no further call can run. */
  end: End | undefined;

  /** `finished`: the journal holds the whole rollout, so no model will act on what a replay leaves behind. */
  constructor(
    private readonly job: Pick<Job, 'sandbox' | 'limits'>,
    private readonly finished: boolean,
  ) {}

  async run(call: ToolCall): Promise<Outcome> {
    if (this.end) return failure('Not run: the rollout had ended.');
    const left = this.job.limits.seconds - this.ms / 1000;
    const outcome = await attempt(call, this.job.sandbox, Math.min(left, MAX_COMMAND_SECONDS));
    // A timer may fire a moment early, which must not leave the model a sliver of time and another step.
    const usedUp = outcome.timedOut && left <= MAX_COMMAND_SECONDS;
    return this.charge(usedUp ? { ...outcome, ms: Math.max(outcome.ms, Math.ceil(left * 1000)) } : outcome);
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
    }
    return this.charge(recorded);
  }

  /** A finished rollout is given up only for work that it had done and that is now lost. */
  private diverged(recorded: Outcome, again: Outcome): boolean {
    // A wreck that does not come again was not the command's doing.
    if (again.wrecked !== recorded.wrecked) return true;
    return this.finished ? again.failed && !recorded.failed : status(again) !== status(recorded);
  }

  private charge(outcome: Outcome): Outcome {
    this.ms += outcome.ms;
    if (outcome.wrecked) this.end = { ending: 'wrecked', reason: outcome.output };
    else if (this.ms >= this.job.limits.seconds * 1000) this.end = outOfTime(this.job.limits);
    return outcome;
  }
}
