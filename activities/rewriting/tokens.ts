/** An identifier, or a number by its value. */
export type Token = string | number;

/** A number with fewer than two places is not `specific`: it can make a value known, but is never secret. */
export type Visit = (token: Token, specific: boolean) => void;

const WORD = /\b\w{8,}/g;
/** Never starts inside a word or a version such as 1.26.4. A `\n` or `\t` in source code ends a word. */
const NUMBER =
  /(?:(?<![A-Za-z\d]|\d\.)|(?<=\\[nt]))(?:[1-9]\d{0,2}(?:,\d{3}){1,6}|\d+|(?<!\.)(?=\.\d))(\.\d+)?(?:[eE][+-]?\d{1,3})?(?!\.?\d)/g;

/** With `fields`, `7,878.27` is read both as one number and as two fields of a row, since data may mean either. */
export function scanTokens(text: string, visit: Visit, fields: boolean): void {
  for (const word of text.match(WORD) ?? []) if (/[\d_]/.test(word) && /[A-Za-z]/.test(word)) visit(word, true);
  const numbers = new RegExp(NUMBER);
  for (let match = numbers.exec(text); match; match = numbers.exec(text)) {
    const [written, places = ''] = match;
    if (written === '') {
      numbers.lastIndex += 1;
    } else if (!written.includes(',')) {
      visit(Number(written), places.length > 2);
    } else {
      visit(Number(written.replaceAll(',', '')), places.length > 2);
      if (fields)
        for (const field of written.split(',')) visit(Number(field), field.includes('.') && places.length > 2);
    }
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
