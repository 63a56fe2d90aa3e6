export type Sink = (bytes: Buffer) => void;

const HEADER_BYTES = 8;

/** Takes one reply of the supervisor from a stream: output, then the nonce, then three fields that end in NUL. */
export class ReplyReader {
  private held: Buffer = Buffer.alloc(0);
  private readonly nonce: Buffer;

  constructor(
    nonce: string,
    private readonly output: Sink,
  ) {
    this.nonce = Buffer.from(nonce);
  }

  /** Gives the fields, and the bytes after them, once they are all there. */
  push(bytes: Buffer): { fields: string[]; rest: Buffer } | undefined {
    const all = this.held.length > 0 ? Buffer.concat([this.held, bytes]) : bytes;
    const at = all.indexOf(this.nonce);
    const settled = at >= 0 ? at : Math.max(0, all.length - this.nonce.length + 1);
    if (settled > 0) this.output(all.subarray(0, settled));
    this.held = all.subarray(settled);
    if (at < 0) return undefined;
    const fields: string[] = [];
    let start = this.nonce.length;
    while (fields.length < 3) {
      const end = this.held.indexOf(0, start);
      if (end < 0) return undefined;
      fields.push(this.held.toString('utf8', start, end));
      start = end + 1;
    }
    return { fields, rest: this.held.subarray(start) };
  }
}

/**
 * Splits the engine's stream into stdout and stderr. Dockerode's own `demuxStream` recurses once a frame, so a program
 * that prints a byte at a time could overflow the worker's stack.
 */
export function demultiplex(stdout: Sink, stderr: Sink): Sink {
  let header = Buffer.alloc(0);
  let left = 0;
  let sink = stdout;
  return (bytes) => {
    for (let at = 0; at < bytes.length;) {
      const part = bytes.subarray(at, at + (left || HEADER_BYTES - header.length));
      at += part.length;
      if (left > 0) {
        left -= part.length;
        sink(part);
      } else if ((header = Buffer.concat([header, part])).length === HEADER_BYTES) {
        sink = header[0] === 1 ? stdout : stderr;
        left = header.readUInt32BE(4);
        header = Buffer.alloc(0);
      }
    }
  };
}
