"""The engine's tools: those it adds, and those it takes over from Hermes."""

import json
import re
from collections.abc import Callable
from typing import Any

from . import failures, hooks, private, process, profiles, skill_block
from .declared import DECLARED, Json
from .rpc import EngineDown, EngineError

#: The engine bounds its own work well below this.
TIMEOUT = 15 * 60
UNAVAILABLE = "Clew is not available at the moment. Its owner can see why with /clew status."


def register(ctx: Any) -> None:
    for tool in DECLARED["tools"]:
        if not tool["replaces_builtin"]:
            schema = {key: tool[key] for key in ("name", "description", "parameters")}
            ctx.register_tool(tool["name"], tool["toolset"], schema, _handler(tool["name"]))
    # An override of a built-in tool is never called, so middleware stands in for it.
    ctx.register_middleware("tool_execution", take_over)
    # Unlike `llm_request`, this costs no copy of the conversation. But the model's response
    # passes through it, and would not survive a trip to another process.
    if not process.is_isolated():
        ctx.register_middleware("llm_execution", describe)


def call(name: str, arguments: Any, session: str | None, builtin: Callable[[], Any] | None) -> Any:
    """A tool's result for the model. `builtin` runs Hermes' own tool of that name."""
    profile = profiles.current()
    if profile is None:
        return builtin() if builtin else _failure("Clew is not set up in this profile.")
    caller = profile.chats.caller(session)
    try:
        params = {"caller": caller, "name": name, "arguments": arguments}
        answer = profile.engine.call("tool/call", params, TIMEOUT)
    except EngineDown as error:
        # Hermes' own search shows everybody's chats.
        if name != skill_block.SEARCH and not profile.is_owner(caller):
            return _failure(UNAVAILABLE)
        return builtin() if builtin else _failure(str(error))
    except EngineError as error:
        return _failure(str(error))
    if answer["offered"]:
        return json.dumps(answer["result"], ensure_ascii=False, separators=(",", ":"))
    return builtin() if builtin else _failure(f"{name} is switched off in Clew's settings.")


def take_over(
    tool_name: str,
    args: Any,
    next_call: Callable[[Any], Any],
    session_id: str = "",
    turn_id: str = "",
    **_: Any,
) -> Any:
    if tool_name == "terminal" and (turn := hooks.turns.get(turn_id)):
        return failures.with_advice(turn, tool_name, args, next_call(args))
    if tool_name == "tool_describe":
        return _redescribed(next_call(args))
    if tool_name == skill_block.SEARCH and not (isinstance(args, dict) and args.get("query")):
        return next_call(args)
    if any(tool["replaces_builtin"] and tool["name"] == tool_name for tool in DECLARED["tools"]):
        return call(tool_name, args, session_id, lambda: next_call(args))
    return next_call(args)


def describe(
    request: Json,
    next_call: Callable[[Json], Any],
    turn_id: str = "",
    session_id: str = "",
    platform: str = "",
    **_: Any,
) -> Any:
    """Shows the model the engine's tools as the settings have them, and its list of skills."""
    turn = hooks.turns.get(turn_id)
    profile = profiles.current()
    offered = request.get("tools")
    if turn:
        turn.limits = private.context_limits()
    if profile is None or not isinstance(offered, list):
        return next_call(request)
    if turn and not turn.caller["background_review"]:
        profile.host.agent_tools[platform] = [_spec(tool).get("name", "") for tool in offered]
    compact = skill_block.swapped(request, profile, session_id)
    # The search goes with the chat's block, whatever the settings have become since.
    search = {**profile.tools[skill_block.SEARCH], "offered": compact is not None}
    ours = {**profile.tools, skill_block.SEARCH: search}
    current = [now for tool in offered if (now := _current(tool, ours))]
    return next_call({**(compact or request), "tools": current or offered})


def _handler(name: str) -> Callable[..., Any]:
    def handle(args: Any, session_id: str | None = None, **_: Any) -> Any:
        return call(name, args, session_id, None)

    return handle


def _spec(tool: Json) -> Json:
    """Chat completions nest a tool's name and schema; the other protocols do not."""
    spec: Json = tool.get("function", tool)
    return spec


def _current(tool: Json, ours: dict[str, Json]) -> Json | None:
    spec = _spec(tool)
    own = ours.get(spec.get("name", ""))
    if spec.get("name") == "tool_search":
        return _replaced(tool, description=_catalog(spec.get("description", ""), ours))
    if own is None:
        return tool
    if not own["offered"]:
        return tool if own["replaces_builtin"] else None
    schema_key = "input_schema" if "input_schema" in spec else "parameters"
    return _replaced(tool, description=own["description"], **{schema_key: own["parameters"]})


def _replaced(tool: Json, **fields: Any) -> Json:
    spec = {**_spec(tool), **fields}
    return {**tool, "function": spec} if "function" in tool else spec


def _catalog(listing: str, ours: dict[str, Json]) -> str:
    """Newer Hermes lists the tools that it holds back. Those that are switched off leave it."""
    for name, own in ours.items():
        if not own["offered"] and not own["replaces_builtin"]:
            listing = re.sub(rf"(?m)^- {name}\b.*\n?", "", listing)
    return listing


def _redescribed(result: Any) -> Any:
    """Newer Hermes keeps tools out of the request until the model asks for their description."""
    profile = profiles.current()
    try:
        answer = json.loads(result)
        described = answer["tools"]
    except (TypeError, ValueError, KeyError):
        return result
    for name, own in (profile.tools if profile else {}).items():
        if own["offered"] and name in described:
            described[name] = {"description": own["description"], "parameters": own["parameters"]}
    return json.dumps(answer, ensure_ascii=False)


def _failure(message: str) -> str:
    return json.dumps({"success": False, "error": message}, ensure_ascii=False)
