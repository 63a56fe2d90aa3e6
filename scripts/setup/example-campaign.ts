import { join } from 'node:path';
import type { WrittenCampaign } from '../../config/campaign';
import type { WrittenModel } from '../../config/model';
import { packageRoot } from '../../config/package';

const TASKS = join(packageRoot, 'examples', 'tasks');

/** Named after its model, so that the same command goes on and another model starts afresh. */
function evolving(model: WrittenModel, tasks: string[], rounds: number, steps: number): WrittenCampaign {
  return {
    name: `example-${model.model.replace(/[^\w.]+/g, '-')}`.slice(0, 80),
    models: { [model.model]: model },
    tasks,
    experiments: [{ kind: 'evolve', executors: [model.model], arms: ['meta'], rounds }],
    limits: { steps },
    sandbox: { network: 'none' },
  };
}

/**
 * Sized for two cores that read 29 tokens a second and write 12, where a rollout takes about half a minute and a
 * rewrite about two. One pair runs at a time, so that its prompts stay in the server's cache.
 */
export function localCampaign(model: WrittenModel, rounds = 1): WrittenCampaign {
  const tasks = ['count-failures', 'paid-orders'].map((name) => join(TASKS, name));
  return { ...evolving({ ...model, params: { temperature: 0.3, max_tokens: 450 } }, tasks, rounds, 3), window: 1 };
}

export function ownModelCampaign(model: WrittenModel, rounds = 2): WrittenCampaign {
  return evolving(model, [TASKS], rounds, 15);
}
