import fc from 'fast-check';
import { Clip } from '../../../activities/sandbox/clip';
import { demultiplex, ReplyReader } from '../../../activities/sandbox/frames';

const NONCE = '0123456789abcdef0123456789abcdef';
const cuts = fc.array(fc.integer({ min: 1, max: 40 }));

function pieces(bytes: Buffer, sizes: number[]) {
  let at = 0;
  return [...sizes.map((size) => bytes.subarray(at, (at += size))), bytes.subarray(at)];
}

test('a reply is read the same however it is split, and near copies of the nonce stay output', () => {
  const part = fc.oneof(
    fc.uint8Array(),
    fc.nat(31).map((length) => Buffer.from(`${NONCE.slice(0, length)}\0done\0\0\0`)),
  );
  fc.assert(
    fc.property(fc.array(part), cuts, (parts, sizes) => {
      const [sent, got] = [Buffer.concat(parts), [] as Buffer[]];
      const reader = new ReplyReader(NONCE, (bytes) => got.push(bytes));
      const all = pieces(Buffer.concat([sent, Buffer.from(`${NONCE}done\0 7 /é\0\0`)]), sizes).filter(
        (it) => it.length,
      );
      const replies = all.map((piece) => reader.push(piece)?.fields).filter(Boolean);
      expect(replies).toEqual([['done', ' 7 /é', '']]);
      expect(Buffer.concat(got).equals(sent)).toBe(true);
    }),
  );
});

test("the engine's frames reach their streams however they are split, and however many come at once", () => {
  const frame = ([stream, text]: [number, string]) =>
    Buffer.concat([Buffer.of(stream, 0, 0, 0, 0, 0, 0, text.length), Buffer.from(text)]);
  const splits = (frames: [number, string][], sizes: number[]) => {
    const got = ['', ''];
    const split = demultiplex(
      (bytes) => (got[0] += bytes),
      (bytes) => (got[1] += bytes),
    );
    pieces(Buffer.concat(frames.map(frame)), sizes).forEach(split);
    expect(got).toEqual([1, 2].map((stream) => frames.map(([to, text]) => (to === stream ? text : '')).join('')));
  };
  fc.assert(fc.property(fc.array(fc.tuple(fc.constantFrom(1, 2), fc.string())), cuts, splits));
  splits(Array(20_000).fill([1, 'a']), []);
});

test('clipped text is a true head and tail, cut between characters, with the exact count left out', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', '€', '😀', '\n'), maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(text, cuts, (written, sizes) => {
      const clip = new Clip(40);
      pieces(Buffer.from(written), sizes).forEach(clip.write);
      if (Buffer.byteLength(written) <= 40) return expect(clip.text()).toBe(written);
      const [head, count, tail] = clip.text().split(/\n\[(\d+) bytes left out\]\n/);
      expect([written.startsWith(head), written.endsWith(tail)]).toEqual([true, true]);
      expect(Buffer.byteLength(head + tail) + Number(count)).toBe(Buffer.byteLength(written));
    }),
  );
});
