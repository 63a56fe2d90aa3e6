/** An identifier, or a number by its value. */
export type Token = string | number;

/** A number with fewer than two places is not `specific`: it can make a value known, but is never secret. */
export type Visit = (token: Token, specific: boolean) => void;

const IDENTIFIER = /\b(?=\w{8})(?=[\d_]*[A-Za-z])(?=[A-Za-z]*[\d_])\w+/g;
/** Never starts inside a word or a version such as 1.26.4. A `\n` or `\t` in source code ends a word. */
const NUMBER =
  /(?=\.?\d)(?:(?<![A-Za-z\d]|\d\.)|(?<=\\[nt]))(?:(?:[1-9]\d{0,2}(?:,\d{3}){1,6}|\d+)(?:\.\d+)?|(?<!\.)\.\d+)(?:[eE][+-]?\d{1,3})?(?!\.?\d)/g;

function visitNumber(written: string, visit: Visit): void {
  const point = written.indexOf('.');
  visit(Number(written), point >= 0 && written.charCodeAt(point + 2) <= '9'.charCodeAt(0));
}

/** With `fields`, `7,878.27` is read both as one number and as two fields of a row, since data may mean either. */
export function scanTokens(text: string, visit: Visit, fields: boolean): void {
  for (const identifier of text.match(IDENTIFIER) ?? []) visit(identifier, true);
  for (const written of text.match(NUMBER) ?? []) {
    const grouped = written.includes(',');
    visitNumber(grouped ? written.replaceAll(',', '') : written, visit);
    if (grouped && fields) for (const field of written.split(',')) visitNumber(field, visit);
  }
}

/** The specific tokens that a skill's text states. */
export function specificTokens(text: string): Set<Token> {
  const tokens = new Set<Token>();
  scanTokens(text, (token, specific) => specific && tokens.add(token), false);
  return tokens;
}

/** All that a reader of the text knows, however it is written there. */
export function knownTokens(text: string): Set<Token> {
  const tokens = new Set<Token>();
  scanTokens(text, (token) => tokens.add(token), true);
  return tokens;
}
