import type { VNode } from 'preact';
import type { Exchange } from '../../../config/records/rewrite';
import type { RolloutBody } from '../../../config/records/rollout';
import { checkChanges } from '../../analysis/revisions';
import { argumentsText, callOutcome } from '../../analysis/wording';
import type { CaseDetail } from '../content';
import { Fold } from './blocks';
import { modeNames } from './campaign';
import type { Focus } from './case';
import { usePart } from './content';

type Shown<T> = { children: (transcript: T) => VNode };

function Transcript<T>({ detail, hash, children }: { detail: CaseDetail; hash: string | null } & Shown<T>): VNode {
  const place = hash === null ? undefined : detail.transcripts[hash];
  if (!place) return <p>{hash === null ? 'The executor never ran.' : 'The stored record is damaged.'}</p>;
  return <Loaded<T> place={place}>{children}</Loaded>;
}

function Loaded<T>({ place: [name, index], children }: { place: [string, number] } & Shown<T>): VNode {
  const { part, problem } = usePart<T[]>(name);
  return part ? children(part[index]!) : <p role={problem ? 'alert' : 'status'}>{problem ?? 'Reading…'}</p>;
}

const folded = (title: string, text: string): VNode | null =>
  text ? (
    <Fold title={title}>
      <pre class="text">{text}</pre>
    </Fold>
  ) : null;

export function Reply({ detail, rewrite }: Focus): VNode {
  if (!rewrite) return <p>There is no record of a rewrite before this rollout.</p>;
  return (
    <Transcript<Exchange> detail={detail} hash={rewrite.exchange}>
      {({ prompt, replies }) => (
        <>
          {folded(`What ${rewrite.request.place.rewriter} was asked`, prompt)}
          {replies.length === 0 && <p>The prompt did not fit the rewriter’s context window, so there is no reply.</p>}
          {replies.map(({ text, reasoning, cutOff }, index) => (
            <>
              <h3>
                {index === 0 ? 'Reply' : 'Reply after the parse error was sent back'}
                {cutOff && ' (cut off by the token limit)'}
              </h3>
              {folded('Reasoning', reasoning)}
              <pre class="text">{text}</pre>
            </>
          ))}
        </>
      )}
    </Transcript>
  );
}

const STATUS = { passed: '✓ passed', failed: '× failed', skipped: '– skipped' };

export function Checks({ detail, rollout, before }: Focus): VNode {
  const comparable = before && before.score !== null && rollout.score !== null;
  const { fixed, broken } = checkChanges(comparable ? before.checks : [], rollout.checks);
  const changeOf = (name: string): string => (fixed.includes(name) ? 'fixed' : broken.includes(name) ? 'broken' : '');
  return (
    <Transcript<RolloutBody> detail={detail} hash={rollout.body}>
      {({ verdict }) => (
        <>
          {comparable && (
            <h3>
              {fixed.length} fixed and {broken.length} broken, against {before.cell.arm} in round {before.cell.round}
            </h3>
          )}
          {verdict.problem && <p>{verdict.problem}</p>}
          {verdict.checks.length === 0 && <p>The verifier named no checks.</p>}
          <ul class="checks">
            {verdict.checks
              .toSorted((a, b) => changeOf(b.name).length - changeOf(a.name).length)
              .map(({ name, status, message }) => (
                <li>
                  <span>{STATUS[status]}</span>
                  <div>
                    <code>{name}</code> <strong class={changeOf(name)}>{changeOf(name)}</strong>
                    {message && <pre class="text">{message}</pre>}
                  </div>
                </li>
              ))}
          </ul>
          {folded('The verifier’s output', verdict.output)}
        </>
      )}
    </Transcript>
  );
}

export function Trajectory({ detail, rollout }: Focus): VNode {
  const diagnosis = detail.diagnoses.find(({ id }) => id === rollout.id);
  return (
    <Transcript<RolloutBody> detail={detail} hash={rollout.body}>
      {({ trajectory: { system, prompt, steps, reason } }) => (
        <>
          {diagnosis?.mode && (
            <p class="notice">
              <strong>
                {modeNames[diagnosis.mode]} failure{diagnosis.step !== null && ` at step ${diagnosis.step}`}
              </strong>{' '}
              (model-labelled by {diagnosis.diagnoser}). {diagnosis.explanation}{' '}
              {diagnosis.quote && (
                <>
                  The skill already said: <q>{diagnosis.quote}</q>
                </>
              )}
            </p>
          )}
          {folded('System prompt', system)}
          {folded('First prompt', prompt)}
          <ol class="steps">
            {steps.map(({ text, reasoning, calls, notice }) => (
              <li>
                {text && <p>{text}</p>}
                {folded('Reasoning', reasoning)}
                {calls.map((call) => (
                  <div class={call.failed ? 'file failed' : 'file'}>
                    <h4>
                      {call.name} <span>{callOutcome(call)}</span>
                    </h4>
                    <pre class="text">{argumentsText(call)}</pre>
                    {call.output && (
                      <pre class="text output" tabIndex={0}>
                        {call.output}
                      </pre>
                    )}
                  </div>
                ))}
                {notice && <p class="notice">{notice}</p>}
              </li>
            ))}
          </ol>
          <p class="aside">{reason ?? 'The executor finished.'}</p>
        </>
      )}
    </Transcript>
  );
}
