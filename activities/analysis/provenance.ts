import type { Campaign } from '../../config/campaign';
import type { ModelSpec } from '../../config/model';
import type { Plan } from '../../config/records/campaign';
import type { CampaignData } from './data';
import { distinct, groupBy } from './groups';

/** What a write-up needs. A report gets passed around, so it names no server's address, key variable or local path. */
export interface Provenance
  extends
    Pick<Plan, 'version' | 'createdAt' | 'prompts' | 'pairs'>,
    Pick<Campaign, 'experiments' | 'repeats' | 'agent' | 'gate' | 'limits' | 'judge' | 'diagnoser'> {
  /** The first rollout's start and the last one's end. */
  startedAt: string | null;
  endedAt: string | null;
  /** `served` has the names that the server gave in its replies. More than one means that it changed on the way. */
  models: (Pick<ModelSpec, 'api' | 'model' | 'params' | 'tier' | 'toolCalls'> & { name: string; served: string[] })[];
  /** Rollouts that had to start over. */
  restarted: number;
}

export function provenanceOf({ plan, rollouts, rewrites }: CampaignData): Provenance {
  const { version, createdAt, prompts, pairs, campaign } = plan;
  const { experiments, repeats, agent, gate, limits, judge, diagnoser } = campaign;
  const replies = groupBy(
    [
      ...rollouts.map(({ cell, servedModels }) => ({ name: cell.executor, served: servedModels })),
      ...[...rewrites.values()].map(({ request, servedModel }) => ({
        name: request.place.rewriter,
        served: servedModel === null ? [] : [servedModel],
      })),
    ],
    ({ name }) => name,
  );
  return {
    version,
    createdAt,
    startedAt: rollouts.map(({ startedAt }) => startedAt).sort()[0] ?? null,
    endedAt:
      rollouts
        .map(({ endedAt }) => endedAt)
        .sort()
        .at(-1) ?? null,
    experiments,
    repeats,
    agent,
    gate,
    limits,
    judge,
    diagnoser,
    models: Object.entries(campaign.models).map(([name, { api, model, params, tier, toolCalls }]) => ({
      name,
      api,
      model,
      served: distinct(replies.get(name)?.flatMap(({ served }) => served) ?? []),
      params,
      tier,
      toolCalls,
    })),
    prompts,
    pairs,
    restarted: rollouts.filter(({ restarts }) => restarts.length > 0).length,
  };
}
