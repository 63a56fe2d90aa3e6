import { readCampaign, type Damage } from '../../activities/analysis/data';
import type { FitResult } from '../../activities/analysis/fit';
import { analyse, type Results } from '../../activities/analysis/results';
import type { StudyResult } from '../../activities/analysis/study';
import { fitEffortTable, furtherTable, heldOutTable, roundsTable, type Table } from '../../activities/analysis/tables';
import { counted, sideName, tokensText, usd } from '../../activities/analysis/wording';
import type { CampaignRecords } from '../../activities/store/campaign';
import { print, printJson, table } from '../output';

/** The terminal names this many of a list. The report and `--json` have them all. */
const LISTED = 20;

export async function printResults(records: CampaignRecords, { json }: { json?: boolean }): Promise<Results> {
  const results = analyse(await readCampaign(records));
  if (json) printJson(results);
  else print(resultsText(results));
  return results;
}

/** Verdicts come last, where a terminal leaves them in view. */
export function resultsText(results: Results): string {
  const { id, state, cells, experiments, unscored, leftOut, damaged, spending } = results;
  const { total } = spending;
  return [
    `Campaign ${id} (${state}): ${counted(cells.scored, 'cell')} scored, ${cells.unscored} unscored. Tokens: ${tokensText(total)}. Cost: ${usd(total.costUsd)}.`,
    ...experiments.flatMap((result) => (result.kind === 'fit' ? fitTables(result) : studyTables(result))),
    list(
      'Unscored, and in no mean',
      unscored.map(({ reason, cells }) => `${counted(cells, 'cell')}: ${reason}`),
    ),
    list(
      'Tasks left out',
      leftOut.map(({ benchmark, task, reason }) => `${benchmark}/${task}: ${reason}`),
    ),
    damageText(damaged),
    ...experiments.map((result) => {
      const { sentence, notes } = result.kind === 'fit' ? result : result.verdict;
      return [`Verdict of ${result.name}: ${sentence}`, ...notes.map((note) => `  ${note}`)].join('\n');
    }),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function damageText(damaged: Damage[]): string {
  return list(
    'Damaged records, left out',
    damaged.map(({ key, problem }) => `${key}: ${problem}`),
  );
}

function list(title: string, lines: string[]): string {
  if (lines.length === 0) return '';
  const rest = lines.length > LISTED ? [`and ${lines.length - LISTED} more, which \`skillfit report\` lists`] : [];
  return [`${title}:`, ...lines.slice(0, LISTED), ...rest].map((line) => line.replaceAll('\n', '\n    ')).join('\n  ');
}

function titled(title: string, { head, rows }: Table): string {
  return rows.length > 0 ? `${title}\n${table(head, rows)}` : '';
}

function studyTables(study: StudyResult): string[] {
  const reference = study.verdict.against.arm;
  const gate = study.gate.map((count) => {
    const met = Object.entries(count.outcomes).filter(([, times]) => times > 0);
    return `${sideName(count)}: ${met.map(([outcome, times]) => `${times} ${outcome}`).join(', ')}`;
  });
  return [
    titled(
      `${study.name}: mean scores over paired cells; gains in points; unscored as arm / ${reference}`,
      roundsTable(study),
    ),
    list('Rewrites', gate),
    titled(
      `Further comparisons in round ${study.verdict.round}, with verdicts corrected for their number`,
      furtherTable(study),
    ),
  ];
}

function fitTables(fit: FitResult): string[] {
  if (fit.tasks.length === 0) return [];
  return [
    titled(`${fit.name}: mean scores; gains in points; unscored as no skill / original / revised`, heldOutTable(fit)),
    titled("The executor's tokens and cost per task", fitEffortTable(fit)),
  ];
}
