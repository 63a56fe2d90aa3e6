import type { Call, Step } from '../../config/records/trajectory';
import type { Reply } from '../models/model';

export function stepOf({ at, message, spend, servedModel }: Reply, calls: Call[], notice: string | null): Step {
  return { at, text: message.text, reasoning: message.reasoning, calls, notice, spend, servedModel };
}
