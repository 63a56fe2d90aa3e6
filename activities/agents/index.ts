import type { AgentName } from '../../config/campaign';
import type { Environment } from '../../config/environment';
import type { DockerSandboxes } from '../sandbox/docker';
import type { Agent, Toolset } from './agent';
import { builtin } from './builtin/agent';
import { nativeCalls, textCalls } from './builtin/conventions';

export type ToolsetName = AgentName | 'builtin-text';

export interface AgentDependencies {
  sandboxes: DockerSandboxes;
  environment: Environment;
}

export function agentNamed(name: AgentName, _dependencies: AgentDependencies): Promise<Agent> {
  return name === 'builtin' ? Promise.resolve(builtin) : Promise.reject(new Error(`No agent is named ${name}.`));
}

export function toolsetNamed(name: ToolsetName): Toolset {
  if (name === 'builtin') return nativeCalls.toolset;
  if (name === 'builtin-text') return textCalls.toolset;
  throw new Error(`No agent is named ${name}.`);
}
