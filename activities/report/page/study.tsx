import type { VNode } from 'preact';
import { distinct, groupsOf } from '../../analysis/groups';
import type { Contrast, StudyResult } from '../../analysis/study';
import {
  comparisonCells,
  comparisonHead,
  effortTable,
  executorName,
  furtherTable,
  roundsTable,
} from '../../analysis/tables';
import type { TierViews } from '../../analysis/tiers';
import { NONE, points, pText, range, scoreText, sideName, unscoredText, whole } from '../../analysis/wording';
import type { Question } from '../../analysis/design';
import { DataTable, Figure, Fold } from './blocks';
import { gainCurves } from './curves';
import { GateTable } from './gate';
import { forest, scoreDots } from './rows-charts';

type Props = { study: StudyResult };

const questionName = ({ side, against }: Question): string => `${sideName(side)} − ${sideName(against)}`;

export function StudySection({ study }: Props): VNode {
  const { name, kind, verdict, further, rounds } = study;
  const answered = [verdict, ...further].filter(({ estimate }) => estimate);
  const curves = rounds.length > 1 && study.gains.some(({ estimate }) => estimate);
  const differences = answered.map((row) => ({
    group: questionName(row),
    name: executorName(study, row.executor),
    estimate: row.estimate,
    told: row.direction === 'better' || row.direction === 'worse',
  }));
  const byRound = (
    <DataTable table={roundsTable(study)}>
      Mean scores over the cells that were scored on both sides. Gains are in points. Unscored cells are given as arm /{' '}
      {verdict.against.arm}.
    </DataTable>
  );
  return (
    <>
      {curves && (
        <Figure draw={gainCurves(study)} name={`${name}-gain-by-round`}>
          Each round’s gain over the original skill, rerun in that same round. Bands are 95% intervals, paired and
          clustered by task.
          {study.gaps[0] && ` Δ is ${questionName(study.gaps[0])} in round ${verdict.round}.`}
        </Figure>
      )}
      <Tiers study={study} />
      {kind === 'adapt' && <Matrix study={study} />}
      {answered.length > 1 && (
        <Figure draw={forest(differences)} name={`${name}-differences`}>
          Every comparison{kind === 'evolve' && ` in round ${verdict.round}`}, with its 95% interval. The first is the
          verdict. The others count as told apart only after Holm’s correction for their number, {further.length}.
        </Figure>
      )}
      {study.executors.length > 1 ? <Fold title="Scores by executor, arm and round">{byRound}</Fold> : byRound}
      {further.length > 0 && (
        <Fold title="Further comparisons">
          <DataTable table={furtherTable(study)}>
            The intervals are each comparison’s own; the verdicts are corrected for their number.
          </DataTable>
        </Fold>
      )}
      {(study.benchmarks.length > 1 || study.gaps.length > 0) && (
        <Fold title="Every difference, by benchmark and round">
          <Contrasts study={study} rows={[...study.gains, ...study.gaps]} />
        </Fold>
      )}
      <Robustness study={study} />
      <GateTable counts={study.gate} />
      <DataTable
        table={{
          head: ['arm', 'rollouts compared', 'checks fixed', 'checks broken'],
          rows: study.checks.map((row) => [sideName(row), ...[row.compared, row.fixed, row.broken].map(whole)]),
          labels: 1,
        }}
      >
        Checks that changed after an accepted revision.
        {kind === 'evolve' && ' The baseline’s row shows what a rerun changes with no revision at all.'}
      </DataTable>
      <DataTable
        table={{
          head: ['difference', 'label', ...comparisonHead('').slice(2)],
          rows: study.byLabel.map((row) => [questionName(row), row.label, ...comparisonCells(row).slice(2)]),
          labels: 2,
        }}
      >
        Over the pairs that carry each failure label (model-labelled). A pair may carry several.
      </DataTable>
      <DataTable table={effortTable(study.effort.map((row) => [sideName(row), row]))}>
        What an executor took on average{kind === 'evolve' && ` in round ${verdict.round}`}.
      </DataTable>
    </>
  );
}

const VIEWS: Record<keyof TierViews, string> = {
  pairs: 'Every pair counts the same.',
  benchmarks: 'Every benchmark counts the same.',
  selected:
    'Inflated by selection: only the skill-sensitive pairs, which were chosen on these very rollouts. Run them afresh for a figure to cite.',
};

