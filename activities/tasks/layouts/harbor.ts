import { parseData } from '../data';
import { oneTask, type Layout } from './layout';
import { requireSupported, settings } from './settings';
import { loadVerified } from './verified';

/** `task.toml`, `instruction.md`, `environment/`, `tests/` and `solution/`. */
export const harbor: Layout = {
  claims: (names) =>
    names.has('task.toml') || (names.has('instruction.md') && (names.has('tests') || names.has('environment'))),
  tasks: oneTask(async (folder, context) => {
    const label = 'task.toml';
    const read = parseData(await folder.text(label), 'TOML', settings, label);
    // A task with steps has no instruction.md, and its feature is the better reason.
    requireSupported(read, label);
    const instruction = await folder.text('instruction.md');
    return loadVerified(folder, { settings: read, label, instruction, tests: 'tests', solution: 'solution' }, context);
  }),
};
