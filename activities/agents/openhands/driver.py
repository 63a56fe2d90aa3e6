"""Runs the OpenHands SDK on one task. Its loader has set `job`. Prints how the conversation ended."""

import gc
import os
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor


def fail(kind, error, _traceback):
    # Shutting down in order would bury the cause under the SDK's errors in its destructors.
    print(f"{kind.__name__}: {error}"[:400], file=sys.stderr, flush=True)
    os._exit(1)


sys.excepthook = fail

# The task's variables are for the model's commands. The SDK would read them as its own settings: DEBUG, proxies, tracing.
task_variables = dict(os.environ)
os.environ.clear()
os.environ.update(
    PATH=task_variables.get("PATH", os.defpath),
    HOME=job["scratch"],
    TMPDIR=job["scratch"],
    ALLOW_SHORT_CONTEXT_WINDOWS="true",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_MODE="PRODUCTION",
    LOG_LEVEL="CRITICAL",
    OPENHANDS_SUPPRESS_BANNER="1",
    PYTHON_DOTENV_DISABLED="1",
)
workdir = os.getcwd()
os.chdir(job["scratch"])

# Imports make millions of objects that all stay. Looking among them for garbage only slows the start.
gc.disable()

# These define a thousand models that are never used here, and building them is much of the start. Each is built on first use.
from pydantic._internal._config import config_defaults

config_defaults["defer_build"] = True
import acp
import fastmcp
import litellm

config_defaults["defer_build"] = False

from openhands.sdk import LLM, Agent, Conversation, Tool
from openhands.sdk.tool import ToolExecutor
from openhands.tools.file_editor import FileEditorTool
from openhands.tools.task_tracker import TaskTrackerTool
from openhands.tools.terminal import TerminalTool, impl
from openhands.tools.terminal.terminal import subprocess_terminal

gc.freeze()
gc.enable()

subprocess_terminal.sanitized_env = lambda: dict(task_variables)
LLM.uses_responses_api = lambda self: False


def shows(terminal, pattern, seconds):
    deadline = time.monotonic() + seconds
    while not re.search(pattern, terminal.read_screen(), re.DOTALL):
        if time.monotonic() > deadline:
            return False
    return True


def open_shell(create):
    # Never tmux, which only some images have.
    executor = create(working_dir=workdir, terminal_type="subprocess")
    # On a busy machine a late prompt would pass for the end of the next command, and give it the last one's exit code.
    # The SDK waits neither for bash's first prompt nor for the one that it asks for when it clears the screen.
    terminal = executor.session.terminal
    clear = terminal.clear_screen

    def clear_and_wait():
        clear()
        shows(terminal, r"###PS1END###\n", 10)

    terminal.clear_screen = clear_and_wait
    terminal.send_keys("echo settled-$((1+1))")
    if not shows(terminal, r"settled-2.*###PS1END###\n", 120):
        fail(TimeoutError, "bash did not start", None)
    terminal.clear_screen()
    return executor


# The first model call hides the shell's start.
shell = ThreadPoolExecutor().submit(open_shell, impl.TerminalExecutor)


class Terminal(ToolExecutor):
    def __call__(self, action, conversation=None):
        # The SDK would show the model this failure as a tool's error, and go on.
        if error := shell.exception():
            fail(type(error), error, None)
        return shell.result()(action, conversation)


impl.TerminalExecutor = lambda **_: Terminal()

llm = LLM(
    usage_id="executor",
    model="openai/executor",
    model_canonical_name="openai/" + job["model"],
    base_url=job["address"] + "/v1",
    api_key="relayed",
    num_retries=0,
)
tools = [Tool(name=tool.name) for tool in (TerminalTool, FileEditorTool, TaskTrackerTool)]
conversation = Conversation(
    Agent(llm=llm, tools=tools), workspace=workdir, visualizer=None, max_iteration_per_run=sys.maxsize
)
conversation.send_message(job["prompt"])
conversation.run()
print(conversation.state.execution_status.value, flush=True)
os._exit(0)