function Tiers({ study }: Props): VNode[] {
  return (Object.keys(VIEWS) as (keyof TierViews)[]).flatMap((view) => {
    const gains = study.tiers[view] ?? [];
    if (!gains.some(({ estimate }) => estimate)) return [];
    const rows = gains.map(({ tier, executor, estimate }) => ({
      group:
        tier === null
          ? gains[0]?.tier
            ? 'no tier'
            : ''
          : view === 'selected'
            ? `${tier} (inflated by selection)`
            : tier,
      name: executor ?? 'whole tier',
      note: points(estimate?.gain),
      scores: [estimate?.reference, estimate?.score],
    }));
    const table = {
      head: ['tier', 'executor', ...comparisonHead('no-skill')],
      rows: gains.map((row) => [row.tier ?? NONE, row.executor ?? 'whole tier', ...comparisonCells(row)]),
      labels: 2,
    };
    return [
      <Figure draw={scoreDots(['without the skill', 'with the skill'], rows)} name={`${study.name}-skill-gain-${view}`}>
        Mean score without and with the original skill, and the gain in points. {VIEWS[view]}
      </Figure>,
      <Fold title="Its figures and intervals">
        <DataTable table={table}>{VIEWS[view]}</DataTable>
      </Fold>,
    ];
  });
}

/** Rewriter and arm by executor. */
function Matrix({ study }: Props): VNode {
  const gains = study.gains.filter(({ benchmark }) => benchmark === null);
  const entry = (row: Contrast): string => {
    const unscored = row.unscored.arm + row.unscored.reference > 0 ? `\nunscored ${unscoredText(row)}` : '';
    return `${scoreText(row.estimate?.score)} (${points(row.estimate?.gain)})\n${range(row.estimate)}${unscored}`;
  };
  const table = {
    head: [
      'rewriter',
      'arm',
      ...distinct(gains.map(({ executor }) => executor)).map((one) => executorName(study, one)),
    ],
    rows: groupsOf(gains, ({ side }) => [side]).map((own) => [
      own[0].side.rewriter ?? '',
      own[0].side.arm,
      ...own.map(entry),
    ]),
    labels: 2,
  };
  return (
    <DataTable table={table}>
      Rewriter by executor: the mean score, its gain in points over the original skill, and the gain’s 95% interval.
      Below, an arm with no rewriter named is the executor’s own rewrite.
    </DataTable>
  );
}

function Contrasts({ study, rows }: Props & { rows: Contrast[] }): VNode {
  const ordered = groupsOf(rows, ({ executor }) => [executor]).flatMap((own) =>
    groupsOf(own, (row) => [questionName(row), row.benchmark]).flat(),
  );
  const table = {
    head: ['executor', 'difference', 'benchmark', 'round', ...comparisonHead('against')],
    rows: ordered.map((row) => [
      executorName(study, row.executor),
      questionName(row),
      row.benchmark ?? 'all',
      `${row.round}`,
      ...comparisonCells(row),
    ]),
    labels: 3,
  };
  return (
    <DataTable table={table}>
      These describe; they are not verdicts. Of every 20 such intervals, about one misses by chance.
    </DataTable>
  );
}

function Robustness({ study }: Props): VNode {
  const pooled = [study.verdict, ...study.further].filter(({ executor }) => executor === null);
  const signs = pooled.flatMap((row) =>
    row.signs
      ? [[questionName(row), `${row.signs.up}`, `${row.signs.down}`, `${row.signs.tied}`, pText(row.signs.p)]]
      : [],
  );
  const unseen = [study.verdict, ...study.further].flatMap((row) =>
    row.withoutSeen
      ? [
          [
            executorName(study, row.executor),
            questionName(row),
            points(row.estimate?.gain),
            `${row.withoutSeen.dropped}`,
            ...comparisonCells(row.withoutSeen).slice(2),
          ],
        ]
      : [],
  );
  const noise = study.noise.map(({ executor, means, deviation, varying, tasks, unscored }) => [
    executor,
    `${means.length}`,
    `${scoreText(Math.min(...means))} to ${scoreText(Math.max(...means))}`,
    (deviation * 100).toFixed(1),
    `${varying} of ${tasks}`,
    `${unscored}`,
  ]);
  return (
    <>
      <DataTable table={{ head: ['difference', 'ahead', 'behind', 'tied', 'sign test'], rows: signs, labels: 1 }}>
        For how many executors each difference is positive. The test is exact and two-sided.
      </DataTable>
      <DataTable
        table={{
          head: ['executor', 'reruns', 'mean score', 'SD (points)', 'tasks that varied', 'unscored'],
          rows: noise,
          labels: 1,
        }}
      >
        The noise floor: how the original skill’s mean moves from one rerun to the next, with nothing changed.
      </DataTable>
      {unseen.length > 0 && (
        <Fold title="Without the pairs that carry a seen token">
          <DataTable
            table={{
              head: ['executor', 'difference', 'all pairs', 'dropped', ...comparisonHead('').slice(2)],
              rows: unseen,
              labels: 2,
            }}
          >
            A seen token is a value from the hidden tests that the evidence showed and a rewriter copied. These gains
            leave out every pair on which any arm’s skill carries one.
          </DataTable>
        </Fold>
      )}
    </>
  );
}
