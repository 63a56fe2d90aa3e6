import { existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { loadSkill, MAX_SKILL_BYTES, skillDocuments, writeTree } from '../../../activities/skills/bundle';
import { SKILL, writeFiles, writeSkill, writeTask } from '../../support/tasks';
import { loading } from '../tasks/loading';

const { at, paths, blobs } = loading();

test("a bundle holds the skill, and none of the author's evals, tasks, keys or history", async () => {
  const hidden = { 'evals/evals.json': '{}', '.env': 'KEY=1', '.git/config': '', '.skillfit/store/x': '' };
  const folder = writeSkill(at('pdf'), { ...hidden, 'scripts/run.sh': 'true' });
  writeTask(at('pdf/tasks/a'));
  expect(await paths(await loadSkill(folder, blobs()))).toEqual(['pdf/SKILL.md', 'pdf/scripts/run.sh']);
});

test('a skill.md that Windows saved gives clean text, and a template inside the skill is no skill', async () => {
  writeFiles(at('pdf'), { 'skill.md': `\uFEFF${SKILL.replaceAll('\n', '\r\n')}`, 'template/SKILL.md': 'x' });
  const bundle = await loadSkill(at('pdf/skill.md'), blobs());
  expect(await skillDocuments(blobs(), bundle)).toEqual([{ folder: 'pdf', path: 'pdf/skill.md', text: SKILL }]);
});

test('a SKILL.md that links to a file beside it is that file', async () => {
  symlinkSync('README.md', `${writeFiles(at('pdf'), { 'README.md': SKILL })}/SKILL.md`);
  expect(await skillDocuments(blobs(), await loadSkill(at('pdf'), blobs()))).toMatchObject([{ text: SKILL }]);
});

test.each([
  [{ 'SKILL.md': null }, 'holds no SKILL.md'],
  [{ 'SKILL.md': '\n' }, 'pdf/SKILL.md is empty'],
  [{ 'SKILL.md': Buffer.from('caf\xe9', 'latin1') }, 'Save it as UTF-8'],
  [{ 'SKILL.md': 'x'.repeat(MAX_SKILL_BYTES + 1) }, 'limit of 1 MiB'],
])('a folder that is no usable skill is refused with the cause (%#)', async (files, cause) => {
  await expect(loadSkill(writeSkill(at('pdf'), files), blobs())).rejects.toThrow(cause);
});

test('a written tree is the skill again, with its modes and links, and is never written over', async () => {
  const folder = writeSkill(at('pdf'), { 'run.sh': 'true', 'a.bin': Buffer.from([0, 255]) });
  symlinkSync('run.sh', at('pdf/link'));
  const bundle = await loadSkill(folder, blobs());
  await writeTree(blobs(), bundle, at('out'));
  expect(await loadSkill(at('out/pdf'), blobs())).toBe(bundle);
  expect(statSync(at('out/pdf/run.sh')).mode & 0o100).toBe(0o100);
  writeFiles(at('mine/pdf'), { 'SKILL.md': 'mine' });
  await expect(writeTree(blobs(), bundle, at('mine'))).rejects.toThrow('EEXIST');
  expect(readFileSync(at('mine/pdf/SKILL.md'), 'utf8')).toBe('mine');
});

test.each([
  [[{ type: 'folder', path: '../escaped' }]],
  [[{ type: 'link', path: 'a', target: '..' }]],
  [
    [
      { type: 'link', path: 'a/b', target: '..' },
      { type: 'link', path: 'a/b/c', target: '../..' },
    ],
  ],
])('a stored tree that leaves its folder is not written: %j', async (entries) => {
  await expect(writeTree(blobs(), await blobs().addTree(entries), at('out'))).rejects.toThrow('leaves its folder');
  expect(existsSync(at('out'))).toBe(false);
});
