"""Who is behind a turn, tool call or command. The engine calls this a `Caller`."""

import contextvars
from pathlib import Path
from typing import Any, NamedTuple

from . import later, private
from .declared import Json
from .recent import Recent


class Chat(NamedTuple):
    caller: Json
    #: Holds the chat's profile, credentials and live model.
    context: contextvars.Context
    inbound: private.Inbound | None


class Chats:
    """Only a turn's start says who is speaking, so it is remembered for the rest of the turn."""

    def __init__(self) -> None:
        self._chats: Recent[Chat] = Recent()
        self._parents: Recent[str] = Recent()

    def get(self, session: str | None) -> Chat | None:
        return self._chats.get(session)

    def adopt(self, child: str, parent: str) -> None:
        self._parents.put(child, parent)

    def follow(self, session: str, successor: str) -> None:
        """Compaction has moved a chat to a new session."""
        if chat := self.get(session):
            self._chats.put(successor, chat._replace(caller=chat.caller | {"session": successor}))

    def meet(self, session: str, platform: str | None, sender: Any = None) -> Json:
        """The caller of a turn that is starting."""
        caller = self._identify(session, platform, sender)
        if not caller["background_review"]:
            inbound = private.inbound_from(caller)
            self._chats.put(session, Chat(caller, contextvars.copy_context(), inbound))
        return caller

    def caller(self, session: str | None, platform: str | None = None) -> Json:
        if chat := self.get(session):
            return {**chat.caller, "background_review": private.is_background_review()}
        return self._identify(session, platform, None)

    def root_of(self, caller: Json) -> Json:
        """A subagent acts for the chat that started it."""
        seen = set()
        while (parent := self.get(caller.get("parent_session"))) and id(parent) not in seen:
            seen.add(id(parent))
            caller = parent.caller
        return caller

    def _identify(self, session: str | None, platform: str | None, sender: Any) -> Json:
        caller: Json = {
            "session": session or None,
            "platform": platform or private.session_variable("HERMES_SESSION_PLATFORM"),
            "parent_session": self._parents.get(session),
            "background_review": private.is_background_review(),
        }
        # The variables can be left over from the chat that started this process or agent.
        if caller["platform"] == private.session_variable("HERMES_SESSION_PLATFORM"):
            caller |= _bound_origin()
        if sender:
            caller["user_id"] = str(sender)
        if inbound := private.inbound_from(caller):
            caller |= {key: inbound.origin.get(key) for key in ("chat_type", "thread")}
        if target := private.session_variable("HERMES_CRON_AUTO_DELIVER_PLATFORM"):
            chat_id = private.session_variable("HERMES_CRON_AUTO_DELIVER_CHAT_ID")
            caller["delivery"] = {"platform": target, "chat_id": chat_id}
        return caller


def command_caller(plugin_context: Any, told: Json) -> tuple[Json, Path | None]:
    """Who typed the slash command being handled, and their profile if it is not the current one.

    Up to 0.22.2 Hermes has `told` a handler nothing. A caller that cannot be placed has no
    platform, and no rights.
    """
    if platform := later.surface(plugin_context, told["platform"]):
        caller = {"platform": platform} | {k: told[k] or None for k in ("session", "session_key")}
        for key in ("user_id", "chat_id", "chat_type"):
            caller[key] = str(getattr(told["source"], key, None) or "") or None
        if inbound := private.inbound_from(caller):
            return inbound.origin | caller, private.gateway_home(inbound)
        return caller, None
    if inbound := private.inbound.get():
        return inbound.origin | private.gateway_session(inbound), private.gateway_home(inbound)
    if session := private.cli_session(plugin_context):
        return {"platform": "cli", "session": session}, None
    if platform := private.session_variable("HERMES_SESSION_PLATFORM"):
        return {"platform": platform, **_bound_origin()}, None
    return private.tui_caller()


def _bound_origin() -> Json:
    return {
        "user_id": private.session_variable("HERMES_SESSION_USER_ID"),
        "chat_id": private.session_variable("HERMES_SESSION_CHAT_ID"),
        "chat_type": private.session_variable("HERMES_SESSION_CHAT_TYPE"),
        "session_key": private.session_variable("HERMES_SESSION_KEY"),
    }
