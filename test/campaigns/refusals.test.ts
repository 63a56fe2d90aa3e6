import { existsSync } from 'node:fs';
import { startEndpoint } from '../support/endpoint';
import { learner } from '../support/learner';
import { Project } from '../support/project';
import { writeTask } from '../support/tasks';

describe('bad input ends with exit 2, the cause and the remedy, before anything is spent', () => {
  it.each([
    ['a misspelt key', { repeat: 2 }, {}, {}, /campaign\.yaml[^]*unknown key repeat\. Did you mean repeats/],
    ['tasks that do not exist', { tasks: ['./nowhere'] }, {}, {}, /nowhere/],
    ['a missing key', {}, { apiKeyEnv: 'NO_SUCH_KEY' }, {}, /NO_SUCH_KEY, which is not set/],
    ['no Docker', {}, {}, { DOCKER_HOST: 'unix:///nonexistent/docker.sock' }, /Docker/],
    ['a dead endpoint', {}, 'dead', {}, /127\.0\.0\.1/],
  ])('%s', async (_name, campaign, model, variables, message) => {
    await using endpoint = await startEndpoint(learner);
    await using project = new Project(variables);
    writeTask(project.path('tasks', 'one'));
    if (model === 'dead') await endpoint.stop();
    project.writeCampaign({
      models: { small: { model: 'scripted', baseUrl: endpoint.url, ...(model === 'dead' ? {} : model) } },
      tasks: ['tasks'],
      experiments: [{ kind: 'evolve', executors: ['small'] }],
      ...campaign,
    });
    const { code, stdout, stderr } = await project.run('run', 'campaign.yaml');
    expect({ code, stdout, stderr }).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
    expect(stderr).not.toMatch(/\n +at /);
    expect(endpoint.requests).toEqual([]);
    expect(existsSync(project.path('.skillfit', 'store', 'campaigns'))).toBe(false);
  });

  it('an id that names no campaign', async () => {
    await using project = new Project();
    expect(await project.run('status', '../..')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no campaign named'),
    });
  });
});
