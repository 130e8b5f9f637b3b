"""Finds Hermes' list of skills in a request, and swaps it for the engine's block."""

import contextlib
import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .declared import Json
from .profiles import Profile
from .recent import Recent
from .rpc import EngineDown, EngineError

#: The tool with which the model searches the skills. It is offered while new chats get a block.
SEARCH = "skills_list"
#: Hermes indents its lines, and a project's notes may merely mention the tag.
LIST = re.compile(
    r"(?<=<available_skills>\n)  (?:(?!<available_skills>).)*?(?=\n</available_skills>)", re.DOTALL
)

#: What this process has sent, by the block's path. It sends the same for the rest of the chat.
_sent: Recent[str] = Recent()


def swapped(request: Json, profile: Profile, session: str) -> Json | None:
    """A copy of the request with the chat's block, or None if it has none."""

    def swap(text: str) -> str:
        return LIST.sub(lambda found: _block(profile, session, found[0]), text)

    # Anthropic and Bedrock, the Responses API, and chat completions.
    changed: Json = {
        key: _map(request[key], swap) for key in ("system", "instructions") if key in request
    }
    match request.get("messages"):
        case [{"role": "system" | "developer", "content": content} as first, *rest]:
            changed["messages"] = [{**first, "content": _map(content, swap)}, *rest]
    return {**request, **changed} if any(changed[k] != request[k] for k in changed) else None


def _map(content: Any, change: Callable[[str], str]) -> Any:
    """Parts keep their other keys, such as cache markers."""
    if isinstance(content, list):
        return [_map(part, change) for part in content]
    if isinstance(content, dict) and "text" in content:
        return {**content, "text": _map(content["text"], change)}
    return change(content) if isinstance(content, str) else content


def _block(profile: Profile, session: str, original: str) -> str:
    digest = hashlib.sha256(original.encode(errors="replace")).hexdigest()[:16]
    chat = session.encode(errors="replace").hex()
    path = profile.home / "plugin-data/clew/skill-blocks" / chat / digest
    block = _sent.get(str(path))
    if block is None:
        block = _kept(path) or _asked(profile, session, original, path)
    _sent.put(str(path), block)
    if block and profile.engine.is_running:
        with contextlib.suppress(EngineDown, EngineError):
            profile.engine.notify("skills/sent", {"original": original, "block": block})
    return block or original


def _kept(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except (OSError, ValueError):
        return ""


def _asked(profile: Profile, session: str, original: str, path: Path) -> str:
    def discard(_: object) -> None:
        with contextlib.suppress(OSError):
            path.unlink()

    if profile.tools[SEARCH]["offered"]:
        with contextlib.suppress(EngineDown, EngineError):
            params = {"caller": profile.chats.caller(session), "original": original}
            answer = profile.engine.ask_briefly("skills/block", params)
            if answer.done():
                return str(answer.result() or "")
            # The chat begins with Hermes' list, so a later process must find no block.
            answer.add_done_callback(discard)
    return ""
