"""Runs each task under ./tasks in Inspect: its reference solution, then its verifier. Arguments: epochs, samples at once."""

import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, mean, scorer
from inspect_ai.solver import solver
from inspect_ai.util import sandbox

epochs, at_once = map(int, sys.argv[1:])


@solver
def reference_solution():
    async def solve(state, generate):
        await sandbox().exec(["bash", "-c", state.metadata["solution"]])
        return state

    return solve


@scorer(metrics=[mean()])
def verifier():
    async def score(state, target):
        script = f"mkdir -p /logs/verifier\n{state.metadata['verifier']}\ncat /logs/verifier/reward.txt"
        result = await sandbox().exec(["bash", "-c", script])
        return Score(value=float(result.stdout.split()[-1]))

    return score


samples = [
    Sample(
        input=(task / "instruction.md").read_text(),
        metadata={"solution": (task / "solution/solve.sh").read_text(), "verifier": (task / "tests/test.sh").read_text()},
    )
    for task in Path("tasks").iterdir()
]
[log] = inspect_ai.eval(
    inspect_ai.Task(samples, solver=reference_solution(), scorer=verifier(), sandbox=("docker", str(Path("compose.yaml").resolve()))),
    model="none/none",
    epochs=epochs,
    max_samples=at_once,
    max_sandboxes=at_once,
    max_subprocesses=at_once,
    display="none",
    log_realtime=False,
)
if log.status != "success":
    sys.exit(log.error.message if log.error else log.status)
if log.results.completed_samples != len(samples) * epochs or log.results.scores[0].metrics["mean"].value != 1:
    sys.exit("Not every sample scored 1.")
