"""Translates between Hermes and the engine. Every decision is the engine's."""

from typing import Any

from . import commands, hooks, later, private, profiles, tools
from .commands import run_as_owner
from .declared import DECLARED
from .rpc import EngineDown, EngineError, UsageError

__all__ = ["EngineDown", "EngineError", "UsageError", "register", "run_as_owner"]


def register(ctx: Any) -> None:
    """Starts nothing: Hermes also calls this for commands that never hold a chat."""
    profiles.plugin_context = ctx
    for name in [*DECLARED["hooks"], *later.known_hooks()]:
        ctx.register_hook(name, getattr(hooks, name))
    tools.register(ctx)
    commands.register(ctx)
    if private.may_list_auxiliary_tasks():
        for route in DECLARED["routes"]:
            ctx.register_auxiliary_task(**route)
