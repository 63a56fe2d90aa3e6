import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { Project } from '../support/project';

async function storeWith(dotenv: string | Buffer, variables = {}) {
  await using project = new Project();
  writeFileSync(project.path('.env'), dotenv);
  const { stdout, stderr } = await project.start(['doctor'], { SKILLFIT_STORE: undefined, ...variables }).ended;
  return /Store: (\S+)/.exec(stdout)?.[1] ?? stderr;
}

test.each([
  'SKILLFIT_STORE=kept\n',
  '\ufeffSKILLFIT_STORE=kept\r\nOTHER=1\r\n',
  '# Où\nexport SKILLFIT_STORE = "kept"  # here',
])('.env gives its variables when it is written as %j', async (text) => {
  expect(await storeWith(text)).toBe('kept');
});

test('a variable that is set wins over .env', async () => {
  expect(await storeWith('SKILLFIT_STORE=kept', { SKILLFIT_STORE: 'set' })).toBe('set');
});

test('a .env in UTF-16, as PowerShell writes it, is refused by name', async () => {
  expect(await storeWith(Buffer.from('\ufeffSKILLFIT_STORE=kept\r\n', 'utf16le'))).toMatch(/\.env is not UTF-8/);
});

test('a .env that is a named pipe is read', async () => {
  await using project = new Project();
  execFileSync('mkfifo', [project.path('.env')]);
  const doctor = project.start(['doctor'], { SKILLFIT_STORE: undefined });
  execFileSync('sh', ['-c', 'echo SKILLFIT_STORE=kept > .env'], { cwd: project.folder, timeout: 30_000 });
  expect((await doctor.ended).stdout).toContain('Store: kept');
});

test('a folder named .env is passed over', async () => {
  await using project = new Project();
  mkdirSync(project.path('.env'));
  expect((await project.run('list')).code).toBe(0);
});
