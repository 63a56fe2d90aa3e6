import { startEndpoint } from '../../test/support/endpoint';
import { median, type Measure } from '../measure';
import { isWork, scriptedTurn, stepOf } from '../script';
import { campaignOn, writeTasks } from '../tasks';

const CALLS = 100;

/**
 * The time from a reply to the next request, with an instant endpoint, an `echo` as the command and one rollout at a time.
 * It holds the journal, the command, HTTP and the endpoint's sending, so our cost is somewhat less.
 */
export const measure: Measure = async (bench) => {
  const gaps: { call: number; ms: number }[] = [];
  let last = 0;
  await using endpoint = await startEndpoint(
    (request) => {
      const call = stepOf(request);
      if (isWork(request) && call > 0) gaps.push({ call, ms: request.arrivedAt - last });
      last = performance.now();
      return scriptedTurn(request, CALLS + 1);
    },
    { keepRequests: false },
  );
  await using workspace = bench.workspace();
  workspace.variables.SKILLFIT_CONTAINERS = '1';
  writeTasks(workspace.path('tasks'), 1);
  const repeats = bench.scaled(10);
  await workspace.run(campaignOn(endpoint, { repeats, limits: { steps: CALLS + 1 } }), 2 * repeats);
  const between = (from: number, to: number): number =>
    median(gaps.filter(({ call }) => call >= from && call <= to).map(({ ms }) => ms));
  return [
    {
      name: 'A tool call, at the median',
      value: between(1, CALLS),
      unit: 'ms',
      atMost: 5,
      note: `${gaps.length} calls`,
    },
    { name: 'Calls 1 to 10', value: between(1, 10), unit: 'ms' },
    { name: 'Calls 91 to 100', value: between(91, CALLS), unit: 'ms' },
    { name: 'The last ten over the first ten', value: between(91, CALLS) / between(1, 10), unit: '×', atMost: 1 },
  ];
};
