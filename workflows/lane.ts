import { executeChild, getExternalWorkflowHandle, workflowInfo } from '@temporalio/workflow';
import type { PairWork, Run, Stage, Tally } from '../config/work';
import { label } from './activities';
import { advancedSignal } from './messages';
import { workPage, type Bookmark } from './pages';
import { pair } from './pair';

/** One experiment, executor and benchmark: a bounded window of pairs. */
export async function lane(
  run: Run,
  stage: Stage & { reportEvery: number },
  bookmark: Bookmark = { from: 0 },
): Promise<void> {
  let tally: Tally = { scored: 0, unscored: 0 };
  let ended = 0;
  const report = async (): Promise<void> => {
    const news = tally;
    tally = { scored: 0, unscored: 0 };
    if (news.scored + news.unscored > 0) await getExternalWorkflowHandle(run.id).signal(advancedSignal, news);
  };
  const runPair = async (work: PairWork): Promise<void> => {
    const result = await executeChild(pair, {
      workflowId: `${workflowInfo().workflowId}/${work.name}`,
      staticSummary: label(work.name),
      args: [run, work],
    });
    tally.scored += result.scored;
    tally.unscored += result.unscored;
    if (++ended % stage.reportEvery === 0) await report();
  };
  await workPage(run, stage, bookmark, runPair, report);
}
