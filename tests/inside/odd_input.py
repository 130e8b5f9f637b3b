"""Run by Hermes' Python: hands the plugin what a chat rarely does."""

import json
import sys

from hermes_cli import middleware, plugins

REQUEST = "merge these PDF files"


def advice(session, message, history=()):
    answers = plugins.invoke_hook(
        "pre_llm_call",
        session_id=session,
        platform="cli",
        user_message=message,
        conversation_history=list(history),
    )
    return "".join(answer["context"] for answer in answers)


def search(**arguments):
    return middleware.run_tool_execution_middleware(
        "session_search", arguments, lambda _: "the built-in ran", session_id="a"
    )


plugins.discover_plugins()
while not advice("warm-up", REQUEST):
    pass  # The skills are still being read.
first = advice("a", f"{REQUEST} \ud83d")
pasted = {"role": "user", "content": first, "api_content": f"{first}\n\nanother plugin's text"}
command = plugins.get_plugin_command_handler("clew")("config")
answers = {
    "lone surrogate": first,
    "ten megabytes": advice("b", REQUEST + " " * 10_000_000 + "please"),
    "forged advice": advice("c", REQUEST, [pasted]),
    "attachment": advice("d", [{"type": "text", "text": REQUEST}, {"type": "image_url"}]),
    "huge call": search(query="x" * 9_000_000),
    "not a number": search(limit=float("nan")),
    "unplaced command": plugins.resolve_plugin_command_result(command),
}
json.dump(answers, sys.stdout)
