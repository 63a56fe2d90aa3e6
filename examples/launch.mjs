// Starts a campaign from a script, waits for it, and reads its results.
//   node examples/launch.mjs <tasks folder> <model> <base URL>
import { defineCampaign, startCampaign } from 'skillfit';

const [tasks, model, baseUrl] = process.argv.slice(2);

const campaign = defineCampaign({
  name: 'scripted-launch',
  models: { small: { model, baseUrl } },
  tasks: [tasks],
  experiments: [{ kind: 'evolve', executors: ['small'], arms: ['meta'], rounds: 2 }],
  sandbox: { network: 'none' },
});

const started = await startCampaign(campaign, { onNotice: console.error });
const results = await started.ended();
console.log(results.experiments[0].verdict.sentence);

for (const { task, arm, round, score } of await started.rows()) console.log(task, arm, round, score ?? 'unscored');
