import type { GateMode } from '../../config/campaign';
import { parseSkill } from '../skills/document';

export const MAX_REVISED_CHARS = 64_000;

function codePoints(text: string): number {
  return text.replace(/[\ud800-\udbff][\udc00-\udfff]/g, '.').length;
}

/** Why a revised file cannot be used, as the end of a sentence about it, or null. `original` is the pair's own file. */
export function whyUnloadable(text: string, original: string, isSkill: boolean, mode: GateMode): string | null {
  if (text.trim() === '') return 'is blank.';
  const [before, after] = [codePoints(original), codePoints(text)];
  const limit = mode !== 'paper' && before > MAX_REVISED_CHARS ? Math.floor(before * 1.25) : MAX_REVISED_CHARS;
  if (after > limit) return `has ${after} characters, and the limit is ${limit}.`;
  if (!isSkill) return null;
  const [was, is] = [parseSkill(original), parseSkill(text)];
  if (!was.hasFrontMatter) return null;
  if (!is.hasFrontMatter) return 'has lost its front matter.';
  return is.name === was.name ? null : `changes the skill's name from ${was.name} to ${is.name ?? 'none'}.`;
}
