/**
 * Bytes by key. Keys are relative paths with `/`. A reader never sees half a value.
 * A full disk or refused credentials throw a `held` fault, and an unreachable server a `passing` one.
 */
export interface Store {
  get(key: string): Promise<Buffer | undefined>;
  has(key: string): Promise<boolean>;
  /** Writes unless the key exists, and says whether it wrote. Of two racing writers exactly one wins. */
  create(key: string, value: Buffer): Promise<boolean>;
  /** Writes, replacing what was there. */
  put(key: string, value: Buffer): Promise<void>;
  /** The names directly under a folder key, of values and of folders, sorted. */
  list(folder: string): Promise<string[]>;
  /** A key that is not there is no error. */
  remove(key: string): Promise<void>;
}
