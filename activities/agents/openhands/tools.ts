import type { Tool } from '../../models/model';
export const tools: Tool[] = [];
