import { startEndpoint } from '../../support/endpoint';
import { HINT, isRewrite, learner, stepOf } from '../../support/learner';
import { Project } from '../../support/project';
import { SOLUTION, writeTask } from '../../support/tasks';
import { call, CANARY, INSTALL_MS } from './rig';

test.each([
  { agent: 'claude-code', api: 'openai', shell: 'Bash' },
  { agent: 'openhands', api: 'anthropic', shell: 'terminal' },
])(
  '$agent completes an evolve round through the command line, and its key is stored nowhere',
  async ({ agent, api, shell }) => {
    await using endpoint = await startEndpoint((request) => {
      if (request.check || isRewrite(request) || stepOf(request) > 0) return learner(request);
      return call(shell, { command: request.messages[0].text.includes(HINT) ? SOLUTION : 'env' });
    });
    await using project = new Project({ CANARY_KEY: CANARY });
    writeTask(project.path('tasks', 'one'));
    project.writeCampaign({
      models: { small: { api, model: 'scripted', baseUrl: endpoint.url, apiKeyEnv: 'CANARY_KEY' } },
      tasks: ['tasks'],
      experiments: [{ kind: 'evolve', executors: ['small'], arms: ['meta'], rounds: 1 }],
      agent,
      sandbox: { network: 'none' },
    });
    await project.succeed('run', 'campaign.yaml');

    expect((await project.rows()).map(({ round, arm, rewrite, score }) => [round, arm, rewrite, score])).toEqual([
      [0, 'baseline', null, 0],
      [1, 'baseline', null, 0],
      [1, 'meta', 'accepted', 1],
    ]);
    const rewrite = endpoint.requests.find(isRewrite)!;
    expect(rewrite.messages[0].text).toContain(agent === 'openhands' ? 'file_editor' : 'NotebookEdit');
    expect(JSON.stringify(rewrite.headers)).toContain(CANARY);
    expect(project.filesHolding('HOSTNAME=')).not.toEqual([]);
    expect(project.filesHolding(CANARY)).toEqual([]);
  },
  INSTALL_MS,
);
