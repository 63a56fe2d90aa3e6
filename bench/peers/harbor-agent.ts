import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import type { Program } from '../../activities/agents/outside/program';
import { folderOf, mountOf } from '../../activities/agents/outside/volume';
import { connectEngine, findEngine } from '../../activities/sandbox/engine';
import { readEnvironment } from '../../config/environment';
import { interrupted } from '../../scripts/setup/script';
import type { Endpoint } from '../../test/support/endpoint';
import { scratchFolder } from '../../test/support/tasks';
import { harbor } from './harbor';
import type { Peer } from './peer';

const FORWARDED = 'http://127.0.0.1:8000';
const QUIET = [
  'DISABLE_TELEMETRY=1',
  'DISABLE_AUTOUPDATER=1',
  'DISABLE_ERROR_REPORTING=1',
  'LITELLM_LOCAL_MODEL_COST_MAP=True',
];

/** Harbor's name for the agent, and a link that puts skillfit's copy where Harbor finds it already installed. */
function asHarborKnows({ name, software }: Program): { agent: string; model: string; link: string } {
  return name === 'claude-code'
    ? { agent: 'claude-code', model: 'anthropic/scripted', link: `${folderOf(software)}/claude /usr/local/bin/claude` }
    : { agent: 'openhands-sdk', model: 'openai/scripted', link: `${folderOf(software)} /opt/openhands-sdk-venv` };
}

/**
 * Runs trials one at a time with the very build of the agent that skillfit mounts. That is Harbor's best case: by default
 * it downloads and installs the agent in every trial, which a container with no network cannot do.
 */
export async function harborWithAgent(
  peer: Peer,
  folder: string,
  program: Program,
  endpoint: Endpoint,
  trials: number,
): Promise<void> {
  const environment = readEnvironment();
  const docker = connectEngine(findEngine(environment.variables));
  const architecture = process.arch === 'arm64' ? 'arm64' : 'amd64';
  const { volume, target } = await mountOf(program.software, {
    docker,
    environment,
    architecture,
    signal: interrupted,
  });

  using scratch = scratchFolder();
  const socket = join(scratch.path, 'model.sock');
  const relay = createServer((near) => pipeline(near, connect(endpoint.port, '127.0.0.1'), near, () => undefined));
  await once(relay.listen(socket), 'listening');

  const { agent, model, link } = asHarborKnows(program);
  await harbor(peer, folder, 1, trials, {
    args: ['--agent', agent, '--model', model, '--n-concurrent', '1', ...QUIET.flatMap((setting) => ['--ae', setting])],
    service: {
      command: ['sh', '-c', `ln -s ${link} && exec python3 /forward.py`],
      volumes: [`${volume}:${target}:ro`, `${socket}:/model.sock`, `${join(__dirname, 'forward.py')}:/forward.py:ro`],
    },
    volumes: { [volume]: { external: true } },
    variables: {
      ANTHROPIC_BASE_URL: FORWARDED,
      ANTHROPIC_API_KEY: 'unused',
      OPENAI_BASE_URL: `${FORWARDED}/v1`,
      OPENAI_API_KEY: 'unused',
    },
  }).finally(() => relay.close());
}
