import { basename, dirname, extname } from 'node:path';
import { z } from 'zod';
import { absolute } from '../activities/planning/paths';
import { parseData } from '../activities/tasks/data';
import { readText } from '../activities/tasks/text';
import type { Campaign } from '../config/campaign';
import { plainName } from '../config/experiment';
import { InputError } from '../config/faults';
import { parseCampaign } from '../config/parse';

const MAX_BYTES = 1 << 20;

/** Reads a campaign in YAML or JSON. Its paths are taken from the file's folder, and its name is by default the file's. */
export async function readCampaign(file: string): Promise<Campaign> {
  const label = `The campaign ${file}`;
  const written = parseData(await readText(file, label, MAX_BYTES), 'YAML', z.looseObject({}), label);
  if (Object.keys(written).length === 0)
    throw new InputError(`${label} is empty. \`skillfit init\` writes one to start from.`);
  const name = plainName.safeParse(basename(file, extname(file))).data;
  return absolute(parseCampaign({ name, ...written }, file), dirname(file));
}
