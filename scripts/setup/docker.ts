import { canInstallPackages } from './apt';
import { provideBaseImage, pullBaseImage } from './base-image';
import { cacheFolder } from './cache';
import { engineAnswers, engineVariables, privateEngineHost, startPrivateEngine } from './engine';
import { say, type Running } from './script';

const NOT_OURS: Running = { stop: () => Promise.resolve() };

/**
 * Leaves this process's variables pointing at a Docker engine that has the base image. That is the user's engine if one
 * answers. `stop` ends only an engine that this call started.
 */
export async function ensureDocker(): Promise<Running> {
  if (await engineAnswers()) {
    await pullBaseImage();
    return NOT_OURS;
  }
  if (!canInstallPackages())
    throw new Error(
      'No Docker engine answers. Install Docker (https://docs.docker.com/get-started/get-docker/) or start it, ' +
        'and run this again once `docker version` shows a server.',
    );
  const folder = cacheFolder('engine');
  const host = privateEngineHost(folder);
  const shared = await engineAnswers(host);
  say(
    shared
      ? `using the private Docker engine that another run started (${host}). It stops when that run ends`
      : `no Docker engine answers, so a private one runs until this ends (${host}, data in ${folder})`,
  );
  const engine = shared ? NOT_OURS : await startPrivateEngine(folder);
  Object.assign(process.env, engineVariables(host));
  try {
    await provideBaseImage(host);
  } catch (error) {
    await engine.stop();
    throw error;
  }
  return engine;
}
