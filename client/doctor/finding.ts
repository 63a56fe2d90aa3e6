import { messageOf } from '../../config/faults';

export interface Outcome {
  /** A `problem` stops a campaign, and a `warning` may. */
  status: 'ok' | 'warning' | 'problem';
  /** What was found and, unless all is well, what to do. */
  detail: string;
}

export interface Finding extends Outcome {
  name: string;
}

export const ok = (detail: string): Outcome => ({ status: 'ok', detail });
export const warning = (detail: string): Outcome => ({ status: 'warning', detail });
export const problem = (detail: string): Outcome => ({ status: 'problem', detail });

/** What `look` throws is its finding, so that one problem hides no other. */
export async function finding(name: string, look: () => Outcome | Promise<Outcome>): Promise<Finding> {
  try {
    return { name, ...(await look()) };
  } catch (error) {
    return { name, ...problem(messageOf(error)) };
  }
}
