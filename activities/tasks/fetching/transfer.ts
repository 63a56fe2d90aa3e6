import type { Variables } from '../../../config/environment';

export interface Transfer {
  variables: Variables;
  signal: AbortSignal;
  /** Each line takes the place of the one before. */
  progress: (line: string) => void;
}

/** A mirror's address may hold a password, or a token in its query. */
export function withoutSecrets(text: string): string {
  return text.replace(/(:\/\/)[^\s/]*@/g, '$1').replace(/(:\/\/[^\s?]*)\?\S*/g, '$1');
}
