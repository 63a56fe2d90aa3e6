import { existsSync } from 'node:fs';
import { readdir, writeFile } from 'node:fs/promises';
import { readCampaign, type CampaignData } from '../../activities/analysis/data';
import { counted } from '../../activities/analysis/wording';
import { rowsOf } from '../../activities/export/rows';
import type { CampaignRecords } from '../../activities/store/campaign';
import { InputError, messageOf } from '../../config/faults';
import { plain, print, say } from '../output';
import { filtered, type CellFilter } from './filter';
import { damageText } from './print';

export interface ExportOptions extends CellFilter {
  format: 'jsonl' | 'csv' | 'atif' | 'skills';
  out?: string;
}

export async function exportCampaign(records: CampaignRecords, options: ExportOptions): Promise<void> {
  const data = await readCampaign(records);
  const chosen = { ...data, rollouts: filtered(data.rollouts, options) };
  const { format, out } = options;
  if (format === 'jsonl' || format === 'csv') {
    const text = await tableText(data, chosen, format);
    if (out === undefined) process.stdout.write(text);
    else await writeFile(out, text).catch((error: unknown) => refuse(out, messageOf(error)));
  } else {
    const folder = out ?? `${records.id}-${format}`;
    const held = existsSync(folder)
      ? await readdir(folder).catch((error: unknown) => refuse(folder, messageOf(error)))
      : [];
    if (held.length > 0) refuse(folder, 'it is not empty');
    if (format === 'atif') {
      const count = await (await import('../../activities/export/atif')).writeAtif(records.blobs, chosen, folder);
      say(`Wrote ${counted(count, 'trajectory', 'trajectories')}.`);
      print(folder);
    } else {
      const written = await (await import('../../activities/export/skills')).writeSkills(records.blobs, chosen, folder);
      say(`Wrote the skills of ${counted(written.length, 'chain')}.`);
      for (const path of written) print(path);
    }
  }
  if (data.damaged.length > 0) say(damageText(data.damaged));
}

/** Rows are made before they are filtered, so that no filter moves a rewrite's cost to another row. */
async function tableText(all: CampaignData, chosen: CampaignData, format: 'jsonl' | 'csv'): Promise<string> {
  const ids = new Set(chosen.rollouts.map(({ id }) => id));
  const rows = rowsOf(all).filter(({ id }) => ids.has(id));
  if (format === 'csv') return (await import('../../activities/export/csv')).csvOf(rows, plain);
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}

function refuse(path: string, why: string): never {
  throw new InputError(`Cannot export to ${path}: ${why}. Name another place with --out.`);
}
