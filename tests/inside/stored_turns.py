"""Run by Hermes' Python: stores and times each turn that arrives as a line of JSON."""

import json
import sys

import psutil
from hermes_state import SessionDB
from timed_turns import hold_turn, load_plugins, milliseconds, settle_engine, stand_in_agent

QUIET = 0.1


def wait_for_background_work():
    """As a person's pause between two messages would."""
    (engine,) = psutil.Process().children()
    while engine.cpu_percent(interval=QUIET):
        pass


def take(turn):
    session, (request, *replies) = turn["session"], turn["messages"]
    if session not in histories:
        database.create_session(session, "cli", cwd=turn["cwd"])
    history = histories.setdefault(session, [])
    database.append_message(session, "user", request["content"])
    history.append(request)
    took, added = milliseconds(hold_turn, agent, session, request["content"], history)
    if added:
        request["api_content"] = f"{request['content']}\n\n{added}"
    for reply in replies:
        calls = {key: reply.get(key) for key in ("tool_calls", "tool_call_id")}
        database.append_message(session, reply["role"], reply.get("content"), **calls)
    history.extend(replies)
    wait_for_background_work()
    return took, bool(added)


load_plugins()
agent, database, histories = stand_in_agent(), SessionDB(), {}
settle_engine(agent)
for line in sys.stdin:
    print(json.dumps(take(json.loads(line))), flush=True)
