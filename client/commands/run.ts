import { command, type Register } from '../command';
import { launchFlags, type LaunchFlags } from '../flags';

export const register: Register = (program) => {
  launchFlags(
    command(
      program,
      'run <file>',
      'Start the campaign in a YAML or JSON file. Run again, it attaches, resumes or grows.',
      'skillfit run skillfit.yaml',
    ),
  ).action(async (file: string, flags: LaunchFlags) => {
    const campaign = await (await import('../campaign-file')).readCampaign(file);
    await (await import('../conduct')).conduct(campaign, { ...flags, id: flags.id ?? campaign.name });
  });
};
