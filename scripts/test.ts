import { packageRoot } from '../config/package';
import { attach, run } from './setup/commands';
import { ensureDocker } from './setup/docker';
import { runScript } from './setup/script';
import { ensureTools } from './setup/tools';

runScript(async (own) => {
  process.chdir(packageRoot);
  await ensureTools();
  own(await ensureDocker());
  await run('npm', ['run', 'build']);
  return attach(process.execPath, [require.resolve('jest/bin/jest'), ...process.argv.slice(2)]);
});
