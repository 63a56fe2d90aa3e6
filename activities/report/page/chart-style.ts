import * as Plot from '@observablehq/plot';

/** Each series differs in shape and dash as well as in colour. The colours hold on white and on black. */
const LOOKS = [
  { colour: '#2b7bc0', symbol: 'circle', dash: 'none' },
  { colour: '#d06a12', symbol: 'square', dash: '5 3' },
  { colour: '#1b9670', symbol: 'triangle', dash: '1.5 3' },
  { colour: '#b45fa5', symbol: 'diamond', dash: '8 3 1.5 3' },
  { colour: '#8a8a8a', symbol: 'star', dash: '10 4' },
  { colour: '#a8870a', symbol: 'cross', dash: '3 6' },
] as const;

export const lookOf = (series: number): (typeof LOOKS)[number] => LOOKS[series % LOOKS.length]!;

export const style = { fontFamily: 'Helvetica, Arial, sans-serif', fontSize: '12px', background: 'none' };
/** About how wide a character of that font is. */
export const CHARACTER = 6.4;
export const LINE = 20;

export const signed = (value: number): string => (value > 0 ? `+${value}` : `${value}`.replace('-', '−'));

/** A legend in the top margin, inside the SVG so that it is saved with the chart. */
export function legend(
  entries: { name: string; look: Plot.DotOptions }[],
  width: number,
  corner: { left: number; top: (height: number) => number },
): { marks: Plot.Markish[]; height: number } {
  let [x, y] = [0, 0];
  const placed = entries.map((entry) => {
    const size = entry.name.length * CHARACTER + 34;
    if (x > 0 && x + size > width) [x, y] = [0, y + LINE];
    x += size;
    return { ...entry, x: x - size, y };
  });
  const height = y + LINE;
  const marks = placed.flatMap(({ name, look, x, y }) => {
    const at = { frameAnchor: 'top-left', facet: 'super', dy: y + 9 - corner.top(height) } as const;
    return [
      Plot.dot([0], { ...at, r: 4, dx: x + 8 - corner.left, ...look }),
      Plot.text([name], { ...at, dx: x + 19 - corner.left, lineAnchor: 'middle' }),
    ];
  });
  return { marks, height };
}
