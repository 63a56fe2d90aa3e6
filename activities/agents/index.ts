import type { AgentName, ToolsetName } from '../../config/campaign';
import type { Agent, Toolset } from './agent';
import { builtin } from './builtin/agent';
import { nativeCalls, textCalls } from './builtin/conventions';
import { claudeCode } from './claude-code';
import { openhands } from './openhands/program';
import { outsideAgent, type AgentDependencies } from './outside/agent';

const programs = { 'claude-code': claudeCode, openhands };

export function agentNamed(name: AgentName, dependencies: AgentDependencies): Promise<Agent> {
  return Promise.resolve(name === 'builtin' ? builtin : outsideAgent(programs[name], dependencies));
}

export function toolsetNamed(name: ToolsetName): Toolset {
  return { builtin: nativeCalls, 'builtin-text': textCalls, ...programs }[name].toolset;
}
