import { posix } from 'node:path';
import type { Container } from './container';
import { readFile } from './files';
import type { ReadyImage } from './images';
import { quote } from './quote';

export const MAX_CHANGED_FILES = 200;
export const MAX_CHANGED_FILE_BYTES = 16 << 20;
export const MAX_CHANGED_BYTES = 64 << 20;

/** Most of an image's files lie here. They are searched only where the task's own folders lie among them. */
const UNSEARCHED = ['/dev', '/proc', '/sys', '/usr', '/var/cache', '/var/lib'];
const DEPENDENCIES =
  /\/(node_modules|bower_components|site-packages|dist-packages|__pycache__|\.?venv|\.git|\.cache|\.npm|\.tox|\.next|\.gradle|\.m2|\.cargo|\.(pytest|mypy|ruff)_cache|node-compile-cache)\//;
const SYSTEM =
  /^\/(bin|boot|dev|etc\/(hosts|hostname|resolv\.conf|ld\.so\.cache|alternatives|ssl)|lib\w*|proc|run|sbin|sys|usr|var\/(cache|lib|log)|logs\/(agent|verifier))(\/|$)/;

export interface ChangedFile {
  path: string;
  content: Buffer;
  size: number;
}

/**
 * By the time of their last change of any kind, since the engine's own list takes a second to compare every file with
 * the image's, and leaves volumes out. The engine writes /etc/hostname as the container starts.
 */
async function touchedPaths(container: Container, folders: string[]): Promise<string[]> {
  const skipped = UNSEARCHED.filter((folder) => !folders.includes(folder))
    .map((folder) => `-path ${folder} -prune -o`)
    .join(' ');
  // `find` ends with 1 when a file has gone while it looked.
  const script = `find / ${quote(...folders)} -xdev ${skipped} ! -type d -cnewer /etc/hostname -print0 2>/dev/null; (($? <= 1))`;
  return [...new Set((await container.step('list its files', script)).toString().split('\0').filter(Boolean))];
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
  const paths = await touchedPaths(container, [workdir, ...volumes]);
  const environments = paths.filter((path) => path.endsWith('/pyvenv.cfg')).map((path) => `${posix.dirname(path)}/`);
  const inside = (path: string): boolean => path.startsWith(posix.join(workdir, '/'));
  const isWork = (path: string): boolean =>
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
