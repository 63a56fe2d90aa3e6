import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Cell, Rollout } from '../../config/records/rollout';
import { unlessDamaged, type CampaignData } from '../analysis/data';
import { groupsOf } from '../analysis/groups';
import { writeTree } from '../skills/bundle';
import { sha256, type Blobs } from '../store/blobs';

/** A name as one folder's. One that had to change gets a hash, so that two names never share a folder. */
function folderName(name: string): string {
  const safe = name.replace(/^\.|[^\p{L}\p{N}._-]/gu, '_').slice(0, 60);
  return safe === name ? name : `${safe}-${sha256(name).slice(0, 6)}`;
}

/** What tells a skill's chain from the others. In `fit` one chain serves every task. */
function chainOf({ experiment, benchmark, task, executor, rewriter, arm, repeat, phase }: Cell): (string | null)[] {
  const by = rewriter === null ? null : `by-${rewriter}`;
  return phase
    ? [experiment, null, null, executor, null, null, null]
    : [experiment, benchmark, task, executor, by, arm, `repeat-${repeat}`];
}

/** The last round of each chain that has a skill; in `fit`, the version that met the original, if one has. */
function latest(rollouts: Rollout[]): Rollout[] {
  const rank = ({ cell }: Rollout): number => cell.round + (cell.phase === 'held-out' ? 1000 : 0);
  return groupsOf(
    rollouts.filter(({ skill }) => skill !== null),
    ({ cell }) => chainOf(cell),
  ).map((chain) => chain.reduce((best, rollout) => (rank(rollout) > rank(best) ? rollout : best)));
}

/**
 * Writes each chain's skill folders, and gives the folders that hold them. A path names only what differs between the
 * chains, so a single chain's skills lie directly in `folder`. The original is written only where nothing else is.
 */
export async function writeSkills(blobs: Blobs, data: CampaignData, folder: string): Promise<string[]> {
  const revised = data.rollouts.filter(({ cell }) => cell.rewriter !== null);
  const chosen = latest(revised.length > 0 ? revised : data.rollouts);
  const chains = chosen.map(({ cell }) => chainOf(cell));
  const differs = chains[0]?.map((first, at) => chains.some((chain) => chain[at] !== first)) ?? [];
  const written: string[] = [];
  for (const [index, { skill }] of chosen.entries()) {
    const names = chains[index]!.filter((name, at): name is string => name !== null && differs[at] === true);
    const destination = join(folder, ...names.map(folderName));
    const whole = await unlessDamaged(
      writeTree(blobs, skill!, destination).then(() => true),
      data.damaged,
    );
    if (whole) written.push(destination);
    else await rm(destination, { recursive: true, force: true });
  }
  return written;
}
