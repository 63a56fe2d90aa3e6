import type { Store } from './store';

/** A store that keeps nothing on disk, for commands that only look: `--dry-run` and `check --no-run`. */
export class MemoryStore implements Store {
  private readonly values = new Map<string, Buffer>();

  get(key: string): Promise<Buffer | undefined> {
    return Promise.resolve(this.values.get(key));
  }

  has(key: string): Promise<boolean> {
    return Promise.resolve(this.values.has(key));
  }

  create(key: string, value: Buffer): Promise<boolean> {
    return this.values.has(key) ? Promise.resolve(false) : this.put(key, value).then(() => true);
  }

  put(key: string, value: Buffer): Promise<void> {
    this.values.set(key, value);
    return Promise.resolve();
  }

  list(folder: string): Promise<string[]> {
    const below = [...this.values.keys()].filter((key) => key.startsWith(`${folder}/`));
    return Promise.resolve([...new Set(below.map((key) => key.slice(folder.length + 1).replace(/\/.*/, '')))].sort());
  }

  remove(key: string): Promise<void> {
    this.values.delete(key);
    return Promise.resolve();
  }
}
