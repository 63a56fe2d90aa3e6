import type { VNode } from 'preact';
import type { FitResult } from '../../analysis/fit';
import { fitEffortTable, heldOutTable } from '../../analysis/tables';
import { points, scoreText } from '../../analysis/wording';
import { DataTable, Figure } from './blocks';
import { GateTable } from './gate';
import { scoreDots } from './rows-charts';

export function FitSection({ fit }: { fit: FitResult }): VNode {
  const rows = fit.tasks.map(({ task, gain, noSkill, original, revised }) => ({
    group: '',
    name: task,
    note: points(gain ?? undefined),
    scores: [noSkill.mean, original.mean, revised.mean],
  }));
  const versions = fit.versions.map(({ round, skill, rollouts, mean }) => [
    round === 0 ? 'the original' : `round ${round}${round === fit.winner?.round ? ' (chosen)' : ''}`,
    skill.slice(0, 12),
    `${rollouts}`,
    scoreText(mean),
  ]);
  return (
    <>
      {rows.length > 0 && (
        <>
          <Figure draw={scoreDots(['no skill', 'original', 'revised'], rows)} name={`${fit.name}-held-out`}>
            Mean score on each held-out task, and the revision’s gain over the original in points. No rewriter saw these
            tasks.
          </Figure>
          <DataTable table={heldOutTable(fit)}>
            The same in figures. Unscored rollouts are given as no skill / original / revised.
          </DataTable>
          <DataTable table={fitEffortTable(fit)}>What the executor took per held-out task, on average.</DataTable>
        </>
      )}
      <DataTable table={{ head: ['version', 'skill', 'rollouts', 'mean score'], rows: versions, labels: 1 }}>
        The race on the practice tasks. These scores chose the winner, so selection inflates them: they are not a
        finding.
      </DataTable>
      <GateTable counts={fit.gate} />
    </>
  );
}
