import { claudeCode } from '../../activities/agents/claude-code';
import { openhands } from '../../activities/agents/openhands/program';
import type { Program } from '../../activities/agents/outside/program';
import type { AgentName } from '../../config/campaign';
import { startEndpoint } from '../../test/support/endpoint';
import { SOLUTION } from '../../test/support/tasks';
import { median, type Bench, type Figure, type Measure } from '../measure';
import { harborWithAgent } from '../peers/harbor-agent';
import { Peer } from '../peers/peer';
import { campaignOn, writeTasks } from '../tasks';

/** The first reply's command has the container say how long before that call the engine created it. */
async function compare(bench: Bench, peer: Peer, program: Program): Promise<Figure[]> {
  const waits: number[] = [];
  await using endpoint = await startEndpoint(({ messages, tools }) => {
    const shell = tools.find(({ name }) => name === 'Bash' || name === 'terminal');
    const result = messages.find(({ role }) => role === 'tool');
    if (shell && result) waits.push(Number(/waited (\d+)/.exec(result.text)?.[1]) / 1000);
    if (!shell || result) return 'Done.';
    const command = `${SOLUTION}; echo waited $((${Date.now()} - $(date -r /.dockerenv +%s%3N)))`;
    return { toolCalls: [{ name: shell.name, arguments: { command } }] };
  });
  const fromTheSecond = (): number => median(waits.splice(0).slice(1));
  await using workspace = bench.workspace();
  workspace.variables.SKILLFIT_CONTAINERS = '1';
  writeTasks(workspace.path('tasks'), 1);
  const repeats = bench.scaled(3);

  await workspace.run(campaignOn(endpoint, { repeats, agent: program.name as AgentName }), 2 * repeats);
  const ours = fromTheSecond();
  await harborWithAgent(peer, workspace.path('harbor'), program, endpoint, 2 * repeats);
  const theirs = fromTheSecond();
  return [
    { name: `${program.name} ${program.version} in skillfit`, value: ours, unit: 's' },
    {
      name: `The same in ${peer.label}`,
      value: theirs,
      unit: 's',
      note: 'already installed; its install in each trial is not measured',
    },
    { name: 'Harbor over skillfit', value: theirs / ours, unit: '×', atLeast: 10 },
  ];
}

/** From a container's creation to an outside agent's first model call, one rollout at a time. */
export const measure: Measure = async (bench) => {
  const peer = await Peer.install('harbor');
  return [...(await compare(bench, peer, claudeCode)), ...(await compare(bench, peer, openhands))];
};
