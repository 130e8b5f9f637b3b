"""The adapter's state for each Hermes profile that this process serves."""

import threading
from pathlib import Path
from typing import Any

from hermes_constants import get_hermes_home

from .chats import Chats
from .declared import DECLARED, Json
from .engine import Engine
from .host import Host
from .report import Report

#: What Hermes passed to `register`. None while only the memory provider or dashboard is loaded.
plugin_context: Any = None

_loaded_in: Path = get_hermes_home()
_lock = threading.Lock()
_profiles: dict[Path, "Profile"] = {}
#: The homes in which the plugin's folder was seen.
_installed_in: set[Path] = {_loaded_in} if (_loaded_in / "plugins" / "clew").is_dir() else set()


class Profile:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.report = Report(home)
        self.chats = Chats()
        self.host = Host(home, self.chats, self.report, lambda: plugin_context)
        self.engine = Engine(home, self.report, self.host.serve)
        #: The tools as the engine last described them, by name.
        self.tools: dict[str, Json] = {tool["name"]: tool for tool in DECLARED["tools"]}

    def remember_owner(self, caller: Json, is_owner: bool) -> None:
        if account := _account_of(caller):
            self.report.remember_owner(account, is_owner)

    def is_owner(self, caller: Json) -> bool:
        """Only for when the engine is down: local use, or an account it last called the owner."""
        caller = self.chats.root_of(caller)
        account = _account_of(caller)
        is_local = caller.get("platform") in DECLARED["local_platforms"]
        return is_local or bool(account and self.report.was_owner(account))


def _account_of(caller: Json) -> str | None:
    origin = caller.get("delivery") or caller
    if origin.get("platform") in DECLARED["anonymous_platforms"] and not origin.get("user_id"):
        return str(origin["platform"])
    parts = [origin.get(key) or "" for key in ("platform", "user_id", "chat_id")]
    return ":".join(parts) if any(parts[1:]) else None


def at(home: Path) -> Profile:
    with _lock:
        if home not in _profiles:
            same = (known for known in _profiles.values() if known.home.resolve() == home.resolve())
            _profiles[home] = next(same, None) or Profile(home)
        return _profiles[home]


def current(home: Path | None = None) -> Profile | None:
    """The profile at work in this context, if it has Clew.

    Hermes 0.19 calls one profile's plugins for every profile in the process.
    """
    home = home or get_hermes_home()
    return at(home) if _has_clew(home) else None


def holding(session: str) -> Profile | None:
    """Hermes closes a chat from outside its profile's context."""
    with _lock:
        holders = (profile for profile in _profiles.values() if profile.chats.get(session))
        return next((profile for profile in holders if _has_clew(profile.home)), None)


def running() -> list[Profile]:
    with _lock:
        return [profile for profile in _profiles.values() if profile.engine.is_running]


def _has_clew(home: Path) -> bool:
    """False once the profile is renamed or deleted, so that nothing brings its folder back."""
    if (home / "plugins" / "clew").is_dir():
        _installed_in.add(home)
        return True
    return home not in _installed_in and (home in _profiles or home == _loaded_in)
