import * as Plot from '@observablehq/plot';
import { distinct } from '../../analysis/groups';
import type { Interval } from '../../analysis/interval';
import { points } from '../../analysis/wording';
import type { Drawing } from './blocks';
import { CHARACTER, legend, LINE, lookOf, signed, style } from './chart-style';

interface Row {
  group: string;
  name: string;
  /** Written at the right. */
  note: string;
}

type Placed<T> = T & { y: number };

/** A chart of named rows under their groups' headings. */
function rowsChart<T extends Row>(
  rows: T[],
  x: Plot.ScaleOptions,
  entries: Parameters<typeof legend>[0],
  marksOf: (placed: Placed<T>[]) => Plot.Markish[],
): Drawing {
  const groups = distinct(rows.map(({ group }) => group));
  let next = 0;
  const headings: Placed<{ group: string }>[] = [];
  const placed = groups.flatMap((group) => {
    if (group) headings.push({ group, y: next++ });
    return rows.filter((row) => row.group === group).map((row) => ({ ...row, y: next++ }));
  });
  const widest = (texts: string[]): number => Math.max(0, ...texts.map(({ length }) => length)) * CHARACTER;
  return (width) => {
    const left = Math.min(width * 0.4, widest(rows.map(({ name }) => name)) + 28);
    const right = widest(rows.map(({ note }) => note)) + 18;
    const key =
      entries.length > 0 ? legend(entries, width, { left, top: (height) => height + 6 }) : { marks: [], height: 0 };
    const label = { y: 'y', frameAnchor: 'left', textOverflow: 'ellipsis-middle' } as const;
    return Plot.plot({
      width,
      height: key.height + 46 + next * LINE,
      marginTop: key.height + 6,
      marginLeft: left,
      marginRight: right,
      marginBottom: 40,
      style,
      x: {
        labelAnchor: 'center',
        labelArrow: false,
        grid: true,
        nice: true,
        ticks: Math.max(3, (width - left - right) / 90),
        ...x,
      },
      y: { axis: null, domain: [next - 0.5, -0.5] },
      marks: [
        marksOf(placed),
        Plot.text(headings, { ...label, text: 'group', dx: -left, fontWeight: 'bold', lineWidth: width / 12 }),
        Plot.text(placed, {
          ...label,
          text: 'name',
          dx: (headings.length > 0 ? 10 : 0) - left,
          lineWidth: (left - 16) / 11,
        }),
        Plot.text(placed, { y: 'y', frameAnchor: 'right', text: 'note', dx: right - 1, fontVariant: 'tabular-nums' }),
        key.marks,
      ],
    });
  };
}

/** Differences with their intervals. A filled mark is one that was told apart. */
export function forest(rows: { group: string; name: string; estimate: Interval | null; told: boolean }[]): Drawing {
  const known = rows.flatMap(({ estimate, ...row }) =>
    estimate
      ? [
          {
            ...row,
            note: points(estimate.gain),
            gain: estimate.gain * 100,
            low: estimate.low * 100,
            high: estimate.high * 100,
          },
        ]
      : [],
  );
  const { colour } = lookOf(0);
  const [filled, hollow] = [
    { fill: colour, stroke: colour },
    { fill: 'none', stroke: colour },
  ];
  const entries = [
    { name: 'told apart', look: filled },
    { name: 'not told apart, or no verdict', look: hollow },
  ];
  return rowsChart(known, { label: 'Difference (points)', tickFormat: signed }, entries, (placed) => [
    Plot.ruleX([0], { strokeOpacity: 0.7 }),
    Plot.ruleY(placed, { y: 'y', x1: 'low', x2: 'high', stroke: colour, strokeWidth: 1.25 }),
    Plot.dot(
      placed.filter(({ told }) => told),
      { x: 'gain', y: 'y', r: 4, ...filled },
    ),
    Plot.dot(
      placed.filter(({ told }) => !told),
      { x: 'gain', y: 'y', r: 4, ...hollow },
    ),
  ]);
}

/** Mean scores of each row under each of the `series`. The last series is the one that is tested. */
export function scoreDots(series: string[], rows: (Row & { scores: (number | null | undefined)[] })[]): Drawing {
  const looks: Plot.DotOptions[] = [
    { symbol: 'times', stroke: lookOf(4).colour },
    { symbol: 'square', stroke: lookOf(1).colour },
    { symbol: 'circle', fill: lookOf(0).colour },
  ];
  const entries = series.map((name, index) => ({ name, look: looks.at(index - series.length)! }));
  return rowsChart(rows, { label: 'Mean score', domain: [0, 1], inset: 5 }, entries, (placed) => {
    const at = (index: number) => (row: (typeof placed)[number]) => row.scores.at(index);
    return [
      Plot.ruleY(placed, { y: 'y', x1: at(-2), x2: at(-1), strokeOpacity: 0.45, strokeWidth: 1.5 }),
      entries.map(({ look }, index) => Plot.dot(placed, { x: at(index), y: 'y', r: 4.5, ...look })),
    ];
  });
}

export function bars(label: string, rows: { name: string; count: number }[]): Drawing {
  const named = rows.map((row) => ({ ...row, group: '', note: `${row.count}` }));
  const x = { label, zero: true, tickFormat: (value: number) => (Number.isInteger(value) ? `${value}` : '') };
  return rowsChart(named, x, [], (placed) => [
    Plot.ruleY(placed, { y: 'y', x1: 0, x2: 'count', stroke: lookOf(0).colour, strokeWidth: 12 }),
    Plot.ruleX([0]),
  ]);
}
