import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { countCells } from '../../activities/planning/cells';
import { assignTiers } from '../../activities/selection/tiers';
import { packageRoot } from '../../config/package';
import { parseCampaign } from '../../config/parse';
import { planOf } from '../support/plans';

const read = (path) => readFileSync(join(packageRoot, path), 'utf8');
const campaignOf = (name) => parseCampaign(parse(read(`examples/paper/${name}.yaml`)));

test.each([
  ['screening', 607, 7 * 2],
  ['table-1', 103, 3 * 6],
  ['figure-5', 103, 3 * 3],
  ['five-rounds', 103, 7 * 16],
])('%s is a campaign over %i pairs, of the size that the manual gives', (name, pairs, rolloutsPerPair) => {
  const campaign = campaignOf(name);
  expect(campaign.tasks).toEqual([`paper-${pairs}`]);
  const plan = planOf(campaign, pairs);
  const rollouts = Object.values(countCells(plan, plan.pairs)).reduce((sum, count) => sum + count);
  expect(rollouts).toBe(pairs * rolloutsPerPair);
  expect(read('docs/paper.md')).toMatch(new RegExp(`${name}\\.yaml.*\\| ${rollouts.toLocaleString('en')} +\\|`));
});

test('the screening gives select its three tiers', () => {
  const { models, experiments } = campaignOf('screening');
  const defaults = new Map(Object.entries(models).map(([name, { tier }]) => [name, tier]));
  expect(Object.values(assignTiers({}, defaults, experiments[0].executors)).map(({ length }) => length)).toEqual([
    2, 2, 3,
  ]);
});
