import type { VNode } from 'preact';
import type { FailureMode } from '../../../config/records/rollout';
import type { Results } from '../../analysis/results';
import { counted, NONE, tokensText, usd, whole } from '../../analysis/wording';
import { DataTable, Figure, Fold } from './blocks';
import { bars } from './rows-charts';

type Props = { results: Results; prefix: string };

export const modeNames: Record<FailureMode, string> = {
  EXE: 'Tool execution',
  CTX: 'Context',
  IF: 'Instruction following',
  REF: 'Verification',
};
const modes = Object.keys(modeNames) as FailureMode[];

export const timeText = (time: string | null): string => (time ? `${time.slice(0, 16).replace('T', ' ')} UTC` : NONE);

export function Failures({ results: { id, failures }, prefix }: Props): VNode | null {
  if (!failures) return null;
  const { original, byArm, diagnosers, executors } = failures;
  const rows = byArm.map((row) => [
    row.experiment,
    row.executor,
    row.arm,
    ...[...modes.map((mode) => row.modes[mode]), row.stated, row.unlabelled].map(whole),
  ]);
  return (
    <section>
      <h2>{prefix}Failure modes (model-labelled)</h2>
      {original.labelled > 0 && (
        <Figure
          draw={bars(
            'Failed rollouts (model-labelled)',
            modes.map((mode) => ({ name: `${modeNames[mode]} (${mode})`, count: original.modes[mode] })),
          )}
          name={`${id}-failure-modes`}
        >
          The earliest failure in each failed round-0 rollout of {executors.join(', ')}, as labelled by{' '}
          {diagnosers.join(', ')}. In {Math.round((100 * original.stated) / original.labelled)}% ({original.stated} of{' '}
          {original.labelled}) the skill already stated the broken requirement.{' '}
          {original.unlabelled > 0 && `${original.unlabelled} more got no label that held up.`}
        </Figure>
      )}
      <Fold title="By executor and arm">
        <DataTable
          table={{ head: ['experiment', 'executor', 'arm', ...modes, 'already stated', 'no label'], rows, labels: 3 }}
        >
          Model-labelled failures over all rounds.
        </DataTable>
      </Fold>
    </section>
  );
}

export function Spending({ results: { spending }, prefix }: Props): VNode | null {
  const { byModel, total, billed } = spending;
  if (byModel.length === 0) return null;
  const rows = [...byModel, { ...total, role: 'total', model: '' }].map(({ role, model, calls, usage, costUsd }) => [
    role,
    model,
    whole(calls),
    ...[usage?.input, usage?.cacheRead, usage?.output].map((tokens) =>
      tokens === undefined ? 'unknown' : whole(tokens),
    ),
    usd(costUsd),
  ]);
  return (
    <section>
      <h2>{prefix}Tokens and cost</h2>
      <DataTable
        table={{ head: ['role', 'model', 'calls', 'input', 'of it cached', 'output', 'cost'], rows, labels: 2 }}
      >
        What the stored results took.{' '}
        {billed &&
          `With probes and abandoned attempts the workers made ${counted(billed.calls, 'call')} (tokens: ${tokensText(billed)}; cost: ${usd(billed.costUsd)}).`}
      </DataTable>
    </section>
  );
}

export function Gaps({ results: { unscored, leftOut, damaged }, prefix }: Props): VNode | null {
  if (unscored.length + leftOut.length + damaged.length === 0) return null;
  const list = (title: string, entries: [string, string][]): VNode | false =>
    entries.length > 0 && (
      <>
        <h3>{title}</h3>
        <dl class="facts">
          {entries.map(([name, text]) => (
            <>
              <dt>{name}</dt>
              <dd>{text}</dd>
            </>
          ))}
        </dl>
      </>
    );
  return (
    <section>
      <h2>{prefix}What is in no figure</h2>
      {list(
        'Unscored cells',
        unscored.map(({ cells, reason }) => [counted(cells, 'cell'), reason]),
      )}
      {list(
        'Tasks left out',
        leftOut.map(({ benchmark, task, reason }) => [`${benchmark}/${task}`, reason]),
      )}
      {list(
        'Damaged records',
        damaged.map(({ key, problem }) => [key, problem]),
      )}
    </section>
  );
}

const settingsText = (settings: object): string =>
  Object.entries(settings)
    .map(([key, value]) => `${key} ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join(', ');

export function Provenance({ results: { provenance: run }, prefix }: Props): VNode {
  const facts: [string, string | undefined][] = [
    ['Rollouts ran', `${timeText(run.startedAt)} to ${timeText(run.endedAt)}`],
    ['Planned', `${timeText(run.createdAt)}, by skillfit ${run.version}`],
    ['Agent', typeof run.agent === 'string' ? run.agent : settingsText(run.agent)],
    ['Settings', settingsText({ gate: run.gate, repeats: run.repeats, ...run.limits })],
    ['Judge', run.judge],
    ['Diagnoser', run.diagnoser],
    ['Started over', run.restarted > 0 ? counted(run.restarted, 'rollout') : undefined],
    ...run.experiments.map(({ name, ...rest }): [string, string] => [
      `Experiment ${name}`,
      Object.entries(rest)
        .map(([key, value]) => `${key}: ${[value].flat().join(', ')}`)
        .join('; '),
    ]),
  ];
  const models = run.models.map(({ name, model, served, api, toolCalls, tier, params }) => [
    name,
    model,
    served.join('\n') || NONE,
    `${api}, ${toolCalls} calls`,
    tier ?? NONE,
    settingsText(params) || 'defaults',
  ]);
  const hashes = run.pairs.map(({ benchmark, task, snapshot, skill }) => [benchmark, task, snapshot, skill ?? NONE]);
  return (
    <section>
      <h2>{prefix}For a write-up</h2>
      <dl class="facts">
        {facts.map(
          ([name, text]) =>
            text && (
              <>
                <dt>{name}</dt>
                <dd>{text}</dd>
              </>
            ),
        )}
      </dl>
      <DataTable
        table={{ head: ['name', 'asked for', 'served as', 'API', 'tier', 'parameters'], rows: models, labels: 6 }}
      >
        The models. “Served as” is what the server called the model in its replies.
      </DataTable>
      <Fold title="Hashes of prompts, tasks and skills">
        <DataTable table={{ head: ['arm', 'system prompt'], rows: Object.entries(run.prompts), labels: 1 }}>
          SHA-256 of each rewriter prompt.
        </DataTable>
        <DataTable table={{ head: ['benchmark', 'task', 'snapshot', 'skill'], rows: hashes, labels: 4 }}>
          SHA-256 of each task and of its original skill, as stored.
        </DataTable>
      </Fold>
    </section>
  );
}
