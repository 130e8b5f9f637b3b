"""Slash commands and `hermes clew`. The engine parses them all."""

import argparse
import asyncio
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, NoReturn

from hermes_constants import get_hermes_home

from . import chats, process, profiles
from .declared import DECLARED, Json
from .locate import find_engine
from .report import Fault
from .rpc import Connection, EngineDown, EngineError
from .tools import UNAVAILABLE

TIMEOUT = 60 * 60
ISOLATED = (
    "With `plugins.isolation: host`, Hermes does not tell Clew who typed a command. "
    "Use `clew` in a terminal, or set `plugins.isolation: in_process`."
)


def register(ctx: Any) -> None:
    # The first one makes Hermes import its terminal library, which takes 0.1 s.
    for command in [] if process.is_headless() else DECLARED["commands"]:
        handler = _slash_handler(command["name"])
        ctx.register_command(command["name"], handler, command["description"], command["hint"])
    ctx.register_cli_command("clew", DECLARED["description"], _take_any_words, _run_in_terminal)


def run_as_owner(words: list[str], home: Path | None = None) -> Any:
    """The JSON of `clew WORDS…`, from the shared engine. Blocks; raises `EngineError`."""
    engine = profiles.at(home or get_hermes_home()).engine
    return engine.call("command/query", {"words": words}, TIMEOUT, insist=True)


def _slash_handler(name: str) -> Callable[[str], Awaitable[str] | str]:
    # Later Hermes passes those of the keywords that a handler declares.
    def handle(
        arguments: str,
        *,
        session_id: str = "",
        session_key: str = "",
        platform: str = "",
        source: Any = None,
    ) -> Awaitable[str] | str:
        if process.is_isolated() and not platform:
            return ISOLATED
        told = {"session": session_id, "session_key": session_key, "platform": platform}
        caller, home = chats.command_caller(profiles.plugin_context, told | {"source": source})
        # The gateway awaits this on its event loop, which the engine may need for its answer.
        return asyncio.to_thread(_run_in_chat, name, arguments, caller, home)

    return handle


def _run_in_chat(name: str, arguments: str, caller: Json, home: Path | None) -> str:
    profile = profiles.current(home)
    if profile is None:
        return "Clew is not set up in this profile. Run `clew setup` for it."
    params = {"caller": caller, "name": name, "arguments": arguments}
    try:
        return str(profile.engine.call("command/run", params, TIMEOUT, insist=True))
    except EngineDown as error:
        return f"{error}\nChats go on without Clew." if profile.is_owner(caller) else UNAVAILABLE
    except EngineError as error:
        return str(error)


def _take_any_words(parser: argparse.ArgumentParser) -> None:
    # No word can start with NUL, so flags reach the engine like any other, --help included.
    parser.prefix_chars = "\0"
    parser.add_argument("clew_words", nargs=argparse.REMAINDER)


def _run_in_terminal(arguments: argparse.Namespace) -> NoReturn:
    """Hermes ignores what a handler returns, so this ends the process itself."""
    home = get_hermes_home()
    if arguments.clew_words == ["--serve-host"]:
        _serve_host(home)
    engine = find_engine(home)
    if isinstance(engine, Fault):
        sys.exit(str(engine))
    command = [engine, "--home", str(home), *arguments.clew_words]
    if hermes := shutil.which(sys.argv[0]):
        os.environ.setdefault("CLEW_HERMES", os.path.abspath(hermes))
    try:
        if sys.platform == "win32":
            # Windows cannot replace a process. Ctrl-C reaches both, and is the engine's to handle.
            signal.signal(signal.SIGINT, lambda *_: None)
            sys.exit(subprocess.call(command))
        os.execv(engine, command)
    except OSError as error:
        sys.exit(f"{engine} cannot start: {error.strerror}. Run `clew setup` to reinstall it.")


def _serve_host(home: Path) -> NoReturn:
    """Serves a `clew` command that was started without Hermes, until it closes the pipe."""
    frames = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever Hermes prints from now on stays out of the protocol.
    Connection(frames, profiles.at(home).host.serve).listen(sys.stdin.buffer)
    sys.exit(0)
