"""A Hermes goes on taking turns while its profile is renamed, and then deleted."""

import json
import os
import subprocess
import sys
from pathlib import Path

from hermes_cli import plugins

plan = json.load(sys.stdin)
home = Path(os.environ["HERMES_HOME"])


def is_advised(turn):
    ids = {"session_id": f"chat-{turn}", "turn_id": turn, "platform": "cli"}
    advice = plugins.invoke_hook("pre_llm_call", user_message="water the ferns", **ids)
    plugins.invoke_hook("on_session_end", completed=True, **ids)
    return bool(advice)


def hermes(*words):
    command = [Path(sys.executable).with_name("hermes"), *words]
    environment = os.environ | {"HERMES_HOME": str(home.parent.parent)}
    subprocess.run(command, env=environment, stdout=sys.stderr, check=True)


plugins.discover_plugins()
advised = [is_advised("before")]
hermes("profile", "rename", home.name, plan["renamed"])
advised.append(is_advised("after"))
hermes("profile", "delete", plan["renamed"], "--yes")
print(json.dumps({"advised": advised}))
