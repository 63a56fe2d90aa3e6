import type { VNode } from 'preact';
import { groupsOf } from '../../analysis/groups';
import { scoreText, sideName } from '../../analysis/wording';
import type { CaseEntry, Mark } from '../content';
import { href, type Route } from './route';

export function laneOf([arm, rewriter]: Mark, { executor }: CaseEntry): string {
  return sideName({ arm, rewriter: rewriter === executor ? 'self' : rewriter });
}

export const refused = ([, , , , outcome]: Mark): boolean =>
  outcome !== null && outcome !== 'accepted' && outcome !== 'no-change';

/** The lanes of these cases, each with the rounds that any of them has. */
export function lanesOf(cases: CaseEntry[]): { lane: string; rounds: number[] }[] {
  const all = cases.flatMap((entry) => entry.marks.map((mark) => ({ lane: laneOf(mark, entry), round: mark[2] })));
  return groupsOf(all, ({ lane }) => [lane]).map((own) => ({
    lane: own[0].lane,
    rounds: [...new Set(own.map(({ round }) => round))].sort((a, b) => a - b),
  }));
}

/** One rollout's result, as a link to it. It reads without colour: a tick, a cross, a fraction or a question mark. */
export function MarkLink({
  entry,
  lane,
  round,
  route,
  current,
}: {
  entry: CaseEntry;
  lane: string;
  round: number;
  route: Route;
  current?: number;
}): VNode | null {
  const index = entry.marks.findIndex((mark) => mark[2] === round && laneOf(mark, entry) === lane);
  const mark = entry.marks[index];
  if (!mark) return null;
  const [, , , score, outcome] = mark;
  const [kind, sign] =
    score === null
      ? ['unscored', '?']
      : score === 1
        ? ['pass', '✓']
        : score === 0
          ? ['fail', '×']
          : ['part', Math.min(0.99, score).toFixed(2).slice(1)];
  const label = `${entry.task}, ${lane}, round ${round}: ${score === null ? 'unscored' : scoreText(score)}${outcome ? `, rewrite ${outcome}` : ''}`;
  return (
    <a
      class={`mark ${kind}${refused(mark) ? ' refused' : ''}`}
      style={kind === 'part' ? { '--share': `${score! * 55}%` } : undefined}
      href={href({ ...route, view: 'case', rollout: `${index}` })}
      title={label}
      aria-label={label}
      aria-current={index === current ? 'true' : undefined}
    >
      {sign}
    </a>
  );
}

export function MarkKey(): VNode {
  return (
    <p class="aside key">
      <span>
        <span class="mark pass">✓</span> passed
      </span>
      <span>
        <span class="mark part" style={{ '--share': '33%' }}>
          .60
        </span>{' '}
        partial
      </span>
      <span>
        <span class="mark fail">×</span> failed
      </span>
      <span>
        <span class="mark unscored">?</span> unscored
      </span>
      <span>
        <span class="mark fail refused" /> the gate refused the rewrite before it
      </span>
    </p>
  );
}
