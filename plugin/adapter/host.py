"""Answers the engine's requests: the things that only Hermes can do."""

import contextvars
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import later, private
from .chats import Chats
from .declared import DECLARED, Json
from .report import Report
from .rpc import HostError

IDLE_TIMEOUT = 10.0


class Host:
    def __init__(
        self, home: Path, chats: Chats, report: Report, plugin_context: Callable[[], Any]
    ) -> None:
        self._home = home
        self._chats = chats
        self._report = report
        self._plugin_context = plugin_context
        #: The tools that each platform's agent was last seen with.
        self.agent_tools: dict[str, list[str]] = {}

    def serve(self, method: str, params: Json) -> Any:
        handlers: dict[str, Callable[[Json], Any]] = {
            "hello": _greet,
            "model/complete": self._complete,
            "title/swap": self._swap_title,
            "skills/list": self._list_skills,
            "chat/inject": self._inject,
            "chat/notify": self._notify,
        }
        if method not in handlers:
            raise HostError(f"this plugin has no {method}; `clew setup` updates it")

        if chat := self._chats.get(params.get("session")):
            context = chat.context.copy()
        else:
            context = contextvars.Context()
            context.run(private.enter_profile, self._home)
        return context.run(handlers[method], params)

    def _complete(self, request: Json) -> Json:
        try:
            return private.complete(self._plugin_context(), self._home, request)
        except HostError:
            raise
        except Exception as error:
            status = getattr(error, "status_code", None)
            timed_out = "Timeout" in type(error).__name__
            raise HostError(
                str(error), status if isinstance(status, int) else None, timed_out
            ) from error

    def _swap_title(self, swap: Json) -> str:
        outcome = private.swap_title(self._home, swap)
        if outcome == "written" and swap["title"]:
            private.tui_show_title(swap["session"], swap["title"])
        return outcome

    def _list_skills(self, params: Json) -> Json:
        tools = self.agent_tools.get(params["platform"])
        toolsets = None if tools is None else private.toolsets_of(tools)
        skills = private.list_skills(self._plugin_context(), params["platform"])
        return {**skills, "tools": tools, "toolsets": toolsets}

    def _inject(self, params: Json) -> bool:
        ctx = self._plugin_context()
        give_up = time.monotonic() + IDLE_TIMEOUT
        while not private.is_one_shot() and private.cli_session(ctx) == params["session"]:
            # While the agent runs, an injected message would interrupt it.
            if not private.cli_is_busy(ctx):
                return all(ctx.inject_message(message) for message in params["messages"])
            if time.monotonic() > give_up:
                break
            time.sleep(0.05)
        return False

    def _notify(self, params: Json) -> bool:
        chat = self._chats.get(params["session"])
        if chat and later.post_message(self._plugin_context(), params["text"]):
            return True
        if chat and chat.inbound:
            return private.gateway_send(chat.inbound, params["text"])
        is_shown = private.cli_session(self._plugin_context()) == params["session"]
        return is_shown and not private.is_one_shot() and private.cli_print(params["text"])


def _greet(hello: Json) -> Json:
    if hello["protocol"] != DECLARED["protocol"]:
        raise HostError(f"plugin {DECLARED['version']} speaks another protocol than this engine")
    return {"protocol": DECLARED["protocol"], "version": DECLARED["version"]}
