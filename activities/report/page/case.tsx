import type { VNode } from 'preact';
import type { Rollout } from '../../../config/records/rollout';
import { distinct } from '../../analysis/groups';
import { predecessors } from '../../analysis/revisions';
import { counted, scoreText, tokensText } from '../../analysis/wording';
import type { CaseDetail } from '../content';
import { content, usePart } from './content';
import { laneOf, lanesOf, MarkKey, MarkLink } from './marks';
import { href, type Route } from './route';
import { SideBySide, SkillChanges } from './skills';
import { Checks, Reply, Trajectory } from './transcripts';

/** What every tab is given. */
export interface Focus {
  detail: CaseDetail;
  rollout: Rollout;
  before: Rollout | undefined;
  rewrite: CaseDetail['rewrites'][number] | undefined;
  route: Route;
}

const TABS: [id: string, title: string, View: (focus: Focus) => VNode][] = [
  ['diff', 'Skill diff', SkillChanges],
  ['arms', 'Side by side', SideBySide],
  ['reply', 'Rewriter’s reply', Reply],
  ['checks', 'Checks', Checks],
  ['steps', 'Trajectory', Trajectory],
];

export function CaseView({ route }: { route: Route }): VNode {
  const entry = content.cases[Number(route.case)];
  const { part: detail, problem } = usePart<CaseDetail>(`case-${Number(route.case)}`);
  const current = Number(route.rollout) || 0;
  const mark = entry?.marks[current];
  if (!entry || !mark)
    return (
      <p>
        This report has no such rollout. <a href={href({ view: 'pairs' })}>See the pairs</a>
      </p>
    );
  const lanes = lanesOf([entry]);
  const rounds = distinct(entry.marks.map(([, , round]) => round)).sort((a, b) => a - b);
  const rollout = detail?.rollouts[current];
  const rewrite = detail?.rewrites.find(({ id }) => id === rollout?.revision?.id);
  const tabs = TABS.filter(([id]) => id !== 'reply' || mark[1] !== null);
  const [tab, , View] = tabs.find(([id]) => id === route.tab) ?? (mark[1] === null ? tabs.at(-1)! : tabs[0]!);
  return (
    <>
      <h1>{entry.task}</h1>
      <p class="byline">
        <a href={href({ view: 'pairs', campaign: entry.campaign, experiment: entry.experiment })}>{entry.experiment}</a>{' '}
        · {[entry.phase, entry.benchmark, entry.executor, `repeat ${entry.repeat}`].filter(Boolean).join(' · ')}
      </p>
      <div class="scroll">
        <table class="grid strip">
          <thead>
            <tr>
              <th scope="col">round</th>
              {rounds.map((round) => (
                <th scope="col" class="round">
                  {round}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {lanes.map(({ lane }) => (
              <tr>
                <th scope="row">{lane}</th>
                {rounds.map((round) => (
                  <td class="round">
                    <MarkLink entry={entry} lane={lane} round={round} route={route} current={current} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <MarkKey />
      <h2>
        {laneOf(mark, entry)}, round {mark[2]}: {mark[3] === null ? 'unscored' : `scored ${scoreText(mark[3])}`}
      </h2>
      {problem && <p role="alert">{problem}</p>}
      {detail && rollout && (
        <>
          <p class="aside">
            {[
              rollout.revision?.outcome &&
                `Rewrite: ${rollout.revision.outcome}${rewrite?.reason ? ` (${rewrite.reason})` : ''}.`,
              rewrite?.seenTokens.length && `Seen tokens in the skill: ${rewrite.seenTokens.join(', ')}.`,
              `${counted(rollout.steps, 'step')}; tokens: ${tokensText(rollout.spend)}.`,
              rollout.reason,
              ...rollout.restarts.map((reason) => `Started over: ${reason}`),
            ]
              .filter(Boolean)
              .join(' ')}
          </p>
          <nav class="tabs" aria-label="Parts of this rollout">
            {tabs.map(([id, title]) => (
              <a href={href({ ...route, tab: id })} aria-current={id === tab ? 'page' : undefined}>
                {title}
              </a>
            ))}
          </nav>
          <View
            key={rollout.id}
            detail={detail}
            rollout={rollout}
            before={predecessors(detail.rollouts)(rollout)}
            rewrite={rewrite}
            route={route}
          />
        </>
      )}
    </>
  );
}
