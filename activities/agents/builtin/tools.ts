import { z } from 'zod';
import type { Tool, ToolCall } from '../../models/model';
import type { Sandbox } from '../../sandbox/sandbox';
import { MALFORMED } from '../intent';

/** The largest file that `read_file` and `edit_file` take. */
export const MAX_FILE_BYTES = 8 << 20;
/** The most that one `read_file` shows. */
export const MAX_READ_CHARS = 16_000;

export const result = z.object({
  output: z.string(),
  failed: z.boolean(),
  exitCode: z.int().nullable(),
  timedOut: z.boolean(),
  /** What is charged to the time limit. */
  ms: z.number(),
});
export type Result = z.infer<typeof result>;

const success = (output: string): Result => ({ output, failed: false, exitCode: null, timedOut: false, ms: 0 });
export const failure = (output: string): Result => ({ ...success(output), failed: true });

interface BuiltinTool extends Tool {
  run(input: unknown, sandbox: Sandbox, seconds: number): Promise<Result>;
}

function tool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  run: (input: z.output<z.ZodObject<Shape>>, sandbox: Sandbox, seconds: number) => Promise<Result>,
): BuiltinTool {
  const schema = z.object(shape);
  const { type, properties, required } = z.toJSONSchema(schema, { io: 'input' });
  return {
    name,
    description,
    parameters: { type, properties, required },
    async run(input, sandbox, seconds) {
      const parsed = schema.safeParse(input);
      if (parsed.success) return run(parsed.data, sandbox, seconds);
      const problems = parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
      return failure(`Not run. ${problems.join('; ')}. ${name} takes ${Object.keys(shape).join(', ')}.`);
    },
  };
}

async function withFile(
  sandbox: Sandbox,
  path: string,
  use: (content: Buffer) => Result | Promise<Result>,
): Promise<Result> {
  const file = await sandbox.readFile(path, MAX_FILE_BYTES);
  if (!file.ok) return failure(file.problem);
  if (file.value.size > MAX_FILE_BYTES) return failure(`${path} is over ${MAX_FILE_BYTES >> 20} MB. Use bash.`);
  return use(file.value.content);
}

async function write(sandbox: Sandbox, path: string, content: Buffer): Promise<Result> {
  const written = await sandbox.writeFile(path, content);
  return written.ok ? success(`Wrote ${path}.`) : failure(written.problem);
}

export const bash = tool(
  'bash',
  'Runs a shell command. The folder and variables stay between calls.',
  { command: z.string() },
  async ({ command }, sandbox, seconds) => {
    const ran = await sandbox.run(command, seconds);
    const status = ran.exitCode ? `[exit code ${ran.exitCode}]` : '';
    const output = [ran.output.trimEnd(), status].filter(Boolean).join('\n') || '[no output]';
    return { ...ran, output, failed: ran.exitCode !== 0 };
  },
);

export const readFile = tool(
  'read_file',
  'Shows a text file.',
  { path: z.string(), start_line: z.coerce.number().optional() },
  ({ path, start_line }, sandbox) =>
    withFile(sandbox, path, (content) => {
      if (content.includes(0)) return failure(`${path} is not a text file. Use bash.`);
      const skipped = Math.max(0, Math.floor(start_line ?? 1) - 1);
      const rest = content.toString().split('\n').slice(skipped).join('\n');
      if (rest.length <= MAX_READ_CHARS) return success(rest || '[no text]');
      const lastBreak = rest.lastIndexOf('\n', MAX_READ_CHARS);
      const shown = rest.slice(0, lastBreak > 0 ? lastBreak : MAX_READ_CHARS).replace(/[\ud800-\udbff]$/, '');
      return success(`${shown}\n[cut; read on with start_line ${skipped + shown.split('\n').length + 1}]`);
    }),
);

const writeFile = tool(
  'write_file',
  'Creates or replaces a file.',
  { path: z.string(), content: z.string() },
  ({ path, content }, sandbox) => write(sandbox, path, Buffer.from(content)),
);

const editFile = tool(
  'edit_file',
  'Replaces old_text, which must occur exactly once in the file.',
  { path: z.string(), old_text: z.string().min(1), new_text: z.string() },
  ({ path, old_text, new_text }, sandbox) =>
    // On bytes, so that the rest of a file in another encoding stays as it is.
    withFile(sandbox, path, (content) => {
      const at = content.indexOf(old_text);
      if (at < 0) return failure(`old_text is not in ${path}. Read the file and copy the text exactly.`);
      if (content.includes(old_text, at + 1)) {
        return failure(`old_text is in ${path} more than once. Include more of the text around it.`);
      }
      const after = content.subarray(at + Buffer.byteLength(old_text));
      return write(sandbox, path, Buffer.concat([content.subarray(0, at), Buffer.from(new_text), after]));
    }),
);

export const tools = [bash, readFile, writeFile, editFile];

/** A wrong call is a failed result that the model sees. Only the sandbox's own errors are thrown. */
export async function runCall(call: ToolCall, sandbox: Sandbox, seconds: number): Promise<Result> {
  const called = tools.find(({ name }) => name === call.name);
  if (!called) {
    return failure(`There is no tool named ${call.name}. The tools are ${tools.map(({ name }) => name).join(', ')}.`);
  }
  if (call.malformed !== undefined) return failure(MALFORMED);
  return called.run(call.arguments, sandbox, seconds);
}
