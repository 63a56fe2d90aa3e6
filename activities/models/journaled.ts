import { z } from 'zod';
import type { Journal } from '../store/journal';
import { fingerprintOf } from './fingerprint';
import { reply, type Model } from './model';

const entry = z.object({ request: z.string(), reply });

/** A model whose replies outlive a crash: a request that the journal has an answer to is not sent again. */
export function journaled(model: Model, journal: Journal): Model {
  const unused = journal.entries(entry);
  return {
    spec: model.spec,
    ready: (signal) => model.ready(signal),
    async complete(request, signal) {
      const fingerprint = fingerprintOf(request);
      const at = unused.findIndex((stored) => stored.request === fingerprint);
      const [stored] = at < 0 ? [] : unused.splice(at, 1);
      if (stored) return stored.reply;
      // Parsed, so that a request which quotes this reply has the same fingerprint when it is replayed.
      const fresh = reply.parse(await model.complete(request, signal));
      await journal.append({ request: fingerprint, reply: fresh });
      return fresh;
    },
  };
}
