import { posix } from 'node:path';
import type { Container } from './container';
import { answered } from './engine';
import { readFile } from './files';
import type { ReadyImage } from './images';
import { quote } from './quote';

export const MAX_CHANGED_FILES = 200;
export const MAX_CHANGED_FILE_BYTES = 16 << 20;
export const MAX_CHANGED_BYTES = 64 << 20;

const DELETED = 2;
const DEPENDENCIES =
  /\/(node_modules|bower_components|site-packages|dist-packages|__pycache__|\.?venv|\.git|\.cache|\.npm|\.tox|\.next|\.gradle|\.m2|\.cargo|\.(pytest|mypy|ruff)_cache|node-compile-cache)\//;
const SYSTEM =
  /^\/(bin|boot|dev|etc\/(hosts|ld\.so\.cache|alternatives|ssl)|lib\w*|proc|run|sbin|sys|usr|var\/(cache|lib|log)|logs\/(agent|verifier))(\/|$)/;

export interface ChangedFile {
  path: string;
  content: Buffer;
  size: number;
}

/**
 * The working folder's files come first, nearest first, with paths relative to it.
 * `skills` are the paths that the arm's bundle was written to, and `inputs` the hashes of the inputs, by path.
 */
export async function changedFiles(
  container: Container,
  { workdir, home, volumes }: ReadyImage,
  skills: Set<string>,
  inputs: Map<string, string>,
): Promise<ChangedFile[]> {
  const changes = await answered(container.api.changes() as Promise<{ Path: string; Kind: number }[] | null>, 300_000);
  const paths = (changes ?? []).filter(({ Kind }) => Kind !== DELETED).map(({ Path }) => Path);
  for (const volume of volumes) {
    // The engine does not track volumes. It writes /etc/hostname as the container starts.
    const script = `find ${quote(volume)} -type f -newer /etc/hostname -print0 2>/dev/null; true`;
    paths.push(...(await container.step('list its files', script)).toString().split('\0').filter(Boolean));
  }
  const folders = new Set(paths.map((path) => posix.dirname(path)));
  const environments = paths.filter((path) => path.endsWith('/pyvenv.cfg')).map((path) => `${posix.dirname(path)}/`);
  const inside = (path: string): boolean => path.startsWith(posix.join(workdir, '/'));
  const isWork = (path: string): boolean =>
    !folders.has(path) &&
    !skills.has(path) &&
    !DEPENDENCIES.test(path) &&
    !path.startsWith(posix.join(home, '.claude')) &&
    !environments.some((folder) => path.startsWith(folder)) &&
    ((inside(path) && workdir !== '/') || !(SYSTEM.test(path) || path.startsWith(`${posix.join(home, '/')}.`)));
  const rank = (path: string): number => (inside(path) ? 0 : 1000) + path.split('/').length;

  const files: ChangedFile[] = [];
  let room = MAX_CHANGED_BYTES;
  for (const path of paths.filter(isWork).sort((a, b) => rank(a) - rank(b) || (a < b ? -1 : 1))) {
    if (files.length === MAX_CHANGED_FILES) break;
    if (inputs.has(path)) {
      const { output } = await container.job('', {
        script: `[[ -f ${quote(path)} ]] && sha256sum <${quote(path)}`,
        seconds: 60,
      });
      if (output.slice(0, 64) === inputs.get(path)) continue;
    }
    const read = await readFile(container, '', path, Math.min(room, MAX_CHANGED_FILE_BYTES));
    if (!read.ok) continue;
    room -= read.value.content.length;
    files.push({ path: inside(path) ? posix.relative(workdir, path) : path, ...read.value });
  }
  return files;
}
