import { setMaxListeners } from 'node:events';
import { createEndpoints } from '../../../activities/models/endpoints';
import type { ModelRequest } from '../../../activities/models/model';
import type { Timing } from '../../../activities/models/timing';
import type { Fault } from '../../../config/faults';
import type { WrittenModel } from '../../../config/model';
import { startEndpoint, type Answer, type EndpointOptions, type Script } from '../../support/endpoint';

export const APIS = ['openai', 'anthropic'] as const;
export const never = new AbortController().signal;
setMaxListeners(0, never);
export const bash = { name: 'bash', description: 'Runs a command.', parameters: { type: 'object' } };

export const ask = (text = 'Hello', rest: Partial<ModelRequest> = {}): ModelRequest => ({
  system: 'Be brief.',
  messages: [{ role: 'user', text }],
  ...rest,
});

/** Gives these answers in turn, and the last one ever after. */
export const inTurn =
  (...answers: Answer[]): Script =>
  () =>
    answers.length > 1 ? answers.shift()! : answers[0];

export const error = (status: number, message: string, rest = {}) => ({
  status,
  body: { error: { message, ...rest } },
});

export const chunk = (delta: object, finish_reason: string | null = null) => ({ choices: [{ delta, finish_reason }] });

export const faultOf = (call: Promise<unknown>): Promise<Fault> =>
  call.then(
    () => Promise.reject(new Error('The call succeeded')),
    (fault) => fault,
  );

export async function until(condition: () => unknown) {
  while (!(await condition())) await new Promise((resolve) => setTimeout(resolve, 5));
}

export const succeeds = (call: Promise<unknown>) =>
  call.then(
    () => true,
    () => false,
  );

const opened: (() => Promise<void>)[] = [];
afterEach(() => Promise.all(opened.splice(0).map((close) => close())));

interface Options extends EndpointOptions {
  timing?: Partial<Timing>;
  variables?: Record<string, string>;
}

/** A scripted server and a model on it, with short pauses. Both are closed after the test. */
export async function rig(script: Script, written: Partial<WrittenModel> = {}, options: Options = {}) {
  const server = await startEndpoint(script, options);
  const timing = { pauses: [1, 1, 1, 1], trialEvery: 20, ...options.timing };
  const endpoints = createEndpoints({ variables: options.variables ?? {} }, timing);
  opened.push(() => endpoints.close().then(() => server.stop()));
  const spec = server.spec(written);
  const model = endpoints.model(spec);
  return {
    ...{ server, endpoints, spec, model },
    complete: (request = ask()) => model.complete(request, never),
    probe: (tools = true) => endpoints.probe('small', spec, { tools }, never),
  };
}
