import type { VNode } from 'preact';
import type { Results } from '../../analysis/results';
import { counted, directionNames, type Direction } from '../../analysis/wording';
import { Gaps, Failures, Provenance, Spending, timeText } from './campaign';
import { content } from './content';
import { FitSection } from './fit';
import { href } from './route';
import { StudySection } from './study';

const SIGNS: Record<Direction, string> = { better: '▲', worse: '▼', undecided: '◇', pending: '…' };

const several = content.campaigns.length > 1;

export function Findings({ title }: { title: string }): VNode {
  const { campaigns, writtenAt } = content;
  return (
    <article>
      <h1>{title}</h1>
      {campaigns.map(({ id, state, reason, cells, provenance, leftOut, damaged }) => (
        <p class="byline">
          {several && `${id}: `}
          {[
            state === 'running' ? 'Still running' : state === 'done' ? 'Complete' : `Ended early (${reason ?? state})`,
            counted(provenance.pairs.length, 'pair'),
            `${counted(cells.scored, 'rollout')} scored, ${cells.unscored} unscored`,
            leftOut.length > 0 && `${counted(leftOut.length, 'task')} left out`,
            damaged.length > 0 && counted(damaged.length, 'damaged record'),
            `as of ${timeText(writtenAt)}`,
          ]
            .filter(Boolean)
            .join(' · ')}
        </p>
      ))}
      <section aria-label="Verdicts" class="verdicts">
        {campaigns.map((results) => (
          <Verdicts results={results} />
        ))}
        <p class="aside">
          Each experiment has one verdict, on a question that the campaign fixed before it ran. Where there is no true
          gain, about one verdict in 40 says “better” by chance, so cite them all. A point is 0.01 of a score.
        </p>
      </section>
      {campaigns.map((results) => {
        const prefix = several ? `${results.id}: ` : '';
        return (
          <>
            {results.experiments.map((result) => (
              <section>
                <h2>
                  {prefix}
                  {KINDS[result.kind]}
                  {result.name !== result.kind && ` (${result.name})`}
                </h2>
                {result.kind === 'fit' ? <FitSection fit={result} /> : <StudySection study={result} />}
              </section>
            ))}
            <Failures results={results} prefix={prefix} />
            <Spending results={results} prefix={prefix} />
            <Gaps results={results} prefix={prefix} />
            <Provenance results={results} prefix={prefix} />
          </>
        );
      })}
      <p class="onward">
        <a href={href({ view: 'pairs' })}>Every pair, round by round →</a>
      </p>
    </article>
  );
}

const KINDS = {
  evaluate: 'With and without the skill',
  adapt: 'One-shot adaptation',
  evolve: 'Self-evolution',
  fit: 'Fitting one skill',
};

function Verdicts({ results }: { results: Results }): VNode[] {
  return results.experiments.map((result) => {
    const { direction, sentence, notes } = result.kind === 'fit' ? result : result.verdict;
    return (
      <div class={`verdict ${direction}`}>
        <div>
          <strong>
            <span aria-hidden="true">{SIGNS[direction]}</span> {directionNames[direction]}
          </strong>
          <span>
            {several && `${results.id} / `}
            {result.name}
          </span>
        </div>
        <div>
          <p>{sentence}</p>
          <p class="aside">
            {notes.join(' ')}{' '}
            <a href={href({ view: 'pairs', campaign: results.id, experiment: result.name })}>See the pairs</a>
          </p>
        </div>
      </div>
    );
  });
}
