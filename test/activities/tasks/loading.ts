import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Blobs } from '../../../activities/store/blobs';
import { MemoryStore } from '../../../activities/store/memory';
import { loadTasks } from '../../../activities/tasks/load';
import { readEnvironment } from '../../../config/environment';

/** Gives each test an empty folder, cache and store, and ways to look at what is loaded into them. */
export function loading() {
  let root = '';
  let blobs = new Blobs(new MemoryStore());
  beforeEach(() => {
    root = realpathSync(mkdtempSync(join(tmpdir(), 'skillfit-')));
    blobs = new Blobs(new MemoryStore());
  });
  afterEach(() => rmSync(root, { recursive: true, force: true }));

  const at = (...path) => join(root, ...path);
  const environment = () => readEnvironment({ SKILLFIT_CACHE: at('cache'), SKILLFIT_HOME: at('home') });
  const load = (sources, options = {}) =>
    loadTasks([sources].flat(), { blobs, environment: environment(), ...options });
  return {
    at,
    environment,
    load,
    blobs: () => blobs,
    async task(source, options = {}) {
      const { pairs, leftOut } = await load(source, options);
      expect(leftOut).toEqual([]);
      return blobs.readTask(pairs[0].snapshot);
    },
    async reason(source) {
      const { pairs, leftOut } = await load(source);
      expect(pairs).toEqual([]);
      return leftOut[0].reason;
    },
    names: async (sources) => (await load(sources)).pairs.map(({ benchmark, task }) => `${benchmark}/${task}`),
    paths: async (tree) => (await blobs.readTree(tree)).map(({ path }) => path),
    async text(tree, path) {
      const entry = (await blobs.readTree(tree)).find((candidate) => candidate.path === path);
      return (await blobs.read(entry.blob)).toString();
    },
  };
}
