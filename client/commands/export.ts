import { Option } from 'commander';
import { command, type Register } from '../command';
import type { ExportOptions } from '../results/export';
import { withFilterFlags } from '../results/filter';

export const register: Register = (program) => {
  const own = command(
    program,
    'export <id>',
    "Writes a campaign's cells, trajectories or skills for other tools.",
    'skillfit export small-models --format skills --arm meta --round 3 --out skills',
  )
    .addOption(
      new Option('--format <format>', 'what to write').choices(['jsonl', 'csv', 'atif', 'skills']).default('jsonl'),
    )
    .option(
      '--out <path>',
      'a file for jsonl and csv (default: stdout); an empty folder for atif and skills (default: <id>-<format>)',
    );
  withFilterFlags(own).action(async (id: string, options: ExportOptions) => {
    const [{ storedCampaign }, { exportCampaign }] = await Promise.all([
      import('../stored'),
      import('../results/export'),
    ]);
    await exportCampaign(await storedCampaign(id), options);
  });
};
