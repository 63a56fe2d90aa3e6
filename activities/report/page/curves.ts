import * as Plot from '@observablehq/plot';
import { distinct } from '../../analysis/groups';
import type { StudyResult } from '../../analysis/study';
import { executorName } from '../../analysis/tables';
import { points, sideName } from '../../analysis/wording';
import type { Drawing } from './blocks';
import { legend, lookOf, signed, style } from './chart-style';

const LEFT = 50;

/** Each arm's gain by round, with its band: a panel for all executors together, and one for each. */
export function gainCurves(study: StudyResult): Drawing {
  const gains = study.gains.filter(({ benchmark }) => benchmark === null);
  const arms = distinct(gains.map(({ side }) => sideName(side)));
  const executors = distinct(gains.map(({ executor }) => executor));
  const last = study.rounds.at(-1)!;
  return (width) => {
    const columns = Math.min(executors.length, Math.max(2, Math.floor(width / 180)));
    const panel = (executor: string | null): { fx: number; fy: number } => ({
      fx: executors.indexOf(executor) % columns,
      fy: Math.floor(executors.indexOf(executor) / columns),
    });
    const facet = { fx: 'fx', fy: 'fy' };
    const series = arms.flatMap((arm, index) => {
      const { colour, symbol, dash } = lookOf(index);
      const data = gains
        .filter(({ side }) => sideName(side) === arm)
        .map(({ executor, round, estimate }) => {
          const [gain, low, high] = [estimate?.gain, estimate?.low, estimate?.high].map(
            (value) => (value ?? NaN) * 100,
          );
          return { ...panel(executor), round, gain, low, high };
        });
      return [
        Plot.areaY(data, { ...facet, x: 'round', y1: 'low', y2: 'high', fill: colour, fillOpacity: 0.15 }),
        Plot.lineY(data, { ...facet, x: 'round', y: 'gain', stroke: colour, strokeWidth: 1.75, strokeDasharray: dash }),
        Plot.dot(data, { ...facet, x: 'round', y: 'gain', fill: colour, symbol, r: 3.5 }),
      ];
    });
    const titles = executors.map((executor) => {
      const gap = study.gaps.find((row) => row.executor === executor && row.benchmark === null && row.round === last);
      return {
        ...panel(executor),
        name: executorName(study, executor),
        gap: gap?.estimate ? `Δ ${points(gap.estimate.gain)}` : '',
      };
    });
    const entries = arms.map((name, index) => ({
      name,
      look: { fill: lookOf(index).colour, symbol: lookOf(index).symbol },
    }));
    const key = legend(entries, width, { left: LEFT, top: (height) => height + 26 });
    const ticks = study.rounds.filter((round) => round % Math.ceil(last / 6) === 0);
    return Plot.plot({
      width,
      height: key.height + 66 + Math.ceil(executors.length / columns) * (executors.length === columns ? 230 : 185),
      marginTop: key.height + 26,
      marginLeft: LEFT,
      marginRight: 6,
      marginBottom: 40,
      style,
      x: { label: 'Round', labelAnchor: 'center', labelArrow: false, ticks, tickFormat: 'd', inset: 10 },
      y: {
        label: 'Gain over baseline (points)',
        labelAnchor: 'center',
        labelArrow: false,
        grid: true,
        nice: true,
        ticks: 5,
        tickFormat: signed,
      },
      fx: { axis: null, padding: 0.08 },
      fy: { axis: null, padding: 0.2 },
      marks: [
        Plot.ruleY(titles, { ...facet, y: () => 0, strokeOpacity: 0.7 }),
        series,
        Plot.text(titles, {
          ...facet,
          text: 'name',
          frameAnchor: 'top-left',
          dy: -17,
          fontWeight: 'bold',
          lineWidth: width / columns / 12 - 1.5,
          textOverflow: 'ellipsis-middle',
        }),
        Plot.text(titles, { ...facet, text: 'gap', frameAnchor: 'top-left', dx: 4, dy: 4 }),
        key.marks,
      ],
    });
  };
}
