import { Fault, type FaultKind } from '../../config/faults';
import type { ModelSpec } from '../../config/model';
import { hostOf } from './api';
import type { Cause, Failure } from './failure';

/** Causes that a person has to mend. */
export const HELD: Cause[] = ['no-key', 'key', 'forbidden', 'credit', 'model', 'address', 'tools', 'certificate'];

export const NO_TOOL_PARSER =
  'Turn on its tool parser (vLLM: --enable-auto-tool-choice --tool-call-parser; SGLang: --tool-call-parser; ' +
  'llama.cpp: --jinja), or set `toolCalls: text` on the model.';

export function faultAt(spec: ModelSpec, kind: FaultKind, words: string): Fault {
  return new Fault(kind, `${spec.model} at ${hostOf(spec)}: ${words}`);
}

/** The fault of an endpoint that fails every request in this way. It reads the same each time. */
export function endpointFault(spec: ModelSpec, failure: Failure): Fault {
  const held = [...HELD, 'refused', 'overflow'].includes(failure.why);
  return faultAt(spec, held ? 'held' : 'passing', explain(spec, failure));
}

export function rejectedFault(spec: ModelSpec, failure: Failure): Fault {
  const words = `one request fails every time (${quoted(failure)}) while others are answered. See the server's log.`;
  return faultAt(spec, 'rejected', words);
}

export function overflowFault(spec: ModelSpec): Fault {
  return faultAt(spec, 'overflow', "the conversation does not fit the model's context window.");
}

function explain({ apiKeyEnv, api }: ModelSpec, failure: Failure): string {
  const { sign } = failure;
  switch (failure.why) {
    case 'unreachable':
      return `the server cannot be reached (${sign}). Start it, or correct baseUrl.`;
    case 'certificate':
      return `no secure connection (${sign}). Check http or https in baseUrl; name a private CA in NODE_EXTRA_CA_CERTS.`;
    case 'busy':
      return 'the server is overloaded or still loading. Work goes on when it answers.';
    case 'throttled':
      return 'the rate limit is reached. Work goes on when it clears; a lower `concurrency` keeps under it.';
    case 'broken':
    case 'stalled':
    case 'unparsed-call':
      return `the server is failing (${sign}). If that lasts, see its log.`;
    case 'no-key':
      return `${apiKeyEnv} ${sign}. Put the key in it, in the worker's environment or in .env.`;
    case 'key':
      return apiKeyEnv
        ? `the key in ${apiKeyEnv} is refused (${sign}). Correct it, and start its worker again (after --detach: cancel, then resume).`
        : `the server wants a key (${sign}). Name the variable that holds it in apiKeyEnv.`;
    case 'forbidden':
      return `access is denied (${quoted(failure)}). Check that ${apiKeyEnv ?? 'a caller with no apiKeyEnv'} may use this model.`;
    case 'credit':
      return `the account is out of credit or quota (${sign}). Add credit, or name another key in apiKeyEnv.`;
    case 'model':
      return `the server has no such model (${sign}). Correct the model's name, or load it there.`;
    case 'address':
      return `no ${api} API or no such model is there (${sign}). Check the model's name, api, and baseUrl, which usually ends in /v1.`;
    case 'tools':
      return `the server takes no tool calls (${sign}). ${NO_TOOL_PARSER}`;
    case 'overflow':
    case 'refused':
      return `even a tiny request is refused (${quoted(failure)}). Check the model's params.`;
  }
}

const QUOTE_LENGTH = 200;

/** The server's message, without what changes between repeats or looks like a key. */
function quoted({ sign, said }: Failure): string {
  const message = /"(?:message|error|detail|msg)": ?"((?:[^"\\]|\\.)+)/.exec(said)?.[1] ?? said;
  const words = message
    .replace(/\\n|<[^>]*>|[\p{C}\s]+/gu, ' ')
    .replace(/\\(.)/g, '$1')
    .slice(0, 2 * QUOTE_LENGTH)
    .replace(/\S*\*{3}\S*|\bsk-\S+|(?=[\w-]*\d)[\w-]{16,}|\d{4}-\d\d-\d\dT\S+/g, '…')
    .slice(0, QUOTE_LENGTH)
    .trim();
  return words ? `${sign}: ${words}` : sign;
}
