"""What kind of Hermes this process is."""

import os
import sys

ONE_SHOT_WORDS = {"-q", "--query", "--query-file", "-z", "--oneshot", "cron"}


def is_one_shot() -> bool:
    """Whether Hermes exits after its turn, which would abandon background work."""
    for word in sys.argv[1:]:
        if word == "gateway":  # Its -q means quiet.
            return False
        if word.partition("=")[0] in ONE_SHOT_WORDS:
            return True
    return False


def is_isolated() -> bool:
    """Whether plugins run in a process of their own, which live objects cannot reach."""
    return os.environ.get("HERMES_PLUGIN_HOST_PROCESS") == "1"


def hermes_version() -> str | None:
    return getattr(sys.modules.get("hermes_cli"), "__version__", None)
