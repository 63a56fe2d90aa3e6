const note = (count: number): string => ` [… ${count} characters cut …] `;

/** At most `maxChars` of a text: its head and tail, and how much lay between. No character is split. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const room = maxChars - note(text.length).length;
  if (room < 0) return maxChars > 0 ? '…' : '';
  const head = text.slice(0, Math.ceil(room / 2)).replace(/[\ud800-\udbff]$/, '');
  const tail = text.slice(text.length - Math.floor(room / 2)).replace(/^[\udc00-\udfff]/, '');
  return head + note(text.length - head.length - tail.length) + tail;
}

/** Shares `room` equally among parts of these sizes. What a small part leaves goes to the larger ones. */
export function share(sizes: number[], room: number): number[] {
  const shares = [...sizes];
  let left = Math.max(0, room);
  const ascending = sizes.map((size, at) => ({ size, at })).sort((a, b) => a.size - b.size);
  for (const [done, { size, at }] of ascending.entries()) {
    left -= shares[at] = Math.min(size, Math.floor(left / (sizes.length - done)));
  }
  return shares;
}

/** Text that can be had at any length up to its whole, which it gives for `Infinity`. */
export type Elastic = (maxChars: number) => string;

/** The parts as paragraphs, within `maxChars` in all. */
export function together(parts: Elastic[], maxChars: number): string {
  const sizes = parts.map((part) => part(maxChars).length);
  const shares = share(sizes, maxChars - 2 * (parts.length - 1));
  return parts
    .map((part, at) => part(shares[at] === sizes[at] ? maxChars : (shares[at] ?? 0)))
    .filter(Boolean)
    .join('\n\n');
}

/** A part under a heading, or nothing where there is no room for more than the heading. */
export function headed(heading: string, part: Elastic): Elastic {
  return (maxChars) => {
    const body = part(Math.max(0, maxChars - heading.length - 1));
    return body && `${heading}\n${body}`;
  };
}
