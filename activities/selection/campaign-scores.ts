import { InputError } from '../../config/faults';
import type { Plan } from '../../config/records/campaign';
import { taskKey } from '../analysis/groups';
import type { CampaignRecords } from '../store/campaign';
import { cellId } from '../store/ids';
import type { Score } from './select';

/**
 * Every cell that the campaign's `evaluate` experiments plan, on the tasks that passed their check. One that is
 * unscored, damaged or yet to run has no score.
 */
export async function campaignScores(
  records: CampaignRecords,
  plan: Plan,
): Promise<{ scores: Score[]; damaged: string[] }> {
  const experiments = plan.campaign.experiments.filter((experiment) => experiment.kind === 'evaluate');
  if (experiments.length === 0) {
    throw new InputError(
      `${plan.id} has no evaluate experiment. Run \`skillfit evaluate\` with models of all three tiers.`,
    );
  }
  const [rollouts, leftOut] = await Promise.all([records.scored.all(), records.leftOut.all()]);
  const scoreOf = new Map(rollouts.records.map(({ id, score }) => [id, score]));
  const failed = new Set(leftOut.records.map(taskKey));
  const scores: Score[] = [];
  for (const { benchmark, task } of plan.pairs.filter((pair) => !failed.has(taskKey(pair)))) {
    for (const { name: experiment, executors } of experiments) {
      for (const executor of executors) {
        for (let repeat = 1; repeat <= plan.campaign.repeats; repeat++) {
          for (const arm of ['no-skill', 'baseline']) {
            const id = cellId({ experiment, benchmark, task, executor, rewriter: null, arm, round: 0, repeat });
            scores.push({ benchmark, task, executor, withSkill: arm === 'baseline', score: scoreOf.get(id) ?? null });
          }
        }
      }
    }
  }
  return { scores, damaged: [...rollouts.damaged, ...leftOut.damaged].map(({ message }) => message) };
}
