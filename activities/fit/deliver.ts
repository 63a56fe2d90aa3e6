import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { chmod, cp, lstat, mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import { InputError } from '../../config/faults';
import type { Hash } from '../../config/records/format';
import { writeTree } from '../skills/bundle';
import type { Blobs } from '../store/blobs';

/** The real folder of a skill that was named by its folder or its `SKILL.md`. */
export function skillFolder(named: string): string {
  if (!existsSync(named)) throw new InputError(`The skill ${named} does not exist. Name a folder with a SKILL.md.`);
  return realpathSync(statSync(named).isFile() ? dirname(named) : named);
}

/** A path that may not exist yet, with the links in it followed. */
function real(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(real(dirname(path)), basename(path));
}

/** The author's folder is never written to, and nothing is overwritten. */
export function checkDestination(skill: string, out: string, home: string): void {
  const inSkill = (path: string): boolean => `${real(path)}${sep}`.startsWith(`${skill}${sep}`);
  if (inSkill(out))
    throw new InputError(
      `--out ${out} lies in the skill's own folder, which is never written to. Name a folder beside it.`,
    );
  if (inSkill(home))
    throw new InputError(
      `skillfit would keep its state in ${home}, inside the skill's folder. Run it from the folder above, or set SKILLFIT_HOME.`,
    );
  if (existsSync(out) && (!statSync(out).isDirectory() || readdirSync(out).length > 0)) {
    throw new InputError(`--out ${out} already holds something, and is not overwritten. Name a new or empty folder.`);
  }
}

/** Writes a one-skill bundle as a skill folder, whole or not at all, with the original's modes and its `evals/`. */
export async function deliver(blobs: Blobs, bundle: Hash, original: string, out: string): Promise<void> {
  await mkdir(dirname(out), { recursive: true });
  const scratch = await mkdtemp(join(dirname(real(out)), '.skillfit-'));
  try {
    await writeTree(blobs, bundle, scratch);
    const folder = join(scratch, (await readdir(scratch))[0] ?? '');
    for (const path of await readdir(folder, { recursive: true })) {
      const before = await stat(join(original, path)).catch(() => undefined);
      if (before?.isFile() && (await lstat(join(folder, path))).isFile()) await chmod(join(folder, path), before.mode);
    }
    const evals = join(original, 'evals');
    if (existsSync(evals)) await cp(evals, join(folder, 'evals'), { recursive: true, verbatimSymlinks: true });
    await rename(folder, real(out));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
