import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';

const compress = promisify(gzip);

/** Parts of one kind. They go in the page while they fit in `limit` bytes, and all of them beside it once they do not. */
export class Parts {
  private held = new Map<string, Buffer>();
  private size = 0;

  /** Beside the page, `level` trades the folder's size for time. */
  constructor(
    private readonly folder: string,
    private readonly limit: number,
    private readonly level: number,
  ) {}

  get beside(): boolean {
    return this.size > this.limit;
  }

  async add(name: string, json: Buffer): Promise<void> {
    const packed = await compress(json, { level: this.beside ? this.level : 2, chunkSize: 1 << 18 });
    this.held.set(name, packed);
    this.size += packed.length;
    if (!this.beside) return;
    const leaving = this.held;
    this.held = new Map();
    await mkdir(this.folder, { recursive: true });
    // A page that is opened from disk may load scripts, but not data. Base64 keeps what they carry from being code.
    for (const [part, bytes] of leaving) {
      const script = ['document.currentScript.dataset.part="', bytes.toString('base64'), '"'];
      await writeFile(join(this.folder, `${part}.js`), script, 'latin1');
    }
  }

  *elements(): Generator<string> {
    for (const [name, bytes] of this.held)
      yield `<script type="text/plain" id="${name}">${bytes.toString('base64')}</script>\n`;
  }
}
