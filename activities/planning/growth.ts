import { isDeepStrictEqual } from 'node:util';
import { agentOf, type Campaign } from '../../config/campaign';
import type { Experiment } from '../../config/experiment';
import { InputError } from '../../config/faults';
import type { ModelSpec } from '../../config/model';
import type { Plan } from '../../config/records/campaign';
import { taskId } from '../store/ids';

/** `adjusted` may change at any time, `added` once the campaign has ended, and `changed` never. */
interface Change {
  key: string;
  kind: 'adjusted' | 'added' | 'changed';
  /** The cause is an edit to a file that the campaign names, which a running campaign does not see. */
  onDisk?: boolean;
}

const ADJUSTABLE = ['baseUrl', 'apiKeyEnv', 'concurrency', 'price', 'tier'];
const GROWING_LISTS = ['executors', 'rewriters', 'arms'];

/** A model's settings without those that may change while it runs. */
export function fixedSettings(spec: ModelSpec): object {
  return Object.fromEntries(Object.entries(spec).filter(([key]) => !ADJUSTABLE.includes(key)));
}

/**
 * Decides what a campaign that is run again goes on with, and refuses a change that would mix unlike cells under one
 * name. `failed` holds the ids of tasks that failed their check, which may come back mended.
 */
export function grow(
  stored: Plan,
  next: Plan,
  { running, failed }: { running: boolean; failed: Set<string> },
): { plan: Plan; unseen: string[] } {
  const changes = [...campaignChanges(stored, next.campaign), ...contentChanges(stored, next, failed)];
  const refused = changes.filter(({ kind, onDisk }) => (running ? kind !== 'adjusted' && !onDisk : kind === 'changed'));
  if (refused.length > 0) {
    const lines = refused
      .slice(0, 20)
      .map(
        ({ key, kind }) =>
          `  ${key}: ${kind === 'added' ? 'can grow once the campaign has ended' : 'differs from what the campaign ran with'}`,
      );
    throw new InputError(
      [
        `The campaign ${stored.id} exists, and cannot take this change.`,
        ...lines,
        'Undo it, or start a new campaign with --id.',
      ].join('\n'),
    );
  }
  if (!running) return { plan: { ...next, createdAt: stored.createdAt }, unseen: [] };
  const { models, budget } = next.campaign;
  const unseen = changes.filter(({ onDisk }) => onDisk).map(({ key }) => key);
  return { plan: { ...stored, campaign: { ...stored.campaign, models, budget } }, unseen };
}

function differing<T extends object>(before: T, after: T): (keyof T & string)[] {
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])] as (keyof T & string)[];
  return keys.filter((key) => !isDeepStrictEqual(before[key], after[key]));
}

function campaignChanges(stored: Plan, after: Campaign): Change[] {
  const before = stored.campaign;
  return differing(before, after).flatMap((key): Change[] => {
    switch (key) {
      // Paths may move: what they hold is compared by its hash.
      case '$schema':
      case 'name':
      case 'skill':
      case 'arms':
        return [];
      case 'tasks':
        return after.tasks.length > before.tasks.length ? [{ key, kind: 'added' }] : [];
      case 'budget':
        return [{ key, kind: 'adjusted' }];
      case 'window':
        return [{ key, kind: 'added' }];
      case 'repeats':
        return [{ key, kind: after.repeats > before.repeats ? 'added' : 'changed' }];
      case 'judge':
        return [{ key, kind: before.judge === undefined ? 'added' : 'changed' }];
      case 'agent':
        return [
          {
            key,
            kind: stored.pairs.every(({ benchmark }) => agentOf(before, benchmark) === agentOf(after, benchmark))
              ? 'added'
              : 'changed',
          },
        ];
      case 'models':
        return differing(before.models, after.models).flatMap((name) =>
          modelChanges(name, before.models[name], after.models[name]),
        );
      case 'experiments':
        return experimentChanges(before.experiments, after.experiments);
      case 'limits':
      case 'sandbox':
        return differing<Record<string, unknown>>(before[key], after[key])
          .filter((inner) => inner !== 'dockerfile')
          .map((inner) => ({ key: `${key}.${inner}`, kind: 'changed' }));
      default:
        return [{ key, kind: 'changed' }];
    }
  });
}

function modelChanges(name: string, before: ModelSpec | undefined, after: ModelSpec | undefined): Change[] {
  if (!before || !after) return [{ key: `models.${name}`, kind: after ? 'added' : 'changed' }];
  return differing(before, after).map((key) => ({
    key: `models.${name}.${key}`,
    // Naming the window is the remedy for a server that cuts prompts, so it may be given late.
    kind: ADJUSTABLE.includes(key) || (key === 'contextWindow' && before[key] === undefined) ? 'adjusted' : 'changed',
  }));
}

function experimentChanges(before: Experiment[], after: Experiment[]): Change[] {
  return [...new Set([...before, ...after].map(({ name }) => name))].flatMap((name): Change[] => {
    const [was, is] = [before, after].map((list): Record<string, unknown> | undefined =>
      list.find((each) => each.name === name),
    );
    if (!was || !is) return [{ key: `experiments.${name}`, kind: is ? 'added' : 'changed' }];
    const grew = (key: string): boolean => {
      if (GROWING_LISTS.includes(key))
        return (
          Array.isArray(was[key]) && was[key].every((entry) => (is[key] as unknown[] | undefined)?.includes(entry))
        );
      // More rounds of `fit` would be chosen after its held-out results were seen.
      return key === 'rounds' && was.kind === 'evolve' && Number(is.rounds) > Number(was.rounds);
    };
    return differing(was, is).map((key) => ({
      key: `experiments.${name}.${key}`,
      kind: grew(key) ? 'added' : 'changed',
    }));
  });
}

function contentChanges(stored: Plan, next: Plan, failed: Set<string>): Change[] {
  const now = new Map(next.pairs.map((pair) => [taskId(pair), pair]));
  const known = new Set(stored.pairs.map(taskId));
  const edited = stored.pairs.filter(
    (pair) => !failed.has(taskId(pair)) && !isDeepStrictEqual(pair, now.get(taskId(pair))),
  );
  const changed = [
    ...edited.map(({ benchmark, task }) => `tasks (${benchmark}/${task})`),
    ...Object.keys(stored.prompts)
      .filter((arm) => arm in next.prompts && stored.prompts[arm] !== next.prompts[arm])
      .map((arm) => `arms.${arm}`),
    ...Object.keys(stored.splits)
      .filter((name) => !isDeepStrictEqual(stored.splits[name], next.splits[name]))
      .map((name) => `tasks (the split of ${name})`),
  ];
  return [
    ...changed.map((key): Change => ({ key, kind: 'changed', onDisk: true })),
    ...next.pairs
      .filter((pair) => !known.has(taskId(pair)))
      .map(({ benchmark, task }): Change => ({ key: `tasks (${benchmark}/${task})`, kind: 'added', onDisk: true })),
  ];
}
