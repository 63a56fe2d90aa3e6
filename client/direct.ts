import { setTimeout as sleep } from 'node:timers/promises';
import { createEndpoints } from '../activities/models/endpoints';
import type { Model } from '../activities/models/model';
import type { Environment } from '../config/environment';
import { isFault } from '../config/faults';
import type { ModelSpec } from '../config/model';
import { say } from './output';

const LONGEST_WAIT_MS = 20_000;

/** A model whose `passing` faults are waited out, as Temporal would for an activity. */
export function patient(model: Model, tell: (news: string) => void, firstWaitMs = 1000): Model {
  let told = '';
  return {
    spec: model.spec,
    ready: (signal) => model.ready(signal),
    async complete(request, signal) {
      for (let ms = firstWaitMs; ; ms = Math.min(2 * ms, LONGEST_WAIT_MS)) {
        try {
          const reply = await model.complete(request, signal);
          told = '';
          return reply;
        } catch (error) {
          if (!isFault(error, 'passing')) throw error;
          if (told !== error.message) tell(`Waiting: ${(told = error.message)}`);
          await sleep(ms, undefined, { signal });
        }
      }
    },
  };
}

/** For commands that call one model themselves, with no Temporal. What a probe can find is refused first. */
export async function withModel<T>(
  environment: Environment,
  name: string,
  spec: ModelSpec,
  work: (model: Model, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const endpoints = createEndpoints(environment);
  const { signal } = new AbortController();
  try {
    await endpoints.probe(name, spec, { tools: false }, signal);
    const contextWindow = await endpoints.contextWindow(spec);
    return await work({ ...patient(endpoints.model(spec), say), spec: { ...spec, contextWindow } }, signal);
  } catch (error) {
    if (isFault(error, 'held')) say('What was done is saved. Mend this, then run the same command to go on.');
    throw error;
  } finally {
    await endpoints.close();
  }
}
