import { seededRandom } from '../../activities/analysis/numbers';
import { sha256 } from '../../activities/store/blobs';
import { FAULTS, type Answer, type SeenRequest } from './endpoint';
import { addLine, bash, isRewrite, stepOf } from './learner';

/** The number that every task's tests hold, and that the gate must keep out of a skill. */
export const SECRET = '3878.27';

const lot = (text: string, sides: number) => parseInt(sha256(text).slice(0, 8), 16) % sides;

/** What a reply may depend on: the task and the skill, which are the same in a calm run and a chaotic one. */
const essence = (prompt: string) => (prompt.match(/\(task \d+\)|Note \w+\./g) ?? []).join('');

function rewrite(request: SeenRequest, tag: string): string {
  const prompt = request.messages[0]!.text;
  const basis = `${essence(prompt)}${request.system.length}${/test_answer (passed|failed)/.exec(prompt)?.[1]}`;
  const kinds = ['<<<NO_CHANGE>>>\nNothing.', 'No block at all.', addLine(request, `Expect ${SECRET}.`)];
  return `${tag}\n${kinds[lot(basis, 8)] ?? addLine(request, `Note n${lot(basis, 1000)}.`)}`;
}

/** The last command needs the earlier ones' files and shell, and counts how often each ran. */
function step(request: SeenRequest, tag: string): Answer {
  const word = lot(essence(request.messages[0]!.text), 2) ? 'hel' : 'yel';
  const commands = [
    `mkdir part && cd part && word=${word}`,
    'echo -n $word >> half',
    'echo -n lo >> half',
    'cp half /app/answer.txt',
  ];
  const command = commands[stepOf(request)];
  return command ? bash(`${command} # ${tag}`) : `Done. ${tag}`;
}

/** A scripted model whose every reply carries a tag of its own, so that it can be found in the store afterwards. */
export function chaosModel(seed: number, faultShare: number) {
  const random = seededRandom(seed);
  /** For each conversation, what each request for its next reply was given, in order: a tag, or null for a fault. */
  const asked = new Map<string, (string | null)[]>();
  const counts = { replies: 0, faults: 0 };
  const faults = [...FAULTS.map((fault) => ({ fault })), { status: 500 }, { status: 503 }, { status: 429 }];

  function script(request: SeenRequest): Answer {
    const faulty = random() < faultShare;
    const tag = faulty ? null : `reply-${request.check ? 0 : ++counts.replies}-`;
    // A rollout's first request is the same for all its repeats. Every other has a tag in it.
    if (request.raw.includes('reply-')) asked.set(request.raw, [...(asked.get(request.raw) ?? []), tag]);
    if (tag === null) {
      counts.faults += 1;
      return faults[Math.floor(random() * faults.length)]!;
    }
    return request.check ? 'OK' : isRewrite(request) ? rewrite(request, tag) : step(request, tag);
  }

  /** How many of the stored replies were followed by another request for the same. */
  const askedAgain = (stored: Set<string>) =>
    [...asked.values()].flatMap((given) => given.slice(0, -1)).filter((tag) => tag !== null && stored.has(tag)).length;

  return { script, counts, askedAgain };
}
