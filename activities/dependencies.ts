import type { AgentName } from '../config/campaign';
import type { Environment } from '../config/environment';
import type { Agent } from './agents/agent';
import type { Endpoints } from './models/model';
import type { Sandboxes } from './sandbox/sandbox';
import type { Blobs } from './store/blobs';
import type { Store } from './store/store';

/** All that a worker's activities reach the world through. */
export interface Dependencies {
  environment: Environment;
  store: Store;
  blobs: Blobs;
  sandboxes: Sandboxes;
  endpoints: Endpoints;
  agent(name: AgentName): Agent | Promise<Agent>;
}
