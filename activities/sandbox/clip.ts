import { StringDecoder } from 'node:string_decoder';

/** How much of a command's or a verifier's output is kept: half from its start, half from its end. */
export const MAX_OUTPUT_BYTES = 30_000;

/** Keeps the head and the tail of a stream of any length. */
export class Clip {
  private head = Buffer.alloc(0);
  private tail = Buffer.alloc(0);
  private total = 0;
  private readonly half: number;

  constructor(maxBytes: number = MAX_OUTPUT_BYTES) {
    this.half = Math.floor(maxBytes / 2);
  }

  readonly write = (bytes: Buffer): void => {
    this.total += bytes.length;
    const room = this.half - this.head.length;
    if (room > 0) this.head = Buffer.concat([this.head, bytes.subarray(0, room)]);
    this.tail = Buffer.concat([this.tail, bytes.subarray(room).subarray(-this.half)]).subarray(-this.half);
  };

  /** Well-formed, with no NUL, and cut between characters. */
  text(): string {
    const leftOut = this.total - this.head.length - this.tail.length;
    const whole = leftOut === 0 ? Buffer.concat([this.head, this.tail]).toString() : this.cut(leftOut);
    return whole.replaceAll('\0', '\ufffd');
  }

  private cut(leftOut: number): string {
    const head = new StringDecoder().write(this.head);
    let start = 0;
    while (start < 3 && (this.tail[start]! & 0xc0) === 0x80) start += 1;
    const split = Math.max(0, this.head.length - Buffer.byteLength(head)) + start;
    return `${head}\n[${leftOut + split} bytes left out]\n${this.tail.subarray(start).toString()}`;
  }
}
