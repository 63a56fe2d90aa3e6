import { statSync } from 'node:fs';
import { readCampaign } from '../../activities/analysis/data';
import { analyse } from '../../activities/analysis/results';
import { reportPath } from '../../activities/ending';
import { buildReport } from '../../activities/report/write';
import { readEnvironment } from '../../config/environment';
import { InputError } from '../../config/faults';
import { print, printJson, say } from '../output';
import { storedCampaign } from '../stored';
import { resultsText } from './print';

export async function report(ids: string[], { out, json }: { out?: string; json?: boolean }): Promise<void> {
  const campaigns = await Promise.all(ids.map((id) => storedCampaign(id)));
  const file = out ?? (json ? undefined : reportPath(readEnvironment(), ids.join('+').slice(0, 100)));
  if (file !== undefined && statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
    throw new InputError(`${file} is not a file. Give --out a file's name, such as report.html.`);
  }
  const { results, beside } =
    file === undefined
      ? { results: await Promise.all(campaigns.map(async (one) => analyse(await readCampaign(one)))), beside: null }
      : await buildReport(campaigns, file);
  if (json) printJson(results.length === 1 ? results[0] : results);
  else print(results.map(resultsText).join('\n\n'));
  if (file !== undefined)
    say(`\nReport: ${file}${beside ? `\nIts trajectories are in ${beside}. Keep the two together.` : ''}`);
}
