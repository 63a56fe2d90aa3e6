import { allHandlersFinished, condition, setHandler } from '@temporalio/workflow';
import type { Progress, Run } from '../config/work';
import { step } from './activities';
import { advancedSignal, pauseSignal, progressQuery, resumeSignal, retrySignal } from './messages';
import { retryUnscored } from './retry';

export interface Control {
  /** Signals that came before the plan are acted on now. */
  begin(run: Run): void;
  /** Waits for what signals have set off. */
  settle(): Promise<void>;
}

/** A campaign's query and signals. A signal reaches no child or activity, so a pause goes through the store. */
export function answerMessages(progress: Progress): Control {
  setHandler(progressQuery, () => progress);
  setHandler(advancedSignal, ({ scored, unscored }) => {
    progress.scored += scored;
    progress.unscored += unscored;
  });
  return {
    begin(run) {
      let writes: Promise<unknown> = Promise.resolve();
      const setPaused = async (paused: boolean, how?: 'written'): Promise<void> => {
        progress.paused = paused;
        if (how === 'written') return;
        writes = writes.then(() => step(paused ? 'pause' : 'resume').setPaused(run.id, paused)).catch(() => undefined);
        await writes;
      };
      let retries = 0;
      setHandler(pauseSignal, (how) => setPaused(true, how));
      setHandler(resumeSignal, (how) => setPaused(false, how));
      setHandler(retrySignal, () => retryUnscored(run, String(++retries)).catch(() => undefined));
    },
    settle: () => condition(allHandlersFinished),
  };
}
