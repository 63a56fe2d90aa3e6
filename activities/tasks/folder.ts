import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { InputError } from '../../config/faults';
import { readText } from './text';

export const MAX_TASK_TEXT_BYTES = 4 << 20;

export function isInside(root: string, path: string): boolean {
  const way = relative(root, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** A task's or a skill's folder, which no link and no `..` leads out of. Messages give paths relative to it. */
export class Folder {
  readonly path: string;

  constructor(path: string) {
    this.path = realpathSync.native(path);
  }

  get name(): string {
    return basename(this.path);
  }

  get parent(): Folder {
    return new Folder(dirname(this.path));
  }

  has(path: string): boolean {
    return existsSync(join(this.path, path));
  }

  /** The real path of something that must be there. */
  locate(path: string): string {
    if (!this.has(path)) throw new InputError(`${path} is missing.`);
    const real = realpathSync.native(join(this.path, path));
    if (isInside(this.path, real)) return real;
    throw new InputError(`${path} leads out of ${this.name}, and is not followed. Put a copy in its place.`);
  }

  async text(path: string): Promise<string> {
    return readText(this.locate(path), path, MAX_TASK_TEXT_BYTES);
  }
}
