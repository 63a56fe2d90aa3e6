import { posix, win32 } from 'node:path';
import fc from 'fast-check';
import { parseIdeas, parseTask } from '../../../activities/drafting/task';
import { block } from '../../support/rewriting';

const REQUEST = 'Greet everyone on the list, in greetings.txt.';
const parse = (paths: string[], request = REQUEST, rubric = '- One\n2. Two') => {
  const blocks = [
    block('task.md', request),
    block('rubric.md', rubric),
    ...paths.map((path) => block(path, '```\nAda\n```')),
  ];
  return parseTask({ text: blocks.join('\n'), cutOff: false });
};

test('inputs go under inputs/, and the task names each', () => {
  expect(parse(['names.txt'])).toEqual({
    value: {
      instruction: `${REQUEST}\n\nInput files:\n- inputs/names.txt`,
      inputs: [{ path: 'inputs/names.txt', text: 'Ada\n' }],
      items: ['One', 'Two'],
    },
  });
});

test.each([
  [['../a'], REQUEST, /plain path/],
  [['inputs/../criteria.json'], REQUEST, /plain path/],
  [['/etc/a'], REQUEST, /plain path/],
  [['inputs/.git/config'], REQUEST, /plain path/],
  [['inputs/a', 'inputs/A/b'], REQUEST, /clashes/],
  [['inputs/a.xlsx'], REQUEST, /as text/],
  [[], `${REQUEST} See inputs/list.csv.`, /inputs\/list\.csv,/],
  [[], 'Do it.', /task\.md/],
])('inputs %j with the task %j are sent back', (paths, request, problem) => {
  expect(parse(paths, request)).toEqual({ problem: expect.stringMatching(problem) });
});

test('a rubric with no list is sent back', () => expect(parse([], REQUEST, 'Be good.')).toHaveProperty('problem'));

test('no path that is taken leaves inputs/', () => {
  const path = fc.array(fc.constantFrom('..', '.', '/', '\\', 'a', 'inputs/', 'C:', ' ', '\0'), {
    minLength: 1,
    maxLength: 6,
  });
  fc.assert(
    fc.property(path, (pieces) => {
      const task = parse([pieces.join('')]);
      for (const { path } of 'value' in task ? task.value.inputs : []) {
        expect(posix.resolve('/t', path)).toBe(`/t/${path}`);
        expect(win32.resolve('D:\\t', path)).toMatch(/^D:\\t\\inputs\\[^:\0]+$/);
      }
    }),
    { numRuns: 1000 },
  );
});

test('an outline loses repeats, known jobs and a line that was cut off', () => {
  const text = 'Sure:\n1. Greet a team\n- greet a team.\n- Greet a guest\n* Greet in French\n- Greet a';
  expect(parseIdeas({ text, cutOff: true }, ['Greet a guest!'])).toEqual({
    value: ['greet a team.', 'Greet in French'],
  });
});
