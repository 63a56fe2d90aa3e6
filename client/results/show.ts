import { readCampaign, unlessDamaged, type CampaignData } from '../../activities/analysis/data';
import { skillDiff } from '../../activities/analysis/diff';
import { groupsOf } from '../../activities/analysis/groups';
import { checkChanges, predecessors } from '../../activities/analysis/revisions';
import { scoreText } from '../../activities/analysis/wording';
import type { Blobs } from '../../activities/store/blobs';
import type { CampaignRecords } from '../../activities/store/campaign';
import { rolloutBody, type Rollout } from '../../config/records/rollout';
import { print, printJson, say, table } from '../output';
import { filtered, type CellFilter } from './filter';
import { damageText } from './print';
import { stepsText } from './steps';
import { shellWord } from '../shell-word';

export interface ShowOptions extends CellFilter {
  full?: boolean;
  json?: boolean;
}

/** What tells one chain from another. */
const PLACE = ['experiment', 'phase', 'benchmark', 'task', 'executor', 'arm', 'rewriter', 'repeat'] as const;

type Chain = [Rollout, ...Rollout[]];

const resultOf = ({ score }: Rollout): string => (score === null ? 'unscored' : scoreText(score));

/** Shows as much as the flags leave: a list of chains, one chain, or one rollout. */
export async function show(records: CampaignRecords, options: ShowOptions): Promise<void> {
  const data = await readCampaign(records);
  const chains = groupsOf(filtered(data.rollouts, options), ({ cell }) => PLACE.map((part) => cell[part]));
  const [chain] = chains;
  if (chain && chains.length === 1) {
    // A chain of one rollout with no rewrite has nothing to show but that rollout.
    const one = options.round !== undefined || (chain.length === 1 && !chain[0].revision);
    await (one ? showRollout : showChain)(records.blobs, data, chain, options);
  } else if (options.json) printJson({ rollouts: chains.flat() });
  else if (chain) listChains(records.id, chains, options);
  else say(`No rollout has ended yet. \`skillfit status ${records.id}\` says how far it is.`);
  if (data.damaged.length > 0) say(damageText(data.damaged));
}

function listChains(id: string, chains: Chain[], options: CellFilter): void {
  const cells = chains.map(([{ cell }]) => cell);
  const differing = PLACE.filter((part) => new Set(cells.flatMap((cell) => cell[part] ?? [])).size > 1);
  const rows = chains.map((chain) => [
    ...differing.map((part) => `${chain[0].cell[part] ?? ''}`),
    chain.map((rollout) => `${rollout.cell.round}: ${resultOf(rollout)}`).join('  '),
  ]);
  print(table([...differing, 'round: score'], rows));
  const example = cells.find(({ rewriter }) => rewriter !== null) ?? cells[0]!;
  const named = PLACE.filter((part) => example[part] && (differing.includes(part) || options[part] !== undefined));
  say(
    `\nFor one chain's diffs: skillfit show ${id} ${named.map((part) => `--${part} ${shellWord(`${example[part]}`)}`).join(' ')}`,
  );
  say("For one rollout's steps, add --round.");
}

async function showChain(blobs: Blobs, data: CampaignData, chain: Chain, { json }: ShowOptions): Promise<void> {
  const earlier = predecessors(data.rollouts);
  const rounds = [];
  for (const rollout of chain) {
    const rewrite = (rollout.revision && data.rewrites.get(rollout.revision.id)) ?? null;
    const before = earlier(rollout);
    const comparable = before && before.score !== null && rollout.score !== null;
    // A fitted skill is judged whole, so it is shown against the original.
    const from = rollout.cell.phase === 'held-out' ? before?.skill : rewrite?.request.skill;
    const diff = rewrite && from ? await unlessDamaged(skillDiff(blobs, from, rewrite.skill), data.damaged) : null;
    rounds.push({
      rollout,
      rewrite,
      diff: diff ?? null,
      ...checkChanges(comparable ? before.checks : [], rollout.checks),
    });
  }
  if (json) return printJson({ rounds });
  for (const { rollout, rewrite, diff, fixed, broken } of rounds) {
    const lines = [
      `Round ${rollout.cell.round}: ${resultOf(rollout)}${rollout.reason ? ` (${rollout.reason})` : ''}`,
      rewrite &&
        `Rewrite by ${rewrite.request.place.rewriter}: ${rewrite.outcome}${rewrite.reason ? ` (${rewrite.reason})` : ''}`,
      rewrite?.seenTokens.length && `Seen tokens: ${rewrite.seenTokens.join(', ')}`,
      fixed.length > 0 && `Fixed: ${fixed.join(', ')}`,
      broken.length > 0 && `Broken: ${broken.join(', ')}`,
      diff?.trimEnd(),
    ];
    print(`${lines.filter(Boolean).join('\n')}\n`);
  }
  say("For one rollout's steps, add --round.");
}

async function showRollout(
  blobs: Blobs,
  data: CampaignData,
  [rollout]: Chain,
  { json, full }: ShowOptions,
): Promise<void> {
  const body = rollout.body === null ? null : await blobs.readRecord(rolloutBody, rollout.body);
  const diagnosis = data.diagnoses.get(rollout.id) ?? null;
  if (json) return printJson({ rollout, body, diagnosis });
  const { task, executor, arm, round } = rollout.cell;
  print(
    `${task}, ${executor}, ${arm}, round ${round}: ${resultOf(rollout)}${rollout.reason ? ` (${rollout.reason})` : ''}`,
  );
  if (diagnosis?.mode)
    print(`Failure (model-labelled): ${diagnosis.mode} at step ${diagnosis.step}. ${diagnosis.explanation}`);
  if (body) print(`\n${stepsText(body, full === true)}`);
}
