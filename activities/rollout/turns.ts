import { Fault } from '../../config/faults';
import type { Work } from '../campaigns';
import { Slots } from '../slots';

/** How long a rollout queues on one worker before it is offered to the others. */
const PATIENCE_MS = 60_000;

/**
 * Limits the rollouts that are talking to one model. Without it, a slow model's rollouts would fill every container while
 * they queue for it, and starve the other models. There are half as many again as the model takes requests, so that
 * some are always ready while others start a container or run a command.
 */
export class Turns {
  private readonly byModel = new Map<string, Slots>();

  async take({ running, overseer, signal, draining }: Work, model: string): Promise<Disposable> {
    const key = JSON.stringify([running.records.id, model]);
    const slots = this.byModel.get(key) ?? new Slots(0);
    this.byModel.set(key, slots);
    slots.resize(Math.floor((await overseer.spec(model)).concurrency * 1.5));

    const queueing = new AbortController();
    const leave = (): void => queueing.abort(signal.reason ?? draining.reason);
    const offer = async (): Promise<void> => {
      if (await overseer.hasOtherWorkers()) queueing.abort(new Fault('passing', `Queueing for ${model}.`));
    };
    const patience = setInterval(() => void offer().catch(() => undefined), PATIENCE_MS);
    for (const source of [signal, draining]) source.addEventListener('abort', leave);
    try {
      if (signal.aborted || draining.aborted) leave();
      return await slots.take(queueing.signal);
    } finally {
      clearInterval(patience);
      for (const source of [signal, draining]) source.removeEventListener('abort', leave);
    }
  }
}
