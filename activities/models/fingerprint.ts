import { sha256 } from '../store/blobs';
import type { ModelRequest } from './model';

/** Journals store it, so a change here makes them miss. */
export function fingerprintOf(request: ModelRequest): string {
  return sha256(JSON.stringify(request));
}
