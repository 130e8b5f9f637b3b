"""Run by Hermes' Python: holds turns as its editor and API front ends do, and unusual ones."""

import fcntl
import json
import sys

from gateway.session_context import clear_session_vars, set_session_vars
from hermes_cli import plugins
from hermes_constants import get_hermes_home
from hermes_state import SessionDB
from run_agent import AIAgent

PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
url = json.load(sys.stdin)["url"]
plugins.discover_plugins()
clew = sys.modules["hermes_plugins.clew"].load_adapter()
database = SessionDB()


def agent(platform):
    route = {"base_url": url, "api_key": "none", "provider": "custom", "model": "scripted"}
    quiet = {"quiet_mode": True, "skip_context_files": True, "skip_memory": True}
    tools = ["session_search"]
    return AIAgent(platform=platform, session_db=database, enabled_toolsets=tools, **route, **quiet)


def ask_api(text):
    served = agent("api_server")
    tokens = set_session_vars(platform="api_server", chat_id=served.session_id)
    served.run_conversation(text)
    clear_session_vars(tokens)


def is_turn_running():
    clew.run_as_owner(["config", "owners"])
    with next(get_hermes_home().glob("plugin-data/clew/locks/turn*")).open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


agent("acp").run_conversation("Look it up, editor")
ask_api("Look it up, stranger")
findings = clew.run_as_owner(["status"])["findings"]
clew.run_as_owner(["config", "owners", "api_server"])
ask_api("Look it up, client")

viewer = agent("cli")
image = {"type": "image_url", "image_url": {"url": PIXEL}}
history = viewer.run_conversation([{"type": "text", "text": "Repot this orchid"}, image])[
    "messages"
]
viewer.run_conversation("Repot the next orchid", conversation_history=history)
history = database.get_messages_as_conversation(viewer.session_id)
viewer.run_conversation("Repot the last orchid", conversation_history=history)

codex = agent("cli")
codex.api_mode = "codex_app_server"
# Codex's own program is not here.
codex._run_codex_app_server_turn = lambda **turn: {"final_response": "", "completed": True, **turn}
codex.run_conversation("Over to Codex")
print(json.dumps({"findings": findings, "is_turn_running": is_turn_running()}))
