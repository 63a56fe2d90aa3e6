import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Spend } from '../../config/records/format';
import { rolloutBody, type Rollout, type RolloutBody } from '../../config/records/rollout';
import type { Step } from '../../config/records/trajectory';
import { unlessDamaged, type CampaignData } from '../analysis/data';
import type { Blobs } from '../store/blobs';

/** ATIF leaves out what is unknown, as JSON does an undefined value. */
function metricsOf({ usage, costUsd }: Spend, prefix = ''): object {
  return {
    [`${prefix}prompt_tokens`]: usage?.input,
    [`${prefix}completion_tokens`]: usage?.output,
    [`${prefix}cached_tokens`]: usage?.cacheRead,
    [`${prefix}cost_usd`]: costUsd ?? undefined,
  };
}

function stepsOf({ at, text, reasoning, calls, notice, spend, servedModel }: Step): object[] {
  const reply = {
    timestamp: at,
    source: 'agent',
    model_name: servedModel ?? undefined,
    message: text,
    reasoning_content: reasoning || undefined,
    ...(calls.length > 0 && {
      tool_calls: calls.map((call) => ({ tool_call_id: call.id, function_name: call.name, arguments: call.arguments })),
      observation: { results: calls.map(({ id, output }) => ({ source_call_id: id, content: output })) },
      extra: { calls: calls.map(({ id, failed, exitCode }) => ({ id, failed, exitCode })) },
    }),
    metrics: metricsOf(spend),
  };
  return notice === null ? [reply] : [reply, { source: 'user', message: notice }];
}

/** A rollout in Harbor's trajectory format. What ATIF has no key for goes in `extra`. */
function atifOf(rollout: Rollout, { trajectory, verdict }: RolloutBody, model: string): object {
  const { id, cell, score, reason, skill, spend } = rollout;
  const steps = [
    ...(trajectory.system ? [{ source: 'system', message: trajectory.system }] : []),
    { source: 'user', message: trajectory.prompt },
    ...trajectory.steps.flatMap(stepsOf),
  ];
  return {
    schema_version: 'ATIF-v1.6',
    session_id: id,
    agent: { ...trajectory.agent, model_name: model },
    steps: steps.map((step, index) => ({ step_id: index + 1, ...step })),
    final_metrics: { ...metricsOf(spend, 'total_'), total_steps: steps.length },
    extra: { ...cell, score, reason, skill, ending: trajectory.ending, checks: verdict.checks },
  };
}

/** Writes `<rollout id>.json` for each rollout that ran, and says how many. Damaged bodies are added to `data`. */
export async function writeAtif(blobs: Blobs, data: CampaignData, folder: string): Promise<number> {
  await mkdir(folder, { recursive: true });
  const limit = pLimit(8);
  const write = async (rollout: Rollout): Promise<boolean> => {
    const body = rollout.body && (await unlessDamaged(blobs.readRecord(rolloutBody, rollout.body), data.damaged));
    if (!body) return false;
    const { executor } = rollout.cell;
    const atif = atifOf(rollout, body, data.plan.campaign.models[executor]?.model ?? executor);
    await writeFile(join(folder, `${encodeURIComponent(rollout.id)}.json`), JSON.stringify(atif, null, 2), {
      flag: 'wx',
    });
    return true;
  };
  return (await Promise.all(data.rollouts.map((rollout) => limit(write, rollout)))).filter(Boolean).length;
}
