"""Run by Hermes' Python: makes the same auxiliary call as Hermes and as Clew, on each route."""

import json
import sys

from agent import auxiliary_client
from hermes_cli import plugins

SESSION = "20260101_000000_abcdef"


def outcome(ask):
    try:
        return ask()
    except Exception as error:
        return f"failed: {error}"


def both(route, response_format):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": route}]
    own = {"timeout": 20, "max_tokens": 77, "extra_body": {"response_format": response_format}}
    request = dict.fromkeys(("provider", "model")) | {
        "task": route,
        "route": route,
        "session": SESSION,
        "messages": messages,
        "max_tokens": 77,
        "timeout_seconds": 20,
        "response_format": response_format,
        "extra_body": {},
    }
    call = auxiliary_client.call_llm
    return [
        outcome(lambda: call(route, messages=messages, **own).choices[0].message.content),
        outcome(lambda: profile.host.serve("model/complete", request)["text"]),
    ]


plan = json.load(sys.stdin)
plugins.discover_plugins()
profile = sys.modules["hermes_plugins.clew"].load_adapter().profiles.current()
with auxiliary_client.scoped_runtime_main({**plan["main"], "session_id": SESSION}):
    profile.chats.meet(SESSION, "cli")
    answers = {route: both(route, plan["response_format"]) for route in plan["routes"]}
json.dump(answers, sys.stdout)
