import type Docker from 'dockerode';
import type { Environment } from '../../../config/environment';
import { Fault } from '../../../config/faults';
import { answered, engineFault } from '../../sandbox/engine';
import type { Agent } from '../agent';
import type { Program } from './program';
import { relayRuntime } from './relay';
import { repliesFor } from './replies';
import { Session } from './session';
import { mountOf, type Architecture } from './volume';

export interface AgentDependencies {
  sandboxes: { docker: Docker };
  environment: Environment;
}

const ARCHITECTURES: Record<string, Architecture> = {
  amd64: 'amd64',
  x86_64: 'amd64',
  arm64: 'arm64',
  aarch64: 'arm64',
};

const engines = new WeakMap<Docker, string>();

async function architectureOf(docker: Docker, platform: string | undefined): Promise<Architecture> {
  if (!platform && !engines.has(docker)) engines.set(docker, (await answered(docker.version())).Arch);
  const name = platform?.replace(/^linux\//, '').split('/')[0] ?? engines.get(docker) ?? '';
  const architecture = ARCHITECTURES[name];
  if (architecture) return architecture;
  throw new Fault('task', `Outside agents run on amd64 and arm64, not on ${name}. Use the builtin agent.`);
}

export function outsideAgent(program: Program, { sandboxes: { docker }, environment }: AgentDependencies): Agent {
  return {
    async prepare({ platform }, signal) {
      try {
        const site = { docker, environment, architecture: await architectureOf(docker, platform), signal };
        return await Promise.all([relayRuntime, program.software].map((software) => mountOf(software, site)));
      } catch (error) {
        signal.throwIfAborted();
        throw engineFault(error);
      }
    },
    async run(job) {
      const replies = repliesFor(job, program.acting);
      return replies.close(await new Session(program, job, replies).run());
    },
  };
}
