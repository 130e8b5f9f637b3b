"""The running agent."""

import functools
import importlib.util
import itertools
import os
import sys
import threading
from pathlib import Path

from hermes_constants import get_default_hermes_root, set_hermes_home_override

from ..declared import Json
from .fallback import callers_locals, or_lose

#: What a process needs to run at all, and where the embedding model is kept.
NEUTRAL_VARIABLES = (
    *("PATH", "HOME", "TZ", "LANG", "TMP", "TEMP"),
    *("USERPROFILE", "APPDATA", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT"),
)
NEUTRAL_PREFIXES = ("CLEW_", "HF_", "LC_", "XDG_", "TMPDIR", "LOCALAPPDATA")


def session_variable(name: str) -> str | None:
    with or_lose("Messenger chats cannot be told apart, so none of them sees past chats"):
        from gateway.session_context import get_session_env

        return str(get_session_env(name) or "") or None
    return None


def is_background_review() -> bool:
    with or_lose("Hermes' background reviews are recognised only by their thread's name"):
        from tools.skill_provenance import get_current_write_origin

        if get_current_write_origin() == "background_review":
            return True
    return threading.current_thread().name == "bg-review"


def working_folder() -> str | None:
    with or_lose("A chat in the TUI has a project only if its folder was chosen there"):
        from agent.runtime_cwd import resolve_agent_cwd

        try:
            return str(resolve_agent_cwd())
        except OSError:
            return None
    return None


def context_limits() -> Json | None:
    """The window and compaction point of the agent that is making a request on this thread."""
    with or_lose("The point where Hermes compacts a chat is estimated from its settings"):
        agents = (agent for agent in callers_locals("agent") if agent is not None)
        compressor = next(agents, None).context_compressor  # type: ignore[union-attr]
        return {
            "window": int(compressor.context_length) or None,
            "compacts_at": int(compressor.threshold_tokens) or None,
        }
    return None


def running_history() -> list[Json]:
    """The messages of the turn that is starting on this thread. Only hooks are given them."""
    with or_lose("As the memory provider alone, Clew may repeat a guideline within a chat"):
        return [*next((each for each in callers_locals("messages") if each), None)]  # type: ignore[misc]
    return []


def runs_in_codex() -> bool:
    """Whether Codex's own program takes this turn. It gets the user's words and nothing else."""
    with or_lose("After a turn in Codex's runtime, background work waits for 15 minutes"):
        from agent.auxiliary_client import _runtime_main_value

        return bool(_runtime_main_value("api_mode") == "codex_app_server")
    return False


def adds_to_attachments() -> bool:
    """Hermes 0.19 drops what a plugin adds to a message with attachments."""
    return hasattr(sys.modules.get("agent.turn_context"), "compose_multimodal_context_part")


def host_titles_next(history: list[Json]) -> bool:
    """Hermes 0.19 titles a chat after its first two turns, and does not record that it did."""
    requests = (message for message in history if message.get("role") == "user")
    return not _titles_have_provenance() and len(list(itertools.islice(requests, 3))) <= 2


@functools.cache
def _titles_have_provenance() -> bool:
    return importlib.util.find_spec("hermes_state_titles") is not None


def may_list_auxiliary_tasks() -> bool:
    """Registering a task imports all of Hermes' command line, and only its model picker cares."""
    return "hermes_cli.main" in sys.modules


def enter_profile(home: Path) -> None:
    """Points the current context at a profile's settings and keys."""
    set_hermes_home_override(home)
    with or_lose("A gateway with several profiles makes model calls only for chats it has seen"):
        from agent import secret_scope

        if secret_scope.is_multiplex_active():
            secret_scope.set_secret_scope(secret_scope.build_profile_secret_scope(home))


def environment_for(home: Path) -> dict[str, str]:
    """This process's variables hold its own profile's allow-lists, which name no other's owner."""
    launched_for = Path(os.environ.get("HERMES_HOME") or get_default_hermes_root())
    if launched_for.resolve() == home.resolve():
        return dict(os.environ)
    return {
        name: value
        for name, value in os.environ.items()
        if name in NEUTRAL_VARIABLES or name.startswith(NEUTRAL_PREFIXES)
    }
