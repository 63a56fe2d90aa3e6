import { InputError } from '../../config/faults';
import { didYouMean } from '../../config/problems';
import * as campaigns from '../../config/records/campaign';
import * as rewrites from '../../config/records/rewrite';
import * as rollouts from '../../config/records/rollout';
import type { LeftOut } from '../../config/records/task';
import { Blobs } from './blobs';
import { Records, type DamagedRecord } from './records';
import type { Store } from './store';

/** A record of which a campaign has one. */
interface Single<T> {
  get(): Promise<T | undefined>;
  require(): Promise<T>;
  put(record: T): Promise<void>;
}

/** Everything that is stored of one campaign. */
export class CampaignRecords {
  readonly plan: Single<campaigns.Plan>;
  readonly control: Single<campaigns.Control>;
  readonly state: Single<campaigns.State>;
  /** By worker. */
  readonly ledgers: Records<campaigns.Ledger>;
  /** Tasks that failed their check, by `taskId`. */
  readonly leftOut: Records<LeftOut & { format: 1 }>;
  /** Written once, by `cellId`. */
  readonly scored: Records<rollouts.Rollout>;
  /** The latest attempt at a cell that gave no score. A scored record overrules it. */
  readonly unscored: Records<rollouts.Rollout>;
  /** By `rewriteId`, as are the next two. */
  readonly proposals: Records<rewrites.Proposal>;
  readonly rewrites: Records<rewrites.Rewrite>;
  readonly failedRewrites: Records<rewrites.FailedRewrite>;
  readonly diagnoses: Records<rollouts.Diagnosis>;
  /** By the name of a `fit` experiment. */
  readonly choices: Records<campaigns.Choice>;
  readonly folder: string;

  constructor(
    readonly store: Store,
    readonly id: string,
    readonly blobs: Blobs = new Blobs(store),
  ) {
    const folder = (this.folder = `campaigns/${id}`);
    const single = <T>(name: string, records: Records<T>): Single<T> => ({
      get: () => records.get(name),
      require: () => records.require(name),
      put: (record) => records.put(name, record),
    });
    this.plan = single('plan', new Records(store, folder, campaigns.plan));
    this.control = single('control', new Records(store, folder, campaigns.control));
    this.state = single('state', new Records(store, folder, campaigns.state));
    this.ledgers = new Records(store, `${folder}/ledgers`, campaigns.ledger);
    this.leftOut = new Records(store, `${folder}/left-out`, campaigns.leftOutRecord);
    this.scored = new Records(store, `${folder}/scored`, rollouts.rollout);
    this.unscored = new Records(store, `${folder}/unscored`, rollouts.rollout);
    this.proposals = new Records(store, `${folder}/proposals`, rewrites.proposal);
    this.rewrites = new Records(store, `${folder}/rewrites`, rewrites.rewrite);
    this.failedRewrites = new Records(store, `${folder}/failed-rewrites`, rewrites.failedRewrite);
    this.diagnoses = new Records(store, `${folder}/diagnoses`, rollouts.diagnosis);
    this.choices = new Records(store, `${folder}/choices`, campaigns.choice);
  }

  /** The folder key of the journal of a rollout, a rewrite or a diagnosis. */
  journal(id: string): string {
    return `${this.folder}/journals/${id}`;
  }

  /** Whether a model has been paid for anything. */
  async begun(): Promise<boolean> {
    return (await this.store.list(this.folder)).some((name) => name === 'journals' || name === 'scored');
  }

  async rollout(id: string): Promise<rollouts.Rollout | undefined> {
    return (await this.scored.get(id)) ?? this.unscored.get(id);
  }

  /** One record for each cell that has ended. */
  async rollouts(): Promise<{ records: rollouts.Rollout[]; damaged: DamagedRecord[] }> {
    // Unscored first: a cell that is scored between the two reads is then found by the second.
    const unscored = await this.unscored.all();
    const scored = await this.scored.all();
    const settled = new Set(await this.scored.ids());
    return {
      records: [...scored.records, ...unscored.records.filter(({ id }) => !settled.has(id))],
      damaged: [...scored.damaged, ...unscored.damaged],
    };
  }
}

export function campaignIds(store: Store): Promise<string[]> {
  return store.list('campaigns');
}

/** For an id that a user typed. */
export async function openCampaign(store: Store, id: string): Promise<CampaignRecords> {
  const ids = await campaignIds(store);
  if (ids.includes(id)) return new CampaignRecords(store, id);
  const hint =
    ids.length > 0
      ? `${didYouMean(id, ids)}\`skillfit list\` shows them all.`
      : 'The store holds none: check SKILLFIT_HOME, or start one with `skillfit run`.';
  throw new InputError(`There is no campaign named ${id}. ${hint}`);
}
