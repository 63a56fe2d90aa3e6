import { randomBytes } from 'node:crypto';
import { mkdir, readdir, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { readCampaign } from '../analysis/data';
import { analyse, type Results } from '../analysis/results';
import type { CampaignRecords } from '../store/campaign';
import { casesOf, packCases, type Case } from './cases';
import type { CaseEntry } from './content';
import { documentOf } from './document';
import { Parts } from './parts';

/** How many compressed bytes the page holds itself: of skills and records, and of trajectories and rewriters' replies. */
export const IN_PAGE = { cases: 32 << 20, transcripts: 12 << 20 };

const EDITION = /^\d{13}-[0-9a-f]{8}$/;

export async function writeReport(campaigns: CampaignRecords[], file: string): Promise<void> {
  await buildReport(campaigns, file);
}

/**
 * Writes the report, and gives its figures and the folder beside it, if it needed one. Each writing has a folder of its
 * own in there, so the last report stays whole until this one takes its place.
 */
export async function buildReport(
  campaigns: CampaignRecords[],
  file: string,
  inPage = IN_PAGE,
): Promise<{ results: Results[]; beside: string | null }> {
  const files = `${file}.files`;
  const edition = `${Date.now()}-${randomBytes(4).toString('hex')}`;
  const folder = join(files, edition);
  const shelves = { cases: new Parts(folder, inPage.cases, 2), transcripts: new Parts(folder, inPage.transcripts, 0) };
  const draft = join(dirname(file), `.${edition}`);
  const results: Results[] = [];
  let cases: CaseEntry[] = [];
  await mkdir(dirname(file), { recursive: true });
  try {
    for (const records of campaigns) {
      const own = await summarise(records);
      await packCases(records.blobs, own.cases, own.results.damaged, shelves, cases.length);
      cases = cases.concat(own.cases.map(({ entry }) => entry));
      results.push(own.results);
    }
    const beside = `./${encodeURIComponent(basename(files))}/${edition}/`;
    const content = { writtenAt: new Date().toISOString(), campaigns: results, cases, beside };
    await writeFile(draft, documentOf(content, Object.values(shelves)), { flush: true });
    await rename(draft, file);
  } catch (error) {
    await Promise.allSettled([draft, folder].map((path) => rm(path, { recursive: true, force: true })));
    throw error;
  }
  await removeEditionsBefore(files, edition);
  return { results, beside: shelves.cases.beside || shelves.transcripts.beside ? files : null };
}

/** The records are let go of when this returns. */
async function summarise(records: CampaignRecords): Promise<{ results: Results; cases: Case[] }> {
  const data = await readCampaign(records);
  return { results: analyse(data), cases: casesOf(data) };
}

async function removeEditionsBefore(files: string, edition: string): Promise<void> {
  for (const name of await readdir(files).catch(() => [])) {
    if (EDITION.test(name) && name < edition) await rm(join(files, name), { recursive: true, force: true });
  }
  await rmdir(files).catch(() => undefined);
}
