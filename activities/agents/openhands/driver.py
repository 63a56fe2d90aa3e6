"""Runs the OpenHands SDK on one task. Its loader has set `job`. Prints how the conversation ended."""

import gc
import os
import sys

# The task's variables are for the model's commands. The SDK would read them as its own settings: DEBUG, proxies, tracing.
task_variables = dict(os.environ)
os.environ.clear()
os.environ.update(
    PATH=task_variables.get("PATH", os.defpath),
    HOME=job["scratch"],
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
from openhands.sdk import LLM, Agent, Conversation, Tool
from openhands.tools.file_editor import FileEditorTool
from openhands.tools.task_tracker import TaskTrackerTool
from openhands.tools.terminal import TerminalTool
from openhands.tools.terminal.terminal import subprocess_terminal

gc.freeze()
gc.enable()

subprocess_terminal.sanitized_env = lambda: dict(task_variables)
LLM.uses_responses_api = lambda self: False

llm = LLM(
    usage_id="executor",
    model="openai/executor",
    model_canonical_name="openai/" + job["model"],
    base_url=job["address"] + "/v1",
    api_key="relayed",
    num_retries=0,
)
tools = [
    # Not tmux, which only some images have.
    Tool(name=TerminalTool.name, params={"terminal_type": "subprocess"}),
    Tool(name=FileEditorTool.name),
    Tool(name=TaskTrackerTool.name),
]
conversation = Conversation(
    Agent(llm=llm, tools=tools), workspace=workdir, visualizer=None, max_iteration_per_run=sys.maxsize
)
conversation.send_message(job["prompt"])
conversation.run()
print(conversation.state.execution_status.value, flush=True)
os._exit(0)
