import { Fault } from '../../config/faults';
import type { ModelSpec } from '../../config/model';
import type { Control, Ledger } from '../../config/records/campaign';
import type { Endpoints, Model } from '../models/model';
import type { CampaignRecords } from '../store/campaign';
import { Account, isPresent } from './account';
import { budgetHold } from './budget';

/** Gives `read`'s last answer while it is younger than `ms`. */
function recent<T>(ms: number, read: () => Promise<T>): () => Promise<T> {
  let last: { at: number; value: Promise<T> } | undefined;
  return () => {
    if (!last || Date.now() - last.at > ms) last = { at: Date.now(), value: read() };
    return last.value;
  };
}

/** A campaign's say, on one worker, in every model call: the pause, the budget and the endpoints' current settings. */
export class Overseer {
  readonly account: Account;
  private readonly control: () => Promise<Control>;
  private readonly otherLedgers: () => Promise<Ledger[]>;

  constructor(
    private readonly records: CampaignRecords,
    private readonly endpoints: Endpoints,
    worker: string,
  ) {
    this.account = new Account(records, worker);
    this.control = recent(200, () => records.control.require());
    this.otherLedgers = recent(200, async () =>
      (await records.ledgers.all()).records.filter((ledger) => ledger.worker !== worker),
    );
  }

  /** `answered` is told of each reply. */
  async model(name: string, answered: () => void, stop?: AbortSignal): Promise<Model> {
    return this.endpoints.model(await this.spec(name), {
      admit: () => this.admit(name, stop),
      charge: ({ spend }) => {
        this.account.charge(name, spend);
        answered();
      },
    });
  }

  async spec(name: string): Promise<ModelSpec> {
    const spec = (await this.control()).models[name];
    if (!spec) throw new Fault('passing', `The campaign's control record does not have the model ${name} yet.`);
    return spec;
  }

  async hasOtherWorkers(): Promise<boolean> {
    return (await this.otherLedgers()).some(isPresent);
  }

  private async admit(name: string, stop?: AbortSignal): Promise<ModelSpec> {
    stop?.throwIfAborted();
    const { paused, budget } = await this.control();
    const { id } = this.records;
    if (paused) throw new Fault('held', `Paused. Go on with \`skillfit resume ${id}\`.`);
    const hold = budget && budgetHold(budget, [...(await this.otherLedgers()), this.account.ledger()], id);
    if (hold) throw new Fault('held', hold);
    return this.spec(name);
  }
}
