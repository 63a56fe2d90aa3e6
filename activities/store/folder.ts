import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fsync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { access, readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { codeOf, Fault } from '../../config/faults';
import type { Store } from './store';

const flush = promisify(fsync);

const NEEDS_A_PERSON = ['ENOSPC', 'EDQUOT', 'EROFS', 'EACCES', 'EPERM'];
/** A shared folder's server is away, or the machine is short of something for a moment. */
const PASSING = ['EIO', 'ESTALE', 'ETIMEDOUT', 'ENOTCONN', 'EHOSTDOWN', 'EMFILE', 'ENFILE', 'ENOMEM', 'EAGAIN'];

function fault(error: unknown): unknown {
  const code = codeOf(error) ?? '';
  if (PASSING.includes(code)) return new Fault('passing', `The store's folder is not answering (${code}).`);
  if (!NEEDS_A_PERSON.includes(code)) return error;
  return new Fault(
    'held',
    `The store's folder cannot be used (${code}). Free space on its disk, or give this user access to it.`,
  );
}

/** Gives `value` where the operation fails with `code`. */
function unless<T>(code: string, value: T): (error: unknown) => T {
  return (error) => {
    if (codeOf(error) === code) return value;
    throw fault(error);
  };
}

/** A store in a folder, which several machines may share. */
export class FolderStore implements Store {
  constructor(private readonly root: string) {}

  get(key: string): Promise<Buffer | undefined> {
    // Four trips through the thread pool cost several times what reading a record does. One turn of the event loop between
    // reads keeps heartbeats going.
    return setImmediate()
      .then(() => readFileSync(this.path(key)))
      .catch(unless('ENOENT', undefined));
  }

  has(key: string): Promise<boolean> {
    return access(this.path(key)).then(() => true, unless('ENOENT', false));
  }

  create(key: string, value: Buffer): Promise<boolean> {
    return this.write(key, value, (draft, path) => {
      try {
        linkSync(draft, path);
        return true;
      } catch (error) {
        return unless('EEXIST', false)(error);
      }
    });
  }

  put(key: string, value: Buffer): Promise<void> {
    return this.write(key, value, renameSync);
  }

  async list(folder: string): Promise<string[]> {
    const names = await readdir(this.path(folder)).catch(unless<string[]>('ENOENT', []));
    return names.filter((name) => !name.startsWith('.')).sort();
  }

  remove(key: string): Promise<void> {
    return rm(this.path(key)).catch(unless('ENOENT', undefined));
  }

  private path(key: string): string {
    if (key.split('/').includes('..')) throw new Error(`A store key may not leave the store: ${key}`);
    return join(this.root, key);
  }

  /**
   * The value reaches the disk under a hidden name first, so that no crash leaves a record half written. Only that wait
   * goes through the thread pool, as a trip there costs more than any of the other calls.
   */
  private async write<T>(key: string, value: Buffer, publish: (draft: string, path: string) => T): Promise<T> {
    const path = this.path(key);
    const draft = join(dirname(path), `.${randomUUID()}`);
    try {
      mkdirSync(dirname(path), { recursive: true });
      const file = openSync(draft, 'wx');
      using _draft = { [Symbol.dispose]: () => (closeSync(file), rmSync(draft, { force: true })) };
      writeFileSync(file, value);
      await flush(file);
      return publish(draft, path);
    } catch (error) {
      throw fault(error);
    }
  }
}
