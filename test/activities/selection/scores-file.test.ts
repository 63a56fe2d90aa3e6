import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { parseScores } from '../../../activities/selection/scores-file';
import { InputError } from '../../../config/faults';

const HEADER = 'benchmark,task,executor,condition,reward';
const CLEAN = `${HEADER}\nb,t,m,no_skill,0.25\nb,t,m,with_skill,1\n`;
const parse = (text) => parseScores(text, 'scores.csv');
const row = { benchmark: 'b', task: 't', executor: 'm' };

test.each([
  ['as it is', CLEAN],
  ['with semicolons and decimal commas', CLEAN.replaceAll(',', ';').replace('0.25', '0,25')],
  ['with tabs', CLEAN.replaceAll(',', '\t')],
  ['with a title and blank rows', `The "first screening,,,,\n\n${CLEAN.replace('\nb', '\n,,,,\n\nb')}\n\n`],
  ['in other letter case', CLEAN.replace(HEADER, HEADER.toUpperCase()).replace('no_skill', 'No skill')],
  ['with quotes and spaces', CLEAN.replace(/[^,\n]+/g, ' "$&" ')],
  ['with percentages', CLEAN.replace('0.25', '25%')],
  ['pasted together from two', CLEAN.replace('0.25\n', `0.25\n${HEADER}\n`)],
  [
    "in skillfit's own words",
    'arm,benchmark,task,executor,score,status\nno-skill,b,t,m,.25,scored\nbaseline,b,t,m,1.0,scored',
  ],
])('a scores file is read %s', (_, text) => {
  expect(parse(text)).toEqual([
    { ...row, withSkill: false, score: 0.25 },
    { ...row, withSkill: true, score: 1 },
  ]);
});

test.each([',', 'N/A,', '0,error', '0,unscored'])('a reward and status of %j is no score', (cells) => {
  expect(parse(`${HEADER},status\nb,t,m,no_skill,${cells}`)[0].score).toBeNull();
});

test.each([
  ['benchmark,task,model,condition,reward\n', 'no column named executor'],
  [`${HEADER},reward\n`, 'two columns are named reward'],
  [`${HEADER}\n`, 'no scores'],
  [`Title\n${HEADER}\nb,t,m,no_skill,0,25`, 'line 3: there are more cells than columns'],
  [`${HEADER}\nb,t,m,no_skill,25`, 'line 2: the reward is "25"'],
  [`${HEADER}\nb,t,m,no_skill,-1`, 'line 2: the reward is "-1"'],
  [`${HEADER}\nb,t,m,noskill,1`, 'line 2: the condition is "noskill"'],
  [`${HEADER}\n,t,m,no_skill,1`, 'line 2: benchmark is empty'],
  [`${CLEAN}b,t,m,no_skill,1`, 'line 4: line 2 has the same cell'],
])('%j is refused with the cause', (text, cause) => {
  expect(() => parse(text)).toThrow(cause);
});

test('any names and rewards survive being written with any delimiter', () => {
  const name = fc.string({ minLength: 1 }).filter((text) => text === text.trim());
  const reward = fc.double({ min: 0, max: 1, noNaN: true });
  fc.assert(
    fc.property(name, reward, fc.constantFrom(',', ';', '\t'), (task, score, delimiter) => {
      const text = stringify([HEADER.split(','), ['b', task, 'm', 'with_skill', score]], { delimiter });
      expect(parse(text)).toEqual([{ ...row, task, withSkill: true, score }]);
    }),
  );
});

test('any text gives scores from 0 to 1, or a message', () => {
  const piece = fc.constantFrom('b,t,m,no_skill,', ',', '"', '\n', '0', '1', '.', 'e', '-', '%', ' ');
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      try {
        return parse(`${HEADER}\nb,t,m,with_skill,${pieces.join('')}`).every(
          ({ score }) => score === null || (score >= 0 && score <= 1),
        );
      } catch (error) {
        return error instanceof InputError;
      }
    }),
    { numRuns: 500 },
  );
});
