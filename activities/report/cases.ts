import pLimit from 'p-limit';
import type { Hash } from '../../config/records/format';
import type { Rollout } from '../../config/records/rollout';
import { unlessDamaged, type CampaignData } from '../analysis/data';
import { distinct, groupsOf, taskKey } from '../analysis/groups';
import type { Blobs } from '../store/blobs';
import { filesOf } from '../tree-files';
import type { CaseDetail, CaseEntry } from './content';
import type { Parts } from './parts';

/** A part of transcripts is closed at this size, which bounds memory here and the wait after a click. */
const PART_BYTES = 4 << 20;
const CASES_AT_ONCE = 8;

export interface Shelves {
  cases: Parts;
  transcripts: Parts;
}

/** Shelves every case of a campaign, numbered from `first`. Damaged blobs are added to `data`. */
export function packCases(blobs: Blobs, data: CampaignData, shelves: Shelves, first: number): Promise<CaseEntry[]> {
  const originals = new Map(data.plan.pairs.map((pair) => [taskKey(pair), pair.skill]));
  const cases = groupsOf(data.rollouts, ({ cell }) => [
    cell.experiment,
    cell.phase,
    taskKey(cell),
    cell.executor,
    cell.repeat,
  ]);
  const pack = async (rollouts: [Rollout, ...Rollout[]], index: number): Promise<CaseEntry> => {
    const { experiment, benchmark, task, executor, repeat, phase } = rollouts[0].cell;
    const original = originals.get(taskKey({ benchmark, task })) ?? null;
    const rewrites = distinct(rollouts.flatMap(({ revision }) => (revision && data.rewrites.get(revision.id)) ?? []));
    const skills = [original, ...rollouts.map(({ skill }) => skill), ...rewrites.map(({ request }) => request.skill)];
    const bodies = [...rollouts.map(({ body }) => body), ...rewrites.map(({ exchange }) => exchange)];
    const detail: CaseDetail = {
      rollouts,
      rewrites,
      diagnoses: rollouts.flatMap(({ id }) => data.diagnoses.get(id) ?? []),
      original,
      ...(await readSkills(blobs, data, present(skills))),
      transcripts: await packTranscripts(blobs, data, present(bodies), `transcripts-${index}`, shelves.transcripts),
    };
    await shelves.cases.add(`case-${index}`, Buffer.from(JSON.stringify(detail)));
    return {
      campaign: data.plan.id,
      experiment,
      benchmark,
      task,
      executor,
      repeat,
      phase,
      marks: rollouts.map(({ cell, score, revision }) => [
        cell.arm,
        cell.rewriter,
        cell.round,
        score,
        revision?.outcome ?? null,
      ]),
    };
  };
  const limit = pLimit(CASES_AT_ONCE);
  return Promise.all(cases.map((rollouts, index) => limit(pack, rollouts, first + index))).finally(limit.clearQueue);
}

const present = (hashes: (Hash | null)[]): Hash[] => distinct(hashes).filter((hash) => hash !== null);

async function readSkills(
  blobs: Blobs,
  { damaged }: CampaignData,
  skills: Hash[],
): Promise<Pick<CaseDetail, 'bundles' | 'texts'>> {
  const trees = await Promise.all(skills.map((skill) => unlessDamaged(filesOf(blobs, skill), damaged)));
  const shown = groupsOf(
    trees.flatMap((files) => files ?? []),
    ({ path }) => [path],
  )
    .filter(([one, ...others]) => /(^|\/)skill\.md$/i.test(one.path) || others.some(({ blob }) => blob !== one.blob))
    .flat();
  const hashes = distinct(shown.map(({ blob }) => blob));
  const texts = await Promise.all(hashes.map((hash) => unlessDamaged(blobs.read(hash), damaged)));
  const bundles = skills.flatMap((skill, at) => {
    const files = trees[at]
      ?.filter((file) => shown.includes(file))
      .map(({ path, blob }) => [path, hashes.indexOf(blob)] as const);
    return files?.every(([, index]) => texts[index]) ? [[skill, Object.fromEntries(files)] as const] : [];
  });
  return { bundles: Object.fromEntries(bundles), texts: texts.map((text) => text?.toString() ?? '') };
}

/** The blobs are JSON already, and their hashes have been checked, so they are joined without being parsed. */
async function packTranscripts(
  blobs: Blobs,
  { damaged }: CampaignData,
  hashes: Hash[],
  name: string,
  parts: Parts,
): Promise<CaseDetail['transcripts']> {
  const places: CaseDetail['transcripts'] = {};
  let open = { part: `${name}-0`, items: [] as Buffer[], bytes: 0 };
  for (const [index, hash] of hashes.entries()) {
    const bytes = await unlessDamaged(blobs.read(hash), damaged);
    if (bytes) {
      places[hash] = [open.part, open.items.push(bytes) - 1];
      open.bytes += bytes.length;
    }
    if (open.bytes === 0 || (open.bytes < PART_BYTES && index < hashes.length - 1)) continue;
    const list = open.items.flatMap((item, at) => [Buffer.from(at === 0 ? '[' : ','), item]);
    await parts.add(open.part, Buffer.concat([...list, Buffer.from(']')]));
    open = { part: `${name}-${index + 1}`, items: [], bytes: 0 };
  }
  return places;
}
