import type { Job, Stage } from '../../config/work';
import type { Running } from '../running';
import { storeStage } from './lists';
import { demandOf } from './schedule';

/** What `retry` does, in order: the rewrites that an endpoint would not take, then the unscored cells. */
export async function unscoredStages({ records, plan: { campaign } }: Running, workers: number): Promise<Stage[]> {
  const scored = new Set(await records.scored.ids());
  const cells = (await records.unscored.all()).records.filter(({ id }) => !scored.has(id));
  const refused = new Set(cells.flatMap(({ revision }) => (revision?.outcome === null ? revision.id : [])));
  const rewrites = (await records.failedRewrites.all()).records.filter(({ id }) => refused.has(id));
  const window = Math.max(
    1,
    ...[...new Set(cells.map(({ cell }) => cell.executor))].map((model) => demandOf(campaign, model, workers)),
  );
  const executions = cells.map(({ cell, revision }): Job => ({
    kind: 'execute',
    trial: { cell, rewrite: revision?.id ?? null },
  }));
  return [
    await storeStage(
      records.blobs,
      'retry-rewrites',
      rewrites.map(({ request }): Job => ({ kind: 'rewrite', request })),
      window,
    ),
    await storeStage(records.blobs, 'retry', executions, window),
  ];
}
