import { z } from 'zod';
import type { Rubric } from '../../../config/records/task';
import { numeric, parseData, scalar } from '../data';
import type { Folder } from '../folder';

const HINTS = ['evaluation_hint', 'how_to_evaluate', 'check', 'detail', 'hint', 'hints'];

const asText = (value: unknown): string => (typeof value === 'string' ? value.trim() : JSON.stringify(value));

const item = z
  .looseObject({
    name: scalar.nullish(),
    id: scalar.nullish(),
    description: z.string().nullish(),
    max_score: numeric.pipe(z.number().positive()),
  })
  .refine(({ name, id, description }) => name || id || description, 'needs a name or a description');

const checklist = z.array(item).min(1, 'has no item').optional();

const file = z
  .object({ context: z.unknown().optional(), checklist, items: checklist })
  .refine((rubric) => rubric.checklist ?? rubric.items, 'needs a checklist of items with name, description, max_score');

export async function readRubric(folder: Folder, path: string): Promise<Rubric> {
  const { context, ...lists } = parseData(await folder.text(path), 'JSON', file, path);
  return {
    context: context ? asText(context) : null,
    items: (lists.checklist ?? lists.items ?? []).map((row, index) => ({
      name: (row.name || row.id)?.trim() || `Item ${index + 1}`,
      description: [row.description, ...HINTS.map((key) => row[key])].filter(Boolean).map(asText).join('\n'),
      maxScore: row.max_score,
    })),
  };
}
