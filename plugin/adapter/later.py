"""Public calls that Hermes gained after 0.22.2. Each is looked for, and preferred if it is there.

They follow Hermes' documentation, and have been tried only against a stand-in.
"""

from typing import Any

from .private.fallback import or_lose

#: Not in plugin.yaml: an earlier Hermes takes a hook that it does not know for an error.
HOOKS = ("on_session_delete", "post_compaction")
#: The platform of a terminal or desktop chat that the gateway holds.
ATTACHED = "local"


def known_hooks() -> list[str]:
    with or_lose("Deleted chats leave Clew only at its next catch-up"):
        from hermes_cli.plugins import VALID_HOOKS

        return [name for name in HOOKS if name in VALID_HOOKS]
    return []


def surface(ctx: Any, platform: str | None) -> str | None:
    """The client behind an attached chat. Any other platform already is its own name."""
    if platform == ATTACHED and hasattr(ctx, "session_surface"):
        with or_lose("Chats that attach to the gateway are not known to be the owner's"):
            return str(ctx.session_surface() or platform)
    return platform


def post_message(ctx: Any, text: str) -> bool:
    """Shows a line in the chat whose context this runs in."""
    if hasattr(ctx, "post_message"):
        with or_lose("Notices take a private way, or wait for the next reply"):
            return ctx.post_message(text) is not None
    return False
