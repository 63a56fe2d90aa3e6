"""Runs GEPA with its defaults on one text. Rollouts and model calls are asked of the parent, a JSON line each way."""

import json
import sys

import gepa

channel, sys.stdout = sys.stdout, sys.stderr


def ask(**message):
    print(json.dumps(message), file=channel, flush=True)
    return json.loads(sys.stdin.readline())


class Skill:
    propose_new_texts = None

    def evaluate(self, batch, candidate, capture_traces=False):
        rollouts = ask(kind="roll", body=candidate["skill"], tasks=batch)
        scores = [rollout["score"] for rollout in rollouts]
        return gepa.EvaluationBatch(outputs=scores, scores=scores, trajectories=rollouts if capture_traces else None)

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        return {"skill": [{"Inputs": it["instruction"], "Feedback": it["evidence"]} for it in eval_batch.trajectories]}


job = json.loads(sys.stdin.readline())
result = gepa.optimize(
    seed_candidate={"skill": job["body"]},
    trainset=list(range(job["tasks"])),
    adapter=Skill(),
    reflection_lm=lambda prompt: ask(kind="reflect", prompt=prompt),
    max_metric_calls=job["rollouts"],
    seed=job["seed"],
)
ask(kind="done", body=result.best_candidate["skill"])
