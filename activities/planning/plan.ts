import type { Campaign } from '../../config/campaign';
import type { Environment } from '../../config/environment';
import { builtinArms } from '../../config/experiment';
import { InputError, messageOf } from '../../config/faults';
import { version } from '../../config/package';
import { armsOf } from '../../config/parse';
import { notAmong } from '../../config/problems';
import { prompt } from '../../config/prompts';
import type { Plan } from '../../config/records/campaign';
import { FORMAT, type Hash } from '../../config/records/format';
import type { LeftOut, Pair } from '../../config/records/task';
import { sum } from '../analysis/numbers';
import { split } from '../fit/split';
import { loadSkill } from '../skills/bundle';
import type { Blobs } from '../store/blobs';
import { paperPrompt } from '../tasks/fetched';
import { loadTasks } from '../tasks/load';
import { readText } from '../tasks/text';
import { countCells } from './cells';

/** Some ninety times the paper's largest experiment. */
export const MAX_CELLS = 1_000_000;

const NO_SKILL =
  "It has no skill. Give it one under environment/skills/, or name one with --skill or the campaign's `skill` key.";

/** Snapshots all that a campaign names, so that later edits change nothing and any worker can run any cell. */
export async function makePlan(id: string, campaign: Campaign, blobs: Blobs, environment: Environment): Promise<Plan> {
  const prompts = await snapshotPrompts(campaign, blobs, environment);
  const { pairs, leftOut } = await snapshotPairs(campaign, blobs, environment);
  const splits = Object.fromEntries(
    campaign.experiments
      .filter((experiment) => experiment.kind === 'fit')
      .map(({ name, seed }) => [name, split(pairs, seed)]),
  );
  const createdAt = new Date().toISOString();
  const plan: Plan = { format: FORMAT, id, version, createdAt, campaign, pairs, leftOut, prompts, splits };
  refuseUnrunnable(plan);
  // Through JSON, as a stored plan has been, so that the two can be compared.
  return JSON.parse(JSON.stringify(plan)) as Plan;
}

async function snapshotPairs(
  campaign: Campaign,
  blobs: Blobs,
  environment: Environment,
): Promise<{ pairs: Pair[]; leftOut: LeftOut[] }> {
  const { image, dockerfile } = campaign.sandbox;
  const named = campaign.skill === undefined ? null : await loadSkill(campaign.skill, blobs);
  const loaded = await loadTasks(campaign.tasks, { blobs, environment, image, dockerfile });
  const pairs = loaded.pairs.map((pair) => ({ ...pair, skill: named ?? pair.skill }));
  const bare = pairs
    .filter(({ skill }) => skill === null)
    .map(({ benchmark, task }) => ({ benchmark, task, reason: NO_SKILL }));
  return { pairs: pairs.filter(({ skill }) => skill !== null), leftOut: [...loaded.leftOut, ...bare] };
}

async function snapshotPrompts(
  campaign: Campaign,
  blobs: Blobs,
  environment: Environment,
): Promise<Record<string, Hash>> {
  const textOf = async (arm: string): Promise<string> => {
    if (builtinArms.some((name) => name === arm)) return prompt(arm);
    const file = campaign.arms[arm];
    if (file === undefined) return paperPrompt(environment, arm);
    const text = await readText(file).catch((error: unknown) => {
      throw new InputError(`arms.${arm}: ${messageOf(error)}`);
    });
    if (text.trim() === '')
      throw new InputError(`arms.${arm}: ${file} is empty. Write the rewriter's system prompt in it.`);
    return text;
  };
  const prompts: Record<string, Hash> = {};
  for (const arm of new Set(campaign.experiments.flatMap(armsOf)))
    prompts[arm] = await blobs.add(Buffer.from(await textOf(arm)));
  return prompts;
}

function refuseUnrunnable(plan: Plan): void {
  const { campaign, pairs, leftOut } = plan;
  if (pairs.length === 0) {
    throw new InputError(
      ['No task can be run.', ...leftOut.slice(0, 20).map(({ task, reason }) => `  ${task}: ${reason}`)].join('\n'),
    );
  }
  const judged = pairs.find(({ scoring }) => scoring === 'rubric');
  if (judged && campaign.judge === undefined) {
    throw new InputError(
      `The task ${judged.task} is scored by a rubric. Name a model with --judge or the campaign's \`judge\` key.`,
    );
  }
  const benchmarks = [...new Set([...pairs, ...leftOut].map(({ benchmark }) => benchmark))];
  const stray = Object.keys(typeof campaign.agent === 'string' ? {} : campaign.agent).find(
    (name) => !benchmarks.includes(name),
  );
  if (stray !== undefined)
    throw new InputError(`agent: no task is of a benchmark named ${stray}. ${notAmong(stray, benchmarks)}`);
  const cells = sum(Object.values(countCells(plan, pairs)));
  if (cells > MAX_CELLS) {
    throw new InputError(
      `The campaign has ${cells} cells, and the limit is ${MAX_CELLS}. Split it, or use fewer repeats or rounds.`,
    );
  }
}
