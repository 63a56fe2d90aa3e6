import { diffLines, structuredPatch } from 'diff';
import type { VNode } from 'preact';
import type { Rollout } from '../../../config/records/rollout';
import { scoreText, sideName } from '../../analysis/wording';
import type { CaseDetail } from '../content';
import { Choice, Fold } from './blocks';
import type { Focus } from './case';
import { replaceRoute } from './route';

type Files = Map<string, string>;

function filesIn({ bundles, texts }: CaseDetail, skill: string | null): Files | undefined {
  const bundle = skill === null ? undefined : bundles[skill];
  return (
    bundle && new Map(Object.entries(bundle).map(([path, index]) => [path, texts[index]!.replaceAll('\r\n', '\n')]))
  );
}

const absent = ({ skill }: Rollout): VNode => (
  <p>{skill === null ? 'This rollout ran with no skill.' : 'The stored skill is damaged.'}</p>
);

function Line({ sign, text }: { sign: string; text: string }): VNode {
  const Tag = sign === '+' ? 'ins' : sign === '-' ? 'del' : 'span';
  return (
    <Tag class="line" data-sign={sign === '-' ? '−' : sign}>
      {text}
    </Tag>
  );
}

function Diff({ before, after }: { before: Files | undefined; after: Files }): VNode {
  if (!before) return <p>The skill to compare with is damaged.</p>;
  const changed = [...after].filter(([path, text]) => before.get(path) !== text);
  if (changed.length === 0) return <p>No change.</p>;
  return (
    <>
      {changed.map(([path, text]) => (
        <div class="file">
          <h4>{path}</h4>
          {structuredPatch('', '', before.get(path) ?? '', text, '', '', { context: 3 }).hunks.map(
            ({ newStart, lines }) => (
              <pre>
                <span class="line place">line {newStart}</span>
                {lines
                  .filter((line) => line[0] !== '\\')
                  .map((line) => (
                    <Line sign={line[0]!} text={line.slice(1)} />
                  ))}
              </pre>
            ),
          )}
        </div>
      ))}
    </>
  );
}

/** Whole files, with the lines that the original lacks marked. */
function Whole({ files, original }: { files: Files; original: Files | undefined }): VNode[] {
  return [...files].map(([path, text]) => (
    <div class="file">
      <h4>{path}</h4>
      <pre>
        {diffLines(original?.get(path) ?? text, text)
          .filter(({ removed }) => !removed)
          .flatMap(({ added, value }) =>
            value
              .replace(/\n$/, '')
              .split('\n')
              .map((line) => <Line sign={added ? '+' : ' '} text={line} />),
          )}
      </pre>
    </div>
  ));
}

export function SkillChanges({ detail, rollout, rewrite }: Focus): VNode {
  const files = filesIn(detail, rollout.skill);
  const original = filesIn(detail, detail.original);
  if (!files) return absent(rollout);
  if (rollout.cell.rewriter === null) return <Whole files={files} original={original} />;
  // A fitted skill is judged whole, so it is shown against the original.
  const from = (rollout.cell.phase !== 'held-out' && rewrite?.request.skill) || detail.original;
  return (
    <>
      <h3>{from === detail.original ? 'Against the original' : 'Against the round before'}</h3>
      <Diff before={filesIn(detail, from)} after={files} />
      {from !== detail.original && (
        <Fold title="Against the original">
          <Diff before={original} after={files} />
        </Fold>
      )}
      <Fold title="The whole skill">
        <Whole files={files} original={original} />
      </Fold>
    </>
  );
}

const titleOf = ({ cell, score }: Rollout): string =>
  `${sideName(cell)}, round ${cell.round}: ${score === null ? 'unscored' : scoreText(score)}`;

export function SideBySide({ detail, rollout, route }: Focus): VNode {
  const others = detail.rollouts.filter((other) => other !== rollout && other.skill !== null);
  const sameRound = others.filter(({ cell }) => cell.round === rollout.cell.round);
  const other =
    others.find(({ id }) => id === route.beside) ??
    sameRound.find(({ cell }) => cell.rewriter !== null) ??
    sameRound[0] ??
    others[0];
  if (!other) return <p>No other rollout of this pair ran with a skill.</p>;
  return (
    <>
      <div class="controls">
        <Choice
          label="Beside"
          value={other.id}
          options={others.map((one) => [one.id, titleOf(one)])}
          choose={(beside) => replaceRoute({ ...route, beside })}
        />
        <span class="aside">+ marks a line that the original lacks.</span>
      </div>
      <div class="columns">
        {[rollout, other].map((one) => {
          const files = filesIn(detail, one.skill);
          return (
            <div>
              <h3>{titleOf(one)}</h3>
              {files ? <Whole files={files} original={filesIn(detail, detail.original)} /> : absent(one)}
            </div>
          );
        })}
      </div>
    </>
  );
}
