"""One run of `clew serve`."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import IO, Any, cast

from .declared import Json
from .report import Fault
from .rpc import Connection, EngineDown, log, start_thread

RESTARTS = "It restarts by itself. If this repeats, run `clew doctor`."

# In a group of its own the engine is spared Ctrl-C, and even a stopped one ends with Hermes.
if sys.platform == "win32":
    DETACHED: Json = {
        "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    }
else:
    DETACHED: Json = {"process_group": 0}


class Child:
    """The engine exits when its stdin closes, so it cannot outlive this process."""

    def __init__(
        self,
        executable: str,
        home: Path,
        env: dict[str, str],
        serve: Callable[[str, Json], Any],
        on_end: Callable[["Child", Fault], None],
    ) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            [executable, "--home", str(home), "serve"],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=env,
            **DETACHED,
        )
        self.born = time.monotonic()
        self.is_warm = False
        self.connection = Connection(cast(IO[bytes], self._process.stdin), serve)
        self._executable = executable
        self._on_end = on_end
        self._ending = threading.Lock()
        self._probing = threading.Lock()
        self._last_words = ""
        self._drain = start_thread("clew-stderr", self._drain_stderr, self._process.stderr)
        start_thread("clew-read", self._read, self._process.stdout)

    def probe(self, timeout: float) -> None:
        """Ends the engine unless it works through what it has been sent within `timeout`."""
        if self._probing.acquire(blocking=False):
            start_thread("clew-probe", self._await_pong, timeout)

    def end(self, fault: Fault) -> None:
        if self._ending.acquire(blocking=False):
            self._process.kill()
            self._on_end(self, fault)
            self.connection.close(str(fault))

    def _await_pong(self, timeout: float) -> None:
        try:
            pong: Future[Any] = self.connection.request("ping", {})
            answered = bool(wait([pong], timeout).done)
        except EngineDown:
            answered = False
        if not answered:
            self.end(Fault(f"Clew's engine hung for {timeout:.0f} s and was stopped", RESTARTS))
        self._probing.release()

    def _read(self, output: IO[bytes]) -> None:
        try:
            with output:
                self.connection.listen(output)
        except (ValueError, LookupError, TypeError):
            problem = f"{self._executable} does not speak Clew's protocol"
            self.end(Fault(problem, "Run `clew setup` to install the right engine."))
        try:
            status = self._process.wait(1)
        except subprocess.TimeoutExpired:
            self._process.kill()
            status = self._process.wait()
        self._drain.join(1)
        if status < 0:
            self.end(Fault(f"Clew's engine was killed by signal {-status}", RESTARTS))
        else:
            words = f": {self._last_words}" if self._last_words else ""
            self.end(Fault(f"Clew's engine ended with status {status}{words}", RESTARTS))

    def _drain_stderr(self, errors: IO[bytes]) -> None:
        with errors:
            while line := errors.readline(500):
                if text := line.decode(errors="replace").strip():
                    self._last_words = text
                    log.info("engine: %s", text)
