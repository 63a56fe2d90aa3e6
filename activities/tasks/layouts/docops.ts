import type { TreeEntry } from '../../../config/records/task';
import type { Folder } from '../folder';
import type { LoadContext } from './layout';

const SKILL_OF: Record<string, string> = { word: 'doc', docx: 'doc', excel: 'xlsx', ppt: 'pptx', powerpoint: 'pptx' };

/** A DocOps task with no skills of its own uses the repository's, by its `doc_type`, such as `word+xlsx`. */
export async function docopsSkills(task: Folder, docType: unknown, context: LoadContext): Promise<TreeEntry[]> {
  if (typeof docType !== 'string') return [];
  const repository = task.parent.parent;
  if (!repository.has('skills')) return [];
  const names = new Set((docType.toLowerCase().match(/[\w-]+/g) ?? []).map((type) => SKILL_OF[type] ?? type));
  return (await Promise.all([...names].map((name) => context.sharedSkill(repository, `skills/${name}`)))).flat();
}
