"""What kind of Hermes this process is."""

import os
import sys


def has_flag(*flags: str) -> bool:
    return any(word.partition("=")[0] in flags for word in sys.argv[1:])


def is_headless() -> bool:
    """Whether Hermes runs an agent and exits, with nobody to type a command."""
    return sys.argv[1:2] == ["cron"] or has_flag("-z", "--oneshot")


def is_isolated() -> bool:
    """Whether plugins run in a process of their own, which live objects cannot reach."""
    return os.environ.get("HERMES_PLUGIN_HOST_PROCESS") == "1"


def hermes_version() -> str | None:
    return getattr(sys.modules.get("hermes_cli"), "__version__", None)
