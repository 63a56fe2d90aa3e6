import { Option } from 'commander';
import { command, numberFlag, type Register } from '../command';
import type { WorkerFlags } from '../serve';

export const register: Register = (program) => {
  command(
    program,
    'worker',
    'Do the work of any campaign on the task queue skillfit, until stopped.',
    'TEMPORAL_ADDRESS=127.0.0.1:7233 skillfit worker --log-format json',
  )
    .option('--containers <n>', "the most containers at once (default: by the engine's host)")
    .option('--drain-seconds <n>', 'after SIGTERM, how long to wait for replies on their way', numberFlag, 60)
    .addOption(
      new Option('--log-format <format>', 'the form of the log on stderr').choices(['text', 'json']).default('text'),
    )
    .option('--metrics <host:port>', "serve Temporal's Prometheus metrics there")
    .addOption(new Option('--campaign <id>', 'host this campaign alone, until it ends').hideHelp())
    .action(async (flags: WorkerFlags) => {
      const { serve, serveCampaign } = await import('../serve');
      await (flags.campaign === undefined ? serve(flags) : serveCampaign(flags.campaign));
    });
};
