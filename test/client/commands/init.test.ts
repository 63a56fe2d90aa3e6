import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { readCampaign } from '../../../client/campaign-file';
import { writeStarter } from '../../../client/starter';
import { startEndpoint } from '../../support/endpoint';
import { Project } from '../../support/project';
import { scratchFolder, writeFiles } from '../../support/tasks';

const read = (...path) => readFileSync(join(...path), 'utf8');

test('the command that init prints runs the starter to its end, from a folder with an awkward name', async () => {
  await using endpoint = await startEndpoint(({ tools }) => (tools.length ? 'Done.' : '<<<NO_CHANGE>>>\nNo grounds.'));
  await using project = new Project({ STARTER_KEY: 'secret' });
  const folder = "it's $HOME é";
  const server = ['--base-url', endpoint.url, '--api-key-env', 'STARTER_KEY'];
  const next = await project.succeed('init', folder, '--executor', 'scripted', ...server);
  const echoed = execFileSync('sh', ['-c', `skillfit() { printf '%s\\n' "$1" "$PWD/$2"; }; ${next}`], {
    cwd: project.folder,
  });
  const args = String(echoed).trim().split('\n');
  expect(args).toEqual(['run', project.path(folder, 'skillfit.yaml')]);
  await project.succeed(...args);
  expect(await project.status('starter')).toMatchObject({ state: 'done', unscored: 0 });
  expect(endpoint.requests[0].headers.authorization).toBe('Bearer secret');
});

test('with no flags it names a local model, so that nothing is paid for', async () => {
  using folder = scratchFolder();
  const { notes } = await writeStarter(folder.path, {}, { OPENAI_API_KEY: 'set' });
  const { small } = (await readCampaign(join(folder.path, 'skillfit.yaml'))).models;
  expect([new URL(small.baseUrl).hostname, small.apiKeyEnv]).toEqual(['127.0.0.1', undefined]);
  expect(notes.join()).toContain(`ollama pull ${small.model}`);
});

test("a maker's key gets a line in a private .env, and is not named for another server", async () => {
  using folder = scratchFolder();
  const { notes } = await writeStarter(join(folder.path, 'maker'), { executor: 'anthropic/haiku' }, {});
  expect(notes.join()).toContain('as ANTHROPIC_API_KEY');
  expect(read(folder.path, 'maker/.env')).toMatch(/^ANTHROPIC_API_KEY=$/m);
  expect(statSync(join(folder.path, 'maker/.env')).mode & 0o077).toBe(0);
  await writeStarter(join(folder.path, 'other'), { executor: 'openai/a: #b', baseUrl: 'http://127.0.0.1:8000/v1' }, {});
  const { small } = (await readCampaign(join(folder.path, 'other/skillfit.yaml'))).models;
  expect([small.model, small.apiKeyEnv]).toEqual(['a: #b', undefined]);
});

test('the linked schema takes the campaign as it is written, and refuses a misspelt key', async () => {
  using folder = scratchFolder();
  await writeStarter(folder.path, {}, {});
  const text = read(folder.path, 'skillfit.yaml');
  const schema = z.fromJSONSchema(JSON.parse(read(folder.path, /\$schema=(\S+)/.exec(text)[1])));
  expect(schema.safeParse(parse(text)).error).toBeUndefined();
  expect(schema.safeParse({ ...parse(text), repeets: 2 }).success).toBe(false);
});

test.each([null, 'node_modules', 'dist\r\n.env\r\n', '.env*\n!.env\n'])(
  'keys and state stay out of git where .gitignore is %j',
  async (rules) => {
    using folder = scratchFolder();
    writeFiles(folder.path, { '.gitignore': rules, '.skillfit/store/record': '' });
    await writeStarter(folder.path, {}, {});
    const git = (...args) => String(execFileSync('git', args, { cwd: folder.path, stdio: 'pipe' }));
    git('init');
    expect(git('status', '--porcelain')).toContain('skillfit.yaml');
    expect(git('status', '--porcelain')).not.toMatch(/\.env|\.skillfit/);
    expect(read(folder.path, '.gitignore').startsWith(rules ?? '')).toBe(true);
  },
);

test('it overwrites nothing, and adds nothing to tasks that are there', async () => {
  using folder = scratchFolder();
  const files = {
    'skillfit.yaml': 'mine',
    '.env': 'KEY=mine',
    'tasks/mine/instruction.md': 'mine',
    '.gitignore': '.*',
  };
  writeFiles(folder.path, files);
  const { notes } = await writeStarter(folder.path, {}, {});
  for (const [path, text] of Object.entries(files)) expect(read(folder.path, path)).toBe(text);
  expect(readdirSync(join(folder.path, 'tasks'))).toEqual(['mine']);
  expect(notes.join()).toContain('left alone: skillfit.yaml, .env, tasks');
  await expect(writeStarter(folder.path, { executor: 'openai/other' }, {})).rejects.toThrow('overwrites nothing');
});

test.each([
  [{ executor: 'gpt' }, 'provider/model'],
  [{ baseUrl: 'http://127.0.0.1:8000/v1' }, 'need --executor'],
  [{ executor: 'openai/gpt', apiKeyEnv: 'sk-a-key' }, 'not its value'],
])('%j is refused before anything is written', async (flags, message) => {
  using folder = scratchFolder();
  await expect(writeStarter(join(folder.path, 'new'), flags, {})).rejects.toThrow(message);
  expect(existsSync(join(folder.path, 'new'))).toBe(false);
});

test('a file in place of the folder is refused as bad input', async () => {
  await expect(writeStarter(__filename, {}, {})).rejects.toMatchObject({ name: 'InputError' });
});
