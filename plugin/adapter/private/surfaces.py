"""The CLI, the TUI backend and the gateway."""

import asyncio
import contextvars
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

from .. import process
from ..declared import Json
from .agent import session_variable
from .fallback import callers_locals, or_lose

SEND_TIMEOUT = 10
NO_CLI = "/relay cannot open a new chat in the CLI"


class Inbound(NamedTuple):
    """A message that the gateway is handling."""

    origin: Json
    source: Any
    gateway: Any
    loop: asyncio.AbstractEventLoop


inbound: contextvars.ContextVar[Inbound | None] = contextvars.ContextVar("inbound", default=None)


def note_inbound(event: Any, gateway: Any) -> None:
    inbound.set(None)
    with or_lose("Commands in messengers do not know their chat, and are refused"):
        source = event.source
        origin = {"platform": source.platform.value, "chat_type": source.chat_type}
        for key in ("user_id", "chat_id"):
            origin[key] = str(getattr(source, key) or "") or None
        if source.chat_type == "thread":
            origin["thread"] = _thread_of(event)
        inbound.set(Inbound(origin, source, gateway, asyncio.get_running_loop()))


def _thread_of(event: Any) -> Json | None:
    """Hermes does not say whether a thread is private, but Discord's own message does."""
    with or_lose("Public threads do not share their channel's chats and guidelines"):
        source = event.source
        channel, is_private = source.parent_chat_id, None
        native: Any = getattr(event.raw_message, "channel", None)
        # The message that opens a thread was sent to the channel.
        if hasattr(native, "is_private") and str(native.id) == str(source.chat_id):
            channel, is_private = channel or native.parent_id, bool(native.is_private())
        return {
            "channel": str(channel or "") or None,
            "is_automatic": source.auto_thread_created is True,
            "is_private": is_private,
        }
    return None


def inbound_from(caller: Json) -> Inbound | None:
    """The message being handled, unless this context merely descends from another chat's."""
    message = inbound.get()
    same = message and all(message.origin[k] == caller.get(k) for k in ("platform", "chat_id"))
    return message if same else None


def gateway_session(message: Inbound) -> Json:
    with or_lose("Commands in messengers do not know their session"):
        key = message.gateway._session_key_for_source(message.source)
        return {"session_key": key, "session": message.gateway.session_store.peek_session_id(key)}
    return {}


def gateway_home(message: Inbound) -> Path | None:
    """The profile that the gateway routes this chat to, if it serves several."""
    with or_lose("Commands in messengers act on the gateway's own profile"):
        if message.gateway.config.multiplex_profiles:
            return Path(message.gateway._resolve_profile_home_for_source(message.source))
    return None


def gateway_send(message: Inbound, text: str) -> bool:
    with or_lose("Notices in messengers wait for the next reply"):
        gateway, source = message.gateway, message.source
        find = getattr(gateway, "_delivery_adapter_for", None) or gateway._adapter_for_source
        if adapter := find(source):
            thread = gateway._thread_metadata_for_source(source)
            sending = adapter.send(source.chat_id, text, metadata=thread)
            sent = asyncio.run_coroutine_threadsafe(sending, message.loop).result(SEND_TIMEOUT)
            return bool(sent.success)
    return False


def is_one_shot() -> bool:
    """Whether this process may exit at any moment, which would abandon background work."""
    # The gateway's -q means quiet.
    has_query = sys.argv[1:2] != ["gateway"] and process.has_flag("-q", "--query", "--query-file")
    if has_query and hasattr(sys.modules.get("cli"), "_should_seed_interactive"):
        # On a terminal, newer Hermes takes the query as the start of a chat.
        has_query = process.has_flag("-Q", "--quiet") or not (os.isatty(0) and os.isatty(1))
    return has_query or process.is_headless() or _is_slash_worker()


def _is_slash_worker() -> bool:
    """The TUI's helper for one chat, which gets Clew's commands while plugins are still loading."""
    main = getattr(sys.modules.get("__main__"), "__spec__", None)
    return main is not None and main.name == "tui_gateway.slash_worker"


def cli_session(ctx: Any) -> str | None:
    """The chat that the CLI shows, if this process is one."""
    if ctx is not None and not process.is_isolated():
        with or_lose(NO_CLI):
            cli = ctx._manager._cli_ref
            return str(cli.session_id) if cli else None
    return None


def cli_is_busy(ctx: Any) -> bool:
    with or_lose(NO_CLI):
        return bool(ctx._manager._cli_ref._agent_running)
    return True


def cli_print(text: str) -> bool:
    with or_lose("Notices in the CLI wait for the next reply"):
        from cli import _cprint

        _cprint(text)
        return True
    return False


def tui_caller() -> tuple[Json, Path | None]:
    """The chat of the TUI or desktop request being handled on this thread, and its profile."""
    caller: Json = {"platform": session_variable("HERMES_SESSION_SOURCE") or "tui"}
    if _is_slash_worker():
        return caller | {"session": os.environ.get("HERMES_SESSION_KEY")}, None
    server = sys.modules.get("tui_gateway.server")
    request = next((each for each in callers_locals("params") if isinstance(each, dict)), None)
    if server is None or request is None:
        return {}, None
    with or_lose("Commands in the TUI do not know their chat"):
        if session := server._sessions.get(request.get("session_id")):
            stored = getattr(session.get("agent"), "session_id", None) or session["session_key"]
            home = session.get("profile_home")
            return caller | {"session": stored}, Path(home) if home else None
    return caller, None


def tui_show_title(session_id: str, title: str) -> None:
    if server := sys.modules.get("tui_gateway.server"):
        with or_lose("The TUI shows a new title only at its next refresh"):
            for handle, session in list(server._sessions.items()):
                if session.get("session_key") == session_id:
                    server._emit(
                        "session.title", handle, {"session_id": session_id, "title": title}
                    )
