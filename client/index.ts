/** The library entry: define, start, await and read a campaign from a script. */
import { readCampaign } from '../activities/analysis/data';
import { analyse, type Results } from '../activities/analysis/results';
import { rowsOf, type Row } from '../activities/export/rows';
import { readStatus, type Status } from '../activities/oversight/status';
import { absolute } from '../activities/planning/paths';
import { Blobs } from '../activities/store/blobs';
import { CampaignRecords } from '../activities/store/campaign';
import { openStore } from '../activities/store/open';
import type { Campaign, WrittenCampaign } from '../config/campaign';
import { readEnvironment, type Variables } from '../config/environment';
import { parseCampaign } from '../config/parse';
import { Attachment } from './attachment';
import { isComplete, launch } from './launch';
import { planCampaign } from './plan';
import { storedCampaign } from './stored';

export { InputError } from '../config/faults';
export type { Campaign, Results, Row, Status, WrittenCampaign };

export interface Options {
  /** In place of `process.env`: `SKILLFIT_HOME`, keys, `DOCKER_HOST`, `TEMPORAL_ADDRESS` and the rest. */
  variables?: Variables;
}

export interface StartOptions extends Options {
  /** By default the campaign's `name`. */
  id?: string;
  /** Told of such things as a download, or an edit that a running campaign does not see. */
  onNotice?: (text: string) => void;
}

/** A campaign in the store. Reading it takes neither Temporal nor Docker, and works while it runs. */
export interface StoredCampaign {
  id: string;
  status(): Promise<Status>;
  /** What `skillfit report --json` prints. */
  results(): Promise<Results>;
  /** What `skillfit export --format jsonl` prints. */
  rows(): Promise<Row[]>;
  writeReport(file: string): Promise<void>;
}

export interface StartedCampaign extends StoredCampaign {
  /** Waits until the campaign has ended, and gives its results. Rejects if it failed. */
  ended(): Promise<Results>;
  /** Stops waiting, and stops this process's worker. Starting the campaign again goes on with it. */
  close(): Promise<void>;
}

/** Checks a campaign, fills in its defaults, and takes its paths from `folder`. Throws an `InputError`. */
export function defineCampaign(written: WrittenCampaign, folder = '.'): Campaign {
  return absolute(parseCampaign(written, 'The definition'), folder);
}

/** Starts a campaign, or goes on with it, as `skillfit run` does. With no `TEMPORAL_ADDRESS` this process does the work. */
export async function startCampaign(written: WrittenCampaign, options: StartOptions = {}): Promise<StartedCampaign> {
  const { onNotice = (): void => undefined } = options;
  const environment = readEnvironment(options.variables);
  const campaign = defineCampaign(written);
  const store = await openStore(environment);
  const blobs = new Blobs(store);
  const plan = await planCampaign(campaign, options.id ?? campaign.name, blobs, environment);
  const records = new CampaignRecords(store, plan.id, blobs);
  const stored = readerOf(records);
  if (await isComplete(records, plan))
    return { ...stored, ended: () => stored.results(), close: () => Promise.resolve() };

  const attachment = await Attachment.open(records, environment, onNotice);
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= attachment[Symbol.asyncDispose]());
  const workflow = await launch(attachment, plan, onNotice).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  const finishing = attachment.finish(workflow).finally(close);
  // The script hears of a failure when it asks.
  finishing.catch(() => undefined);
  return { ...stored, ended: () => finishing.then(() => stored.results()), close };
}

export async function openCampaign(id: string, { variables }: Options = {}): Promise<StoredCampaign> {
  return readerOf(await storedCampaign(id, readEnvironment(variables)));
}

function readerOf(records: CampaignRecords): StoredCampaign {
  return {
    id: records.id,
    status: () => readStatus(records),
    results: async () => analyse(await readCampaign(records)),
    rows: async () => rowsOf(await readCampaign(records)),
    writeReport: async (file) => (await import('../activities/report/write')).writeReport([records], file),
  };
}
