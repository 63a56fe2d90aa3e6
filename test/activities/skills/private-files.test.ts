import { loadSkill } from '../../../activities/skills/bundle';
import { Blobs } from '../../../activities/store/blobs';
import { MemoryStore } from '../../../activities/store/memory';
import { scratchFolder, writeSkill } from '../../support/tasks';

it("keeps an author's keys and expectations out of the bundle, whatever their folder is called", async () => {
  using folder = scratchFolder();
  const names = [
    '.env.production',
    '.envrc',
    '.env.example',
    'evals.json',
    'old-tests/evals.json',
    'old-tests/answer.txt',
  ];
  const blobs = new Blobs(new MemoryStore());
  const bundle = await loadSkill(
    writeSkill(`${folder.path}/s`, Object.fromEntries(names.map((name) => [name, 'x']))),
    blobs,
  );
  const files = (await blobs.readTree(bundle)).filter(({ type }) => type === 'file');
  expect(files.map(({ path }) => path)).toEqual(['s/.env.example', 's/SKILL.md']);
});
