import { homedir } from 'node:os';
import { grantedMounts, networksOf, withheld } from '../../../activities/sandbox/access';
import { sandboxSettings } from '../../../config/campaign';
import { dockerFixture } from '../../support/docker';

const { task } = dockerFixture();

test.each([
  ['public', undefined, true, 'bridge', ['bridge']],
  ['public', undefined, false, 'none', ['none']],
  ['public', 'none', true, 'none', ['bridge']],
  ['public', 'none', false, 'none', ['none']],
  ['public', 'host', false, 'host', ['host']],
  ['public', 'lab', true, 'lab', ['lab', 'bridge']],
  ['none', undefined, true, 'none', ['none']],
  ['none', 'lab', true, 'lab', ['none']],
] as const)(
  'a %s task under network %s (bridge: %s) has %s, then %j',
  async (own, network, bridge, agent, verifier) => {
    const networks = networksOf(
      await task({ environment: { network: own } }),
      sandboxSettings.parse({ network }),
      bridge,
    );
    expect(networks).toEqual({ agent, verifier });
  },
);

test('only folders under a named one are mounted, and the rest is named with its setting', async () => {
  const mounts = ['/data/set', '/data-private', '/data/../etc'].map((source) => ({
    source,
    target: '/m',
    readOnly: true,
  }));
  const asking = await task({
    environment: { variables: { A: '${A_KEY}', B: '${B:-b}' }, host: { mounts, network: true, privileged: true } },
  });
  const settings = sandboxSettings.parse({ passMounts: ['/data/'] });
  expect(grantedMounts(asking, settings)).toEqual([mounts[0]]);
  expect(withheld(asking, settings).join('\n')).toMatch(
    /host's A_KEY: .*passEnv.*\n.*\/data-private, \/data\/..\/etc.*passMounts.*\n.*sandbox.network.*\n.*sandbox.privileged/,
  );
});

test('the home folder is the same however a task or a campaign writes it', async () => {
  const mounts = ['${HOME}/.cloud', '~/.cloud', '$HOME/.cloud', '${HOME}/.ssh'].map((source) => ({
    source,
    target: '/m',
    readOnly: true,
  }));
  const asking = await task({ environment: { host: { mounts, network: false, privileged: false } } });
  const folder = `${homedir()}/.cloud`;
  for (const named of [folder, '~/.cloud']) {
    const granted = grantedMounts(asking, sandboxSettings.parse({ passMounts: [named] }));
    expect(granted.map(({ source }) => source)).toEqual([folder, folder, folder]);
  }
});
