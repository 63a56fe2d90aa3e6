import type { GateMode } from '../../config/campaign';
import { knownTokens, specificTokens, type Token } from './tokens';

/** Names from Python, pytest and common libraries, which tests and skills share by chance. */
export const EVERYDAY_NAMES: ReadonlySet<Token> = new Set(
  `__main__ __name__ __init__ __file__ __future__ exist_ok ensure_ascii sort_keys read_text write_text read_bytes
  write_bytes capture_output check_output read_csv read_excel read_json read_parquet to_excel to_datetime to_numeric
  to_numpy sort_values reset_index set_index drop_duplicates value_counts sheet_name load_workbook data_only read_only
  iter_rows iter_cols values_only max_column number_format extract_text safe_load assert_allclose node_modules`.split(
    /\s+/,
  ),
);

function exempt(token: Token, mode: GateMode): boolean {
  if (typeof token === 'string') return EVERYDAY_NAMES.has(token);
  return mode !== 'paper' && !token.toExponential().includes('.');
}

/** The specific tokens that a revision adds to the current skill, but for the exempt ones. */
export function addedTokens(revision: string, current: string, mode: GateMode): Token[] {
  const had = knownTokens(current);
  return [...specificTokens(revision)].filter((token) => !had.has(token) && !exempt(token, mode));
}

/** Judges the secret tokens that a revision adds. `leaked` is empty unless they reject it. */
export function leakage(secret: Token[], evidence: string, mode: GateMode): { leaked: Token[]; seen: Token[] } {
  const shown = knownTokens(secret.length > 0 ? evidence : '');
  const counted = secret.filter((token) => mode === 'strict' || !shown.has(token));
  const rejects = counted.length >= 2 || counted.some((token) => typeof token === 'number');
  return { leaked: rejects ? counted : [], seen: secret.filter((token) => shown.has(token)) };
}
