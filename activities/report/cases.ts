import type { Hash } from '../../config/records/format';
import { unlessDamaged, type CampaignData, type Damage } from '../analysis/data';
import { distinct, groupsOf, taskKey } from '../analysis/groups';
import { each } from '../each';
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

type CaseRecords = Pick<CaseDetail, 'rollouts' | 'rewrites' | 'diagnoses' | 'original'>;

/**
 * A case's records as JSON, outside the heap. Packing goes through gigabytes of buffers, and each 64 MB of those sets off
 * a full garbage collection. With a campaign's records on the heap, the time would grow with the square of its size.
 */
export interface Case {
  entry: CaseEntry;
  records: Buffer;
}

export function casesOf(data: CampaignData): Case[] {
  const originals = new Map(data.plan.pairs.map((pair) => [taskKey(pair), pair.skill]));
  const groups = groupsOf(data.rollouts, ({ cell }) => [
    cell.experiment,
    cell.phase,
    taskKey(cell),
    cell.executor,
    cell.repeat,
  ]);
  return groups.map((rollouts) => {
    const { experiment, benchmark, task, executor, repeat, phase } = rollouts[0].cell;
    const records: CaseRecords = {
      rollouts,
      rewrites: distinct(rollouts.flatMap(({ revision }) => (revision && data.rewrites.get(revision.id)) ?? [])),
      diagnoses: rollouts.flatMap(({ id }) => data.diagnoses.get(id) ?? []),
      original: originals.get(taskKey({ benchmark, task })) ?? null,
    };
    const marks: CaseEntry['marks'] = rollouts.map(({ cell, score, revision }) => [
      cell.arm,
      cell.rewriter,
      cell.round,
      score,
      revision?.outcome ?? null,
    ]);
    return {
      entry: { campaign: data.plan.id, experiment, benchmark, task, executor, repeat, phase, marks },
      records: Buffer.from(JSON.stringify(records)),
    };
  });
}

/** Shelves the cases, numbered from `first`. Damaged blobs are added to `damaged`. */
export async function packCases(
  blobs: Blobs,
  cases: Case[],
  damaged: Damage[],
  shelves: Shelves,
  first: number,
): Promise<void> {
  await each([...cases.entries()], CASES_AT_ONCE, async ([at, stored]) => {
    const index = first + at;
    const records = JSON.parse(stored.records.toString()) as CaseRecords;
    const { rollouts, rewrites, original } = records;
    const skills = [original, ...rollouts.map(({ skill }) => skill), ...rewrites.map(({ request }) => request.skill)];
    const bodies = [...rollouts.map(({ body }) => body), ...rewrites.map(({ exchange }) => exchange)];
    const detail: CaseDetail = {
      ...records,
      ...(await readSkills(blobs, damaged, present(skills))),
      transcripts: await packTranscripts(blobs, damaged, present(bodies), `transcripts-${index}`, shelves.transcripts),
    };
    await shelves.cases.add(`case-${index}`, Buffer.from(JSON.stringify(detail)));
  });
}

const present = (hashes: (Hash | null)[]): Hash[] => distinct(hashes).filter((hash) => hash !== null);

async function readSkills(
  blobs: Blobs,
  damaged: Damage[],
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
  damaged: Damage[],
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
