import { InputError } from '../../config/faults';
import type { Incoming } from './api';
import { endpointFault, faultAt, NO_TOOL_PARSER } from './explain';
import { Failure } from './failure';
import { GREETING, PING, type Line } from './line';
import type { ModelRequest } from './model';
import { wait, within } from './wait';

const CALL_PING: ModelRequest = {
  system: '',
  messages: [{ role: 'user', text: 'Call ping with the word hi.' }],
  tools: [PING],
  maxTokens: 256,
};

/** Whole, well-formed calls in the models' own notations. A botched one may be left in the text by any parser. */
const CALL_IN_TEXT = [
  /(<tool_call>|<\|python_tag\|>|\[TOOL_CALLS\]\s*\[)\s*\{\s*"name":\s*"ping",\s*"(arguments|parameters)":\s*\{\s*"word":\s*"\w*"\s*\}\s*\}\s*(<\/tool_call>|\]|$)/,
  /<tool_call>\s*(<function=ping>[^]*<\/function>|ping\s*<arg_key>[^]*<\/arg_value>)\s*<\/tool_call>/,
  /\[TOOL_CALLS\]ping|<[|｜]tool.calls?.(section.)?begin[|｜]>|<\|tool_call>call:ping|to=functions\.ping/,
];

/** Throws an `InputError` for a fault that is sure to last. Gives false where the server was too busy to tell. */
export async function probe(name: string, line: Line, tools: boolean, signal: AbortSignal): Promise<boolean> {
  const { spec, timing } = line;
  const refuse = ({ message }: Error): InputError => new InputError(`Model "${name}" cannot be used. ${message}`);
  const request = tools ? CALL_PING : GREETING;

  const passed = await within(timing.probe, signal, async (limited) => {
    let leftInText = false;
    for (let tried = 0; ; tried++) {
      const result = await line.send(request, limited, { name: 'probe', events: tools ? 256 : 16 });
      if (!(result instanceof Failure)) {
        if (!tools || !callInText(result)) return true;
        if (leftInText)
          throw refuse(faultAt(spec, 'held', `the server leaves tool calls in the text. ${NO_TOOL_PARSER}`));
        leftInText = true;
        continue;
      }
      if (result.why === 'unparsed-call') return true;
      if (result.why === 'busy' || result.why === 'throttled' || result.why === 'stalled') return false;
      const pause = timing.pauses[tried];
      if (pause === undefined || result.why === 'no-key' || result.sign === 'ETIMEDOUT') {
        throw refuse(endpointFault(spec, result));
      }
      await wait(pause / 4, limited);
    }
  });
  return passed ?? true;
}

function callInText({ calls, text }: Incoming): boolean {
  return calls.length === 0 && CALL_IN_TEXT.some((notation) => notation.test(text));
}
