import type { Revision, RewriteRequest } from '../config/records/rewrite';
import type { Run } from '../config/work';
import { step } from './activities';

/** One rewrite: adapt, then gate. */
export async function rewrite(run: Run, request: RewriteRequest, summary: string): Promise<Revision> {
  const id = await step(summary).adapt(run, request);
  return step(`round ${request.place.round}`).gate(run, id);
}
