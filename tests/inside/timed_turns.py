"""Run by Hermes' Python: times Clew's hooks and middleware as Hermes calls them in a turn."""

import importlib
import json
import sys
import time
from types import SimpleNamespace

import psutil
from hermes_cli import middleware, plugins

BETWEEN_TURNS = 0.05


def milliseconds(action, *arguments):
    start = time.perf_counter()
    result = action(*arguments)
    return (time.perf_counter() - start) * 1000, result


def load_plugins():
    """Loads them all, and returns Clew's share of the time."""
    # A chat needs these with or without Clew.
    for module in ("argparse", "asyncio", "hermes_cli.commands", "hermes_state"):
        importlib.import_module(module)
    manager, times = plugins.get_plugin_manager(), {}
    load = manager._load_plugin

    def timed(manifest):
        times[manifest.name], _ = milliseconds(load, manifest)

    manager._load_plugin = timed
    plugins.discover_plugins()
    return times["clew"]


def hold_turn(agent, session, text, history):
    ids = {"session_id": session, "turn_id": text, "platform": "cli"}
    answers = plugins.invoke_hook(
        "pre_llm_call", user_message=text, conversation_history=history, **ids
    )
    middleware.run_llm_execution_middleware({"tools": agent.tools}, lambda _: None, **ids)
    plugins.invoke_hook("post_api_request", usage={"prompt_tokens": 1000}, **ids)
    plugins.invoke_hook(
        "post_llm_call", assistant_response="Done.", conversation_history=history, **ids
    )
    plugins.invoke_hook("on_session_end", completed=True, **ids)
    return "".join(answer["context"] for answer in answers)


def time_calls(commands, history):
    """Each is checked as the only call of a reply, so a reminder holds its first match alone."""
    ids = {"session_id": "calls", "turn_id": "calls", "platform": "cli"}
    plugins.invoke_hook("pre_llm_call", user_message="ok", conversation_history=history, **ids)

    def check(number, command):
        call = {"tool_name": "terminal", "args": {"command": command}, **ids}
        return plugins.invoke_hook("pre_tool_call", api_request_id=str(number), **call)

    for number, command in enumerate(commands):
        yield milliseconds(check, number, command)
        time.sleep(BETWEEN_TURNS)


def earlier(turns):
    """A history in which every tenth turn had advice."""
    for number in range(turns):
        advice = f"\n\n<clew-skills>\n- skill-{number}: does things\n</clew-skills>"
        sent = {} if number % 10 else {"api_content": f"request {number}{advice}"}
        yield {"role": "user", "content": f"request {number}", **sent}
        yield {"role": "assistant", "content": "Done."}


def engine_cpu():
    (engine,) = psutil.Process().children()
    return engine.cpu_percent(interval=1) / 100


def stand_in_agent():
    names = ("session_search", "skill_view", "terminal")
    return SimpleNamespace(
        tools=[{"function": {"name": name}} for name in names],
        context_compressor=SimpleNamespace(context_length=128_000, threshold_tokens=96_000),
    )


def settle_engine(agent):
    hold_turn(agent, "warm-up", "good morning", [])
    while engine_cpu() + engine_cpu() > 0.02:
        pass


def main(requests, earlier_turns=0, settle=False, commands=()):
    load, agent = load_plugins(), stand_in_agent()
    history = list(earlier(earlier_turns))
    if settle:
        settle_engine(agent)
    turns = []
    for number, text in enumerate(requests):
        session = "long" if history else f"chat-{number}"
        turns.append(milliseconds(hold_turn, agent, session, text, history))
        time.sleep(BETWEEN_TURNS)
    times, advised = zip(*turns, strict=True)
    result = {
        "load": load,
        "turns": times,
        "advised": sum(map(bool, advised)),
        "cpu_after": engine_cpu(),
    }
    return result | {"calls": [(took, bool(held)) for took, held in time_calls(commands, history)]}


if __name__ == "__main__":
    print(json.dumps(main(**json.load(sys.stdin))))
