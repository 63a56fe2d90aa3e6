import type { VNode } from 'preact';
import { distinct } from '../../analysis/groups';
import { EPSILON } from '../../analysis/numbers';
import { counted } from '../../analysis/wording';
import type { CaseEntry } from '../content';
import { Choice } from './blocks';
import { content } from './content';
import { lanesOf, MarkKey, MarkLink, refused } from './marks';
import { href, replaceRoute, type Route } from './route';

const PAGE = 60;

const experiments = content.campaigns.flatMap(({ id, experiments }) => experiments.map((result) => ({ id, result })));
type Result = (typeof experiments)[number]['result'];

/** The difference that the verdict is about, on this one case. NaN where either side has no score. */
function gainOf({ marks, executor }: CaseEntry, result: Result): number {
  if (result.kind === 'fit') {
    const last = marks.findLast(([, rewriter]) => rewriter !== null);
    return (last?.[3] ?? NaN) - (marks.find(([arm]) => arm === 'baseline')?.[3] ?? NaN);
  }
  const { side, against, round } = result.verdict;
  const [score, reference] = [side, against].map(({ arm, rewriter }) =>
    marks.find(
      (mark) => mark[0] === arm && mark[1] === (rewriter === 'self' ? executor : rewriter) && mark[2] === round,
    ),
  );
  return (score?.[3] ?? NaN) - (reference?.[3] ?? NaN);
}

const SHOWN: Record<string, (entry: CaseEntry, result: Result) => boolean> = {
  all: () => true,
  'ended better': (entry, result) => gainOf(entry, result) > EPSILON,
  'ended worse': (entry, result) => gainOf(entry, result) < -EPSILON,
  'with a refused rewrite': ({ marks }) => marks.some(refused),
  'with an unscored cell': ({ marks }) => marks.some(([, , , score]) => score === null),
};

export function Grid({ route }: { route: Route }): VNode {
  const chosen = Math.max(
    0,
    experiments.findIndex(({ id, result }) => id === route.campaign && result.name === route.experiment),
  );
  const { id, result } = experiments[chosen]!;
  const own = [...content.cases.entries()].filter(
    ([, entry]) => entry.campaign === id && entry.experiment === result.name,
  );
  const show = Object.hasOwn(SHOWN, route.show ?? '') ? route.show! : 'all';
  const found = own
    .filter(([, { executor }]) => !route.executor || executor === route.executor)
    .filter(([, { benchmark, task }]) => `${benchmark}/${task}`.toLowerCase().includes(route.find?.toLowerCase() ?? ''))
    .filter(([, entry]) => SHOWN[show]!(entry, result))
    .sort(([, a], [, b]) => Number(b.phase === 'held-out') - Number(a.phase === 'held-out'));
  const page = Number(route.page) || 0;
  const rows = found.slice(page * PAGE, (page + 1) * PAGE);
  const lanes = lanesOf(rows.map(([, entry]) => entry));
  const executors = distinct(own.map(([, { executor }]) => executor));
  const repeated = own.some(([, { repeat }]) => repeat > 1);
  const filter = (change: Route): void => replaceRoute({ ...route, page: '', ...change });
  const open = (at: string): void =>
    replaceRoute({ view: 'pairs', campaign: experiments[+at]!.id, experiment: experiments[+at]!.result.name });
  const nameOf = (one: (typeof experiments)[number]): string =>
    `${content.campaigns.length > 1 ? `${one.id} / ` : ''}${one.result.name}`;
  return (
    <>
      <h1>Pairs by round</h1>
      <div class="controls">
        <Choice
          label="Experiment"
          value={`${chosen}`}
          options={experiments.map((one, at) => [`${at}`, nameOf(one)])}
          choose={open}
        />
        <Choice
          label="Executor"
          value={route.executor ?? ''}
          options={[['', 'all'], ...executors.map((name): [string, string] => [name, name])]}
          choose={(executor) => filter({ executor })}
        />
        <Choice
          label="Show"
          value={show}
          options={Object.keys(SHOWN).map((name) => [name, name])}
          choose={(value) => filter({ show: value })}
        />
        <label>
          Task
          <input
            type="search"
            key={chosen}
            defaultValue={route.find}
            onInput={(event) => filter({ find: event.currentTarget.value })}
          />
        </label>
      </div>
      <MarkKey />
      <div class="scroll">
        <table class="grid" hidden={rows.length === 0}>
          <thead>
            <tr>
              <th rowSpan={2} scope="col">
                pair
              </th>
              {lanes.map(({ lane, rounds }) => (
                <th scope="colgroup" class="lane" colSpan={rounds.length}>
                  {lane}
                </th>
              ))}
            </tr>
            <tr>
              {lanes.map(({ rounds }) =>
                rounds.map((round, at) => (
                  <th scope="col" class={at ? 'round' : 'round lane'}>
                    {round}
                  </th>
                )),
              )}
            </tr>
          </thead>
          <tbody>
            {rows.map(([index, entry]) => (
              <tr key={index}>
                <th scope="row">
                  {entry.task}{' '}
                  <small>
                    {[
                      entry.phase ?? entry.benchmark,
                      executors.length > 1 && entry.executor,
                      repeated && `repeat ${entry.repeat}`,
                    ]
                      .filter(Boolean)
                      .join(' · ')}
                  </small>
                </th>
                {lanes.map(({ lane, rounds }) =>
                  rounds.map((round, at) => (
                    <td class={at ? 'round' : 'round lane'}>
                      <MarkLink entry={entry} lane={lane} round={round} route={{ case: `${index}` }} />
                    </td>
                  )),
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="aside key" role="status">
        <span>
          {found.length > PAGE && `${page * PAGE + 1} to ${page * PAGE + rows.length} of `}
          {counted(found.length, 'row')}
        </span>
        {page > 0 && <a href={href({ ...route, page: `${page - 1}` })}>← Previous</a>}
        {(page + 1) * PAGE < found.length && <a href={href({ ...route, page: `${page + 1}` })}>Next →</a>}
      </p>
    </>
  );
}
