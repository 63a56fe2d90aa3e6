import { commit } from '../../activities/planning/commit';
import { split } from '../../activities/fit/split';
import { Running } from '../../activities/running';
import { sha256 } from '../../activities/store/blobs';
import { CampaignRecords } from '../../activities/store/campaign';
import { cellId } from '../../activities/store/ids';
import { MemoryStore } from '../../activities/store/memory';
import { totalSpend } from '../../activities/models/spend';
import { parseCampaign } from '../../config/parse';
import type { Plan } from '../../config/records/campaign';
import type { Cell, Rollout } from '../../config/records/rollout';

export const ORIGINAL = sha256('the original skill');

/** A plan over tasks that exist by name alone. */
export function planOf(written: object, tasks = 3): Plan {
  const campaign = parseCampaign({
    models: { small: 'ollama/small', big: 'ollama/big' },
    tasks: ['tasks'],
    ...written,
  });
  const pairs = Array.from({ length: tasks }, (_, index) => ({
    benchmark: 'tasks',
    task: `task-${index}`,
    snapshot: sha256(`task-${index}`),
    skill: ORIGINAL,
    scoring: 'verifier' as const,
  }));
  const splits = Object.fromEntries(
    campaign.experiments.filter((one) => one.kind === 'fit').map(({ name, seed }) => [name, split(pairs, seed)]),
  );
  return {
    format: 1,
    id: 'campaign',
    version: '0',
    createdAt: '2027-01-01T00:00:00.000Z',
    campaign,
    pairs,
    leftOut: [],
    prompts: {},
    splits,
  };
}

export async function runningOf(plan: Plan): Promise<Running> {
  const records = new CampaignRecords(new MemoryStore(), plan.id);
  await commit(records, plan);
  return new Running(records, plan);
}

export function rolloutOf(cell: Cell, score: number | null, skill = ORIGINAL): Rollout {
  const at = '2027-01-01T00:00:00.000Z';
  const ran = {
    ending: 'finished' as const,
    body: sha256('body'),
    steps: 1,
    checks: [],
    spend: totalSpend([]),
    servedModels: [],
    restarts: [],
  };
  return {
    format: 1,
    id: cellId(cell),
    cell,
    score,
    reason: null,
    skill,
    revision: null,
    judge: null,
    ...ran,
    startedAt: at,
    endedAt: at,
  };
}
