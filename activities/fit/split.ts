import { InputError } from '../../config/faults';
import type { Plan } from '../../config/records/campaign';
import { sha256 } from '../store/blobs';

type Split = Plan['splits'][string];

/** Halves the tasks by a seed. Their order plays no part. An odd one goes to the held-out half, which decides. */
export function split(tasks: Split['practice'], seed: number): Split {
  if (tasks.length === 1)
    throw new InputError(
      '`fit` needs at least two tasks: one to practise on and one to hold out. About twenty is a good number.',
    );
  const shuffled = tasks
    .map(({ benchmark, task }) => ({ name: { benchmark, task }, lot: sha256(JSON.stringify([seed, benchmark, task])) }))
    .sort((a, b) => (a.lot < b.lot ? -1 : 1))
    .map(({ name }) => name);
  const half = Math.floor(shuffled.length / 2);
  return { practice: shuffled.slice(0, half), heldOut: shuffled.slice(half) };
}
