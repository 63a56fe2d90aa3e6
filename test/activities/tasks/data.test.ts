import { z } from 'zod';
import { parseData } from '../../../activities/tasks/data';

test.each([
  ['YAML', '```yaml\nname: a\n```\n', 'Line 1 is a Markdown code fence.'],
  ['TOML', '```toml\ncpus = 1\n```\n', 'Line 1 is a Markdown code fence.'],
  ['YAML', '// mine\n{\n"name": "a"\n}\n', 'Line 1 is a comment that starts with //.'],
  ['JSON', '{\n  // mine\n  "name": "a"\n}\n', 'Line 2 is a comment that starts with //.'],
  ['YAML', 'name:\u00a0a\nrepeats: 1\n', 'Line 1 has a no-break space.'],
  ['TOML', '[agent]\ncpus =\u00a01\n', 'Line 2 has a no-break space.'],
] as const)('%s that was pasted as %j is refused with the cause', (syntax, text, cause) => {
  expect(() => parseData(text, syntax, z.unknown(), 'file')).toThrow(cause);
});

test('a value of the wrong type is named by its key, in plain words', () => {
  const schema = z.object({ points: z.number() });
  expect(() => parseData('{"points": null}', 'JSON', schema, 'file')).toThrow(
    'file: points: must be a number, and is empty.',
  );
});
