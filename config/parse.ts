import { campaign as schema, type Campaign } from './campaign';
import { builtinArms, fixedArms, paperArms, type Experiment } from './experiment';
import { InputError } from './faults';
import { explain, listProblems, notAmong, problemsOf, type Problem } from './problems';

/** Checks a campaign from a file, flags or a workflow's input. `source` names it in the message. */
export function parseCampaign(written: unknown, source = 'The input'): Campaign {
  const parsed = schema.safeParse(written, { error: explain });
  if (!parsed.success) throw new InputError(listProblems(source, problemsOf(parsed.error.issues)));
  const problems = [...unknownNames(parsed.data), ...conflicts(parsed.data)];
  if (problems.length > 0) throw new InputError(listProblems(source, problems));
  return parsed.data;
}

export function executorsOf(experiment: Experiment): string[] {
  return experiment.kind === 'fit' ? [experiment.executor] : experiment.executors;
}

/** The arms that a rewriter serves. */
export function armsOf(experiment: Experiment): string[] {
  if (experiment.kind === 'evaluate') return [];
  return experiment.kind === 'fit' ? [experiment.arm] : experiment.arms;
}

function writtenRewriters(experiment: Experiment): string[] {
  if (experiment.kind === 'evaluate') return [];
  return experiment.kind === 'adapt' ? experiment.rewriters : [experiment.rewriter];
}

/** The models that rewrite for one executor, with `self` spelt out. */
export function rewritersOf(experiment: Experiment, executor: string): string[] {
  return [...new Set(writtenRewriters(experiment).map((name) => (name === 'self' ? executor : name)))];
}

/** Every model that the campaign may call. */
export function modelsInUse({ experiments, judge, diagnoser }: Campaign): string[] {
  const working = experiments.flatMap((experiment) =>
    executorsOf(experiment).flatMap((executor) => [executor, ...rewritersOf(experiment, executor)]),
  );
  return [...new Set([...working, judge, diagnoser])].filter((name) => name !== undefined);
}

function unknownNames(campaign: Campaign): Problem[] {
  const models = Object.keys(campaign.models);
  const arms = [...builtinArms, ...paperArms, ...Object.keys(campaign.arms)];
  const among = (path: PropertyKey[], kind: string, names: (string | undefined)[], known: string[]): Problem[] =>
    names
      .filter((name) => name !== undefined)
      .filter((name) => !known.includes(name))
      .map((name) => ({ path, message: `there is no ${kind} named ${name}. ${notAmong(name, known)}` }));
  return [
    ...campaign.experiments.flatMap((experiment, index) => {
      const at = (key: string): PropertyKey[] => ['experiments', index, key in experiment ? key : `${key}s`];
      return [
        ...among(at('executor'), 'model', executorsOf(experiment), models),
        ...among(at('rewriter'), 'model', writtenRewriters(experiment), [...models, 'self']),
        ...among(at('arm'), 'rewriting arm', armsOf(experiment), arms),
      ];
    }),
    ...among(['judge'], 'model', [campaign.judge], models),
    ...among(['diagnoser'], 'model', [campaign.diagnoser], models),
  ];
}

function conflicts(campaign: Campaign): Problem[] {
  const { models, experiments, sandbox } = campaign;
  const problems: Problem[] = [];
  const refuse = (message: string, ...path: PropertyKey[]): void => void problems.push({ path, message });
  if (Object.hasOwn(models, 'self'))
    refuse('`self` stands for the executor. Give this model another name.', 'models', 'self');
  for (const arm of [...builtinArms, ...paperArms, ...fixedArms].filter((name) => name in campaign.arms)) {
    refuse('is a built-in arm. Give yours another name.', 'arms', arm);
  }
  experiments.forEach(({ name, kind }, index) => {
    if (experiments.findIndex((other) => other.name === name) < index) {
      refuse(`another experiment is named ${name}. Give each its own name.`, 'experiments', index, 'name');
    }
    if (kind === 'fit' && campaign.skill === undefined)
      refuse('is missing: `fit` needs the folder of the skill to fit.', 'skill');
  });
  if (campaign.budget?.usd !== undefined) {
    for (const name of modelsInUse(campaign).filter((used) => models[used] && !models[used].price)) {
      refuse(
        'is missing: a budget in usd needs the price of every model. Or give budget.tokens.',
        'models',
        name,
        'price',
      );
    }
  }
  const outside = [campaign.agent]
    .flatMap((agent) => (typeof agent === 'string' ? agent : Object.values(agent)))
    .find((name) => name !== 'builtin');
  for (const name of new Set(experiments.flatMap(executorsOf))) {
    if (outside && models[name]?.toolCalls === 'text')
      refuse(`cannot be text: ${outside} needs native tool calls.`, 'models', name, 'toolCalls');
  }
  if (sandbox.image !== undefined && sandbox.dockerfile !== undefined)
    refuse('takes image or dockerfile, not both.', 'sandbox');
  return problems;
}
