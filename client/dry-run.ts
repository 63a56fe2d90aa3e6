import { sum } from '../activities/analysis/numbers';
import { smallestGain, smallestHeldOutGain } from '../activities/analysis/power';
import { countCells } from '../activities/planning/cells';
import { reconcile } from '../activities/planning/commit';
import { ASSUMED, estimate } from '../activities/planning/estimate';
import type { CampaignRecords } from '../activities/store/campaign';
import type { Plan } from '../config/records/campaign';
import { print, printJson, table } from './output';

export async function printDryRun(records: CampaignRecords, next: Plan, json = false): Promise<void> {
  const { plan } = await reconcile(records, next, false);
  const { id, campaign, pairs, splits } = plan;
  const scored = new Set(await records.scored.ids());
  const arms = countCells(plan, pairs);
  const cells = sum(Object.values(arms));
  const models = await estimate(plan, records.blobs, scored);
  const gains = campaign.experiments.map((experiment) => {
    const size =
      experiment.kind === 'fit'
        ? { tasks: splits[experiment.name]?.heldOut.length ?? 0, repeats: experiment.trials }
        : { tasks: pairs.length, repeats: campaign.repeats };
    const gain =
      experiment.kind === 'fit' ? smallestHeldOutGain({ tasks: size.tasks, trials: size.repeats }) : smallestGain(size);
    return { experiment: experiment.name, ...size, smallestGain: gain };
  });
  if (json)
    return printJson({
      id,
      tasks: pairs.length,
      leftOut: plan.leftOut,
      cells,
      arms,
      scored: scored.size,
      models,
      gains,
      assumed: ASSUMED,
    });

  const count = (value: number): string => value.toLocaleString('en');
  const byArm = Object.entries(arms).map(([arm, total]) => `${arm} ${count(total)}`);
  const atMost = Object.keys(splits).length > 0 ? 'at most ' : '';
  print(
    `${id}: ${count(pairs.length)} tasks, ${atMost}${count(cells)} cells (${byArm.join(', ')}), ${count(scored.size)} scored already.\n`,
  );
  print(
    table(
      ['model', 'rollouts', 'rewrites', 'calls', 'tokens in', 'tokens out', 'cost'],
      models.map(({ model, rollouts, rewrites, calls, inputTokens, outputTokens, costUsd }) => [
        model,
        ...[rollouts, rewrites, calls, inputTokens, outputTokens].map(count),
        costUsd === null ? 'no price' : `$${costUsd.toFixed(2)}`,
      ]),
    ),
  );
  print(
    `\nCalls, tokens and cost assume ${Math.min(ASSUMED.steps, campaign.limits.steps)} steps a rollout and no prompt caching. Real ones can be several times more or less.`,
  );
  for (const { experiment, tasks, repeats, smallestGain: gain } of gains) {
    const size = `${experiment}: with ${tasks} tasks run ${repeats === 1 ? 'once' : `${repeats} times`}`;
    print(
      gain === null
        ? `${size}, no gain is likely to be shown. Add tasks.`
        : `${size}, the smallest gain likely to be shown is about ${Math.round(gain * 100)} points.`,
    );
  }
}
