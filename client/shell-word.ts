import { quote } from '../activities/sandbox/quote';

/** For a command that is printed: quoted only where a shell would read more into the text than is there. */
export function shellWord(text: string): string {
  return /^[\w./:@+-]+$/.test(text) ? text : quote(text);
}
