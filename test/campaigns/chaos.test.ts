import { runChaos } from '../support/chaos';

it('gives the cells of a calm run through killed workers, a killed Temporal, an outage and faulty replies', async () => {
  // The tests' engine may be the user's, so it is shared by both workers and never restarted.
  const engines = [{ variables: {} }, { variables: {} }];
  const { calm, chaotic, struck, containersLeft } = await runChaos({
    seed: 1,
    tasks: 4,
    rounds: 2,
    kills: 2,
    outageSeconds: 5,
    engines,
  });
  expect(struck).toHaveLength(4);
  expect(new Set(calm.cells.map(({ score }) => score))).toEqual(new Set([0, 1]));
  expect(new Set(calm.cells.map(({ rewrite }) => rewrite)).size).toBeGreaterThan(2);
  expect(chaotic.cells).toEqual(calm.cells);
  expect(chaotic.faults).toBeGreaterThan(0);
  expect(chaotic).toMatchObject({ stored: calm.stored, askedAgain: 0, startedOver: 0 });
  expect(containersLeft).toBe(0);
}, 480_000);
