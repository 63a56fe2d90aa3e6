// Serves a small open model until Ctrl-C: npx tsx scripts/serve-model.ts [name]
import { once } from 'node:events';
import { stringify } from 'yaml';
import { serveLocalModel } from './setup/local-model';
import { interrupted, runScript } from './setup/script';

runScript(async (own) => {
  const { spec } = own(await serveLocalModel(process.argv[2]));
  console.log(stringify({ models: { local: spec } }));
  await once(interrupted, 'abort');
  return 0;
});
