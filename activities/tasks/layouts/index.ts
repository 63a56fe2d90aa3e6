import { harbor } from './harbor';
import type { Layout } from './layout';
import { skillCreator } from './skill-creator';
import { taskMd } from './task-md';
import { tesslDataset, tesslScenario } from './tessl';

/** The first layout that claims a folder loads it. */
export const layouts: Layout[] = [taskMd, harbor, tesslDataset, tesslScenario, skillCreator];
