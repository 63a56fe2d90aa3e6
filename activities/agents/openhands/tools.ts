import type { Tool } from '../../models/model';

const string = { type: 'string' };
const boolean = { type: 'boolean' };
const integer = { type: 'integer' };
const oneOf = (...names: string[]): object => ({ type: 'string', enum: names });

const object = (properties: object, required: string[]): Tool['parameters'] => ({
  type: 'object',
  properties,
  ...(required.length > 0 && { required }),
});

const common = { security_risk: oneOf('UNKNOWN', 'LOW', 'MEDIUM', 'HIGH'), summary: string };

/** The names and parameters are those that OpenHands sends. Its own descriptions are pages long. */
export const tools: Tool[] = [
  {
    name: 'terminal',
    description:
      'Runs one shell command in a terminal that stays open. With is_input, types into the command that is still running. timeout is in seconds; reset starts a new terminal.',
    parameters: object({ ...common, command: string, is_input: boolean, timeout: { type: 'number' }, reset: boolean }, [
      'command',
    ]),
  },
  {
    name: 'file_editor',
    description:
      'Shows a file or folder, creates a file from file_text, replaces the one occurrence of old_str, inserts after a line, or undoes the last edit. The path is absolute.',
    parameters: object(
      {
        ...common,
        command: oneOf('view', 'create', 'str_replace', 'insert', 'undo_edit'),
        path: string,
        file_text: string,
        old_str: string,
        new_str: string,
        insert_line: integer,
        view_range: { type: 'array', items: integer },
      },
      ['command', 'path'],
    ),
  },
  {
    name: 'task_tracker',
    description: 'Shows or replaces a list of things to do.',
    parameters: object(
      {
        ...common,
        command: oneOf('view', 'plan'),
        task_list: {
          type: 'array',
          items: object({ title: string, notes: string, status: oneOf('todo', 'in_progress', 'done') }, ['title']),
        },
      },
      [],
    ),
  },
  {
    name: 'finish',
    description: 'Ends the task with a message.',
    parameters: object({ summary: string, message: string }, ['message']),
  },
  {
    name: 'think',
    description: 'Notes a thought, and changes nothing.',
    parameters: object({ summary: string, thought: string }, ['thought']),
  },
];
