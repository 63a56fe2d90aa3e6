import { agentNamed } from '../activities/agents';
import type { Dependencies } from '../activities/dependencies';
import { createEndpoints } from '../activities/models/endpoints';
import { DockerSandboxes } from '../activities/sandbox/docker';
import { Blobs } from '../activities/store/blobs';
import type { Store } from '../activities/store/store';
import type { Environment } from '../config/environment';

/** The real parts. Nothing is contacted until it is used. */
export function createDependencies(environment: Environment, store: Store, blobs = new Blobs(store)): Dependencies {
  const sandboxes = new DockerSandboxes({ environment, blobs });
  const endpoints = createEndpoints(environment);
  return {
    environment,
    store,
    blobs,
    sandboxes,
    endpoints,
    agent: (name) => agentNamed(name, { sandboxes, environment }),
  };
}
