import fc from 'fast-check';
import { fencedCommand } from '../../../activities/agents/builtin/fences';

const README = "cat > README.md <<'EOF'\n```bash\nls\n```\nEOF";

test.each([
  ['prose around it', 'Let me look.\n```bash\nls\n```\nThat is all.', 'ls'],
  ['no language', '```\nls\n```', 'ls'],
  ['another name for the shell', '``` Shell\nls\n```', 'ls'],
  ['tildes', '~~~sh\nls\n~~~', 'ls'],
  ['CRLF', '```bash\r\ncd a\r\nls\r\n```\r\n', 'cd a\nls'],
  ['one line', 'Run ```bash ls -l``` now', 'ls -l'],
  ['one line and no language', '```ls -l```', 'ls -l'],
  ['the command on the opening line', '```bash ls -l\n```', 'ls -l'],
  ['a fence that opens after prose', 'I will run: ```bash\nls\n```', 'ls'],
  ['a fence that closes after the command', '```bash\nls```', 'ls'],
  ['no closing fence', '```bash\nls', 'ls'],
  ['indentation in a list', '1. Write:\n   ```bash\n   cat <<E\n     x\n   E\n   ```', 'cat <<E\n  x\nE'],
  ['prompts and imagined output', '```console\n$ cd a\n$ ls\nfile.txt\n```', 'cd a\nls'],
  ['fences inside a here-document', `\`\`\`bash\n${README}\n\`\`\``, README],
  ['a shift that looks like a here-document', '```bash\necho $((1 << n))\n```\nNext.', 'echo $((1 << n))'],
  ['a longer fence around a shorter one', '````bash\necho "\n```\n"\n````', 'echo "\n```\n"'],
  ['other blocks first', '```json\n{}\n```\n```\noutput\n```\n```bash\nls\n```', 'ls'],
  ['an empty block first', '```bash\n```\n```bash\nls\n```', 'ls'],
  ['a block in its thinking', '<think>\n```bash\nrm x\n```\n</think>\n```bash\nls\n```', 'ls'],
])('finds the command with %s', (_form, text, command) => {
  expect(fencedCommand(text)).toMatchObject({ kind: 'command', command });
});

test.each([
  ['I wrote `answer.txt`.', 'none'],
  ['<think>\n```bash\nls\n```', 'none'],
  ['```python\nprint(1)\n```', 'other'],
])('finds no command in %j', (text, kind) => {
  expect(fencedCommand(text)).toEqual({ kind });
});

test('any command comes back whole from among prose', () => {
  const line = fc.stringMatching(/^[a-z][a-z0-9 $"'|&;<>()#\\-]*[a-z]$/);
  const lines = fc.array(line, { minLength: 1 }).map((all) => all.join('\n'));
  fc.assert(
    fc.property(lines, lines, lines, fc.constantFrom('\n', '\r\n'), (before, command, after, ending) => {
      const text = [before, '```bash', command, '```', after].join('\n').replaceAll('\n', ending);
      fc.pre(!/<<[^\n]*/.test(command));
      expect(fencedCommand(text)).toEqual({ kind: 'command', command, closed: true, more: false });
    }),
  );
});

test('whatever a model writes, a command is not blank and holds only lines that it wrote', () => {
  const pieces = ['```', '````', '~~~', 'bash', '\n', '\r\n', ' ', '$ ', '<<E', 'E', '<think>', '</think>', 'ls', '\\'];
  const texts = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string()), { size: 'medium' });
  fc.assert(
    fc.property(texts, (parts) => {
      const text = parts.join('');
      const found = fencedCommand(text);
      if (found.kind !== 'command') return;
      expect(found.command.trim()).not.toBe('');
      for (const line of found.command.split('\n')) expect(text).toContain(line);
    }),
    { numRuns: 3000 },
  );
});
