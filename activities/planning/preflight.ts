import { agentOf, modelOf, type AgentName } from '../../config/campaign';
import { InputError, isFault } from '../../config/faults';
import { executorsOf, modelsInUse } from '../../config/parse';
import type { Plan } from '../../config/records/campaign';
import type { Dependencies } from '../dependencies';
import { toolsOf } from './cells';

/** Throws an `InputError` for what this machine lacks: a key, or Docker. */
export async function preflightLocally({ campaign }: Plan, { sandboxes, environment }: Dependencies): Promise<void> {
  for (const name of modelsInUse(campaign)) {
    const { apiKeyEnv } = modelOf(campaign, name);
    if (apiKeyEnv !== undefined && !environment.variables[apiKeyEnv]) {
      throw new InputError(
        `The model ${name} needs a key in ${apiKeyEnv}, which is not set. Export it, or put it in .env.`,
      );
    }
  }
  await sandboxes.probe();
}

/** Throws an `InputError` for all that can be known before anything is spent, a dead endpoint too. */
export async function preflight(plan: Plan, dependencies: Dependencies, signal: AbortSignal): Promise<void> {
  await preflightLocally(plan, dependencies);
  const { campaign } = plan;
  await Promise.all(
    modelsInUse(campaign).map((name) =>
      dependencies.endpoints.probe(name, modelOf(campaign, name), { tools: callsTools(plan, name) }, signal),
    ),
  );
  for (const name of outsideAgents(plan)) {
    await (await dependencies.agent(name)).prepare(campaign.sandbox, signal).catch((error: unknown) => {
      throw isFault(error) ? new InputError(error.message) : error;
    });
  }
}

/** The agents that have to be installed. */
export function outsideAgents({ campaign, pairs }: Plan): AgentName[] {
  return [...new Set(pairs.map(({ benchmark }) => agentOf(campaign, benchmark)))].filter((name) => name !== 'builtin');
}

/** Whether a model is sent tools, which its server must then be able to parse calls to. */
export function callsTools({ campaign, pairs }: Pick<Plan, 'campaign' | 'pairs'>, name: string): boolean {
  const executes = campaign.experiments.flatMap(executorsOf).includes(name);
  return executes && pairs.some(({ benchmark }) => toolsOf(campaign, name, benchmark) !== 'builtin-text');
}
