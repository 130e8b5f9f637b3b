"""Hermes' values, cut down to what the engine needs."""

import contextlib
import json
import re
from typing import Any

from .declared import Json

MAX_MESSAGE_CHARS = 100_000
MAX_TOOL_CHARS = 4_000
MAX_ITEMS = 50
MAX_DEPTH = 6
STORED_IMAGE = "[screenshot]\n"
#: How Hermes stores the result of a call that Clew held.
HELD = '{"error": "<clew-'
FRAME = re.compile(r"<(clew-[a-z]+)>.*?</\1>", re.DOTALL)


def clipped(text: str, limit: int) -> str:
    """Keeps both ends, and drops the words it cuts: half a secret would not be recognised."""
    if len(text) <= limit:
        return text
    head, tail = text[: limit // 2], text[-limit // 2 :]
    head = re.sub(r"^[!-~]{1,200}", "", head[::-1])[::-1]
    tail = re.sub(r"^[!-~]{1,200}", "", tail)
    return f"{head}\n…\n{tail}"


def text_of(content: Any, limit: int = MAX_MESSAGE_CHARS) -> str:
    """A message's words, without its images."""
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        content = "\n".join(part for part in parts if isinstance(part, str))
    return clipped(content, limit) if isinstance(content, str) else ""


def abridged(value: Any, depth: int = MAX_DEPTH, chars: int = MAX_TOOL_CHARS) -> Any:
    """A tool's arguments, which can hold whole files."""
    if isinstance(value, str):
        return clipped(value, chars)
    if isinstance(value, dict):
        items = list(value.items())[: MAX_ITEMS if depth else 0]
        return {str(key): abridged(item, depth - 1, chars) for key, item in items}
    if isinstance(value, list):
        return [abridged(item, depth - 1, chars) for item in value[: MAX_ITEMS if depth else 0]]
    return value


def frames_in(history: list[Json]) -> list[str]:
    """Clew's earlier advice that Hermes still replays to the model."""
    frames: list[str] = []
    for message in history:
        sent, typed = message.get("api_content"), message.get("content")
        # The desktop app seeds a new chat with its hand-off note as a message of its own.
        if isinstance(typed, str) and typed.startswith("<clew-handoff>"):
            frames.append(typed)
        if isinstance(sent, str) and "<clew-" in sent:
            # What the user typed is not advice, whatever it looks like.
            added = (
                sent.replace(typed, "", 1) if isinstance(typed, str) and "<clew-" in typed else sent
            )
            frames.extend(match[0] for match in FRAME.finditer(added))
        if message.get("role") == "user":
            frames.extend(match[0] for match in FRAME.finditer(_after_attachments(typed)))
        if message.get("role") == "tool" and isinstance(typed, str) and typed.startswith(HELD):
            # Hermes may append a warning, and compaction may cut the result short.
            with contextlib.suppress(ValueError):
                frames.append(json.JSONDecoder().raw_decode(typed)[0]["error"])
    return frames


def _after_attachments(content: Any) -> str:
    """Beside an image, advice is the message's last part. Stored, the image is a placeholder."""
    if isinstance(content, list):
        return text_of(content[1:][-1:])
    _, image, after = content.rpartition(STORED_IMAGE) if isinstance(content, str) else ("", "", "")
    return after if image else ""
