"""Advice that joins the result of a failed command."""

import json
from typing import Any

from . import payloads
from .hooks import Turn
from .rpc import EngineDown, EngineError, log

#: Hermes reads a command's result as JSON, so the advice is a field of it.
FIELD = "clew"


def with_advice(turn: Turn, name: str, arguments: Any, result: Any) -> Any:
    """The result as it was, unless the engine has advice in time. A turn gets such advice once."""
    try:
        fields = json.loads(result)
    except (TypeError, ValueError):
        return result
    if turn.was_advised_on_result or not (isinstance(fields, dict) and fields.get("exit_code")):
        return result
    params = {
        "caller": turn.caller,
        "name": name,
        "arguments": payloads.abridged(arguments),
        "result": json.dumps(payloads.abridged(fields), ensure_ascii=False),
        "spent": turn.spent,
    }
    try:
        answer = turn.profile.engine.ask_during_turn({"turn/result": params}).get("turn/result")
        advice = answer.result() if answer else None
    except EngineDown:
        return result
    except EngineError as error:
        log.warning("Clew: %s", error)
        return result
    if not (advice and advice["context"]):
        return result
    turn.was_advised_on_result, turn.receipts = True, [*(turn.receipts or []), *advice["receipts"]]
    return json.dumps({**fields, FIELD: advice["context"]}, ensure_ascii=False)
