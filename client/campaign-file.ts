import { basename, dirname, extname } from 'node:path';
import { parse } from 'yaml';
import { absolute } from '../activities/planning/paths';
import { readText } from '../activities/tasks/text';
import type { Campaign } from '../config/campaign';
import { plainName } from '../config/experiment';
import { InputError, messageOf } from '../config/faults';
import { parseCampaign } from '../config/parse';

const MAX_CHARACTERS = 1_000_000;

/** Reads a campaign in YAML or JSON. Its paths are taken from the file's folder, and its name is by default the file's. */
export async function readCampaign(file: string): Promise<Campaign> {
  let written: unknown;
  try {
    const text = await readText(file);
    if (text.length > MAX_CHARACTERS)
      throw new Error(`it has more than ${MAX_CHARACTERS} characters. List tasks in a suite file.`);
    written = parse(text, { merge: true, logLevel: 'error' });
  } catch (error) {
    // The parser's further lines quote the file, in which someone may have put a key.
    throw new InputError(`The campaign ${file} cannot be read: ${messageOf(error).split('\n')[0]?.replace(/:$/, '.')}`);
  }
  if (written === null)
    throw new InputError(`The campaign ${file} is empty. \`skillfit init\` writes one to start from.`);
  const name = plainName.safeParse(basename(file, extname(file))).data;
  const named = typeof written === 'object' && !Array.isArray(written) ? { name, ...written } : written;
  return absolute(parseCampaign(named, file), dirname(file));
}
