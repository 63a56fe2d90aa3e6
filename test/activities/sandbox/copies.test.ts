import type { Sandbox } from '../../../activities/sandbox/sandbox';
import { dockerFixture } from '../../support/docker';

const { sandboxes, open } = dockerFixture();
afterAll(() => sandboxes.close());

const skill = {
  'sheets/SKILL.md': 'ORIGINAL sheets\n',
  'sheets/scripts/calc.py': 'HELPER\n',
  'my notes/skill.md': 'ORIGINAL notes\n',
  'README.md': 'LOOSE\n',
};
const search =
  'grep -rE "ORIGINAL|REVISED|HELPER|LOOSE|OTHER" /app /opt /srv /root /vol /mnt --exclude=.bashrc | LC_ALL=C sort';
const task = {
  skill,
  test: search,
  dockerfile: `COPY skills /opt/.agent/skills
    RUN cp -r /opt/.agent/skills/sheets /srv/renamed && mkdir -p /app /vol /root/.claude && cd /srv/renamed \\
      && cp SKILL.md /app/GUIDE.txt && cp SKILL.md /vol && cp scripts/calc.py /app/input.py && touch installed \\
      && ln -s /opt/.agent/skills /root/.claude/skills
    VOLUME /vol`,
};
const found = async (sandbox: Sandbox) => (await sandbox.run(search, 60)).output.trim().split('\n');
const everywhere = (text: string) =>
  [
    `/app/GUIDE.txt:${text} sheets`,
    '/app/input.py:HELPER',
    ...['/opt/.agent/skills', '/root/skills'].flatMap((folder) => [
      `${folder}/README.md:LOOSE`,
      `${folder}/my notes/skill.md:${text} notes`,
      `${folder}/sheets/SKILL.md:${text} sheets`,
      `${folder}/sheets/scripts/calc.py:HELPER`,
    ]),
    `/srv/renamed/SKILL.md:${text} sheets`,
    '/srv/renamed/scripts/calc.py:HELPER',
    `/vol/SKILL.md:${text} sheets`,
  ].sort();
const seenByVerifier = async (sandbox: Sandbox) => (await sandbox.verify()).output.trim().split('\n');

test("under no-skill every copy is gone, the task's own files stay, and the verifier gets the original back", async () => {
  await using sandbox = await open(task);
  expect(await found(sandbox)).toEqual(['/app/input.py:HELPER']);
  expect((await sandbox.run('ls -A /opt/.agent/skills; ls /srv/renamed/installed', 60)).output).toBe(
    '/srv/renamed/installed\n',
  );
  expect(await seenByVerifier(sandbox)).toEqual(everywhere('ORIGINAL'));
});

test('under an arm every copy holds the revision, and the verifier gets the original back', async () => {
  const revised = { ...skill, 'sheets/SKILL.md': 'REVISED sheets\n', 'my notes/skill.md': 'REVISED notes\n' };
  await using sandbox = await open(task, { skill: revised });
  expect(await found(sandbox)).toEqual(everywhere('REVISED'));
  const helper = `${sandbox.skillsFolder}/sheets/scripts/calc.py`;
  expect((await sandbox.run(`test -x ${helper} && echo tampered >${helper}`, 60)).exitCode).toBe(0);
  expect(await seenByVerifier(sandbox)).toEqual(everywhere('ORIGINAL'));
});

test("a bundle unrelated to the task's takes its place", async () => {
  await using sandbox = await open(task, { skill: { 'other/SKILL.md': 'OTHER\n' } });
  expect(await found(sandbox)).toEqual([
    '/app/input.py:HELPER',
    '/opt/.agent/skills/other/SKILL.md:OTHER',
    '/root/skills/other/SKILL.md:OTHER',
  ]);
  expect(await seenByVerifier(sandbox)).toEqual(everywhere('ORIGINAL'));
});

test('an agent that is not root owns its skills and inputs', async () => {
  await using sandbox = await open({ agentUser: 'nobody', inputs: { 'a/b.txt': 'b' } }, { skill });
  expect(sandbox.skillsFolder).toBe('/nonexistent/.claude/skills');
  const touch = 'touch inputs/a/{b.txt,new} ~/.claude/{settings.json,skills/sheets/new}; cat ~/skills/sheets/SKILL.md';
  expect((await sandbox.run(touch, 60)).output).toBe('ORIGINAL sheets\n');
});
