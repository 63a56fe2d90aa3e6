import { z } from 'zod';
import { FORMAT, format } from '../../config/records/format';
import type { Job, List, PairWork, Stage } from '../../config/work';
import type { Blobs } from '../store/blobs';

const PAGE_CHARS = 400_000;

const list = z.object({ format, items: z.array(z.unknown()) });

/** A stage's list lies in the store, since it could be past the size of a payload in a workflow's history. */
export async function storeStage(
  blobs: Blobs,
  name: string,
  items: Job[] | PairWork[],
  window: number,
): Promise<Stage> {
  const record: z.infer<typeof list> = { format: FORMAT, items };
  return { name, window, list: { blob: await blobs.addRecord(record), length: items.length } };
}

/** Gives fewer items than were asked for, but at least one, where they would make a large payload. */
export async function readPage(blobs: Blobs, { blob }: List, from: number, to: number): Promise<unknown[]> {
  const items = (await blobs.readRecord(list, blob)).items.slice(from, to);
  return items.slice(0, Math.ceil((items.length * PAGE_CHARS) / JSON.stringify(items).length));
}
