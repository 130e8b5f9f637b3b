"""Keeps one profile's engine running: lazy start, handshake, deadlines and back-off."""

import contextlib
import os
import platform
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

from . import private, process
from .child import Child
from .declared import DECLARED, Json
from .locate import find_engine
from .report import Fault, Report
from .rpc import EngineDown, EngineError

TURN_DEADLINE = 0.15
STARTING_DEADLINE = 1.0
HUNG_AFTER = 10.0
PROBE_EVERY = 1.0
#: Seconds before a restart, by the number of faults in a row.
BACK_OFF = (0, 1, 4, 15, 60)
#: An engine that has lived this long starts a new count.
STEADY_AFTER = 60


class Engine:
    def __init__(self, home: Path, report: Report, serve: Callable[[str, Json], Any]) -> None:
        self._home = home
        self._report = report
        self._serve = serve
        self._lock = threading.RLock()
        self._child: Child | None = None
        self._fault: Fault | None = None
        self._faults_in_a_row = 0
        self._restart_at = 0.0

    @property
    def is_running(self) -> bool:
        return self._child is not None

    def start(self, *, insist: bool = False) -> Child:
        """The running engine. `insist` skips the back-off, for a user who is asking."""
        with self._lock:
            if self._child is None and (insist or time.monotonic() >= self._restart_at):
                self._spawn()
            if self._child is None:
                raise EngineDown(str(self._fault))
            return self._child

    def notify(self, method: str, params: Json) -> None:
        self.start().connection.notify(method, params)

    def ask_during_turn(self, requests: dict[str, Json]) -> dict[str, Future[Any]]:
        """The answers that come in time, by method."""
        child = self.start()
        deadline = max(_turn_deadline(), 0 if child.is_warm else STARTING_DEADLINE)
        try:
            answers = {m: child.connection.request(m, params) for m, params in requests.items()}
        except EngineDown:
            child.probe(HUNG_AFTER)
            raise
        late = wait(answers.values(), deadline).not_done
        child.is_warm = True
        if late:
            self._report.late_turn(deadline)
            child.probe(HUNG_AFTER)
        return {method: answer for method, answer in answers.items() if answer not in late}

    def ask_briefly(self, method: str, params: Json) -> Future[Any]:
        """For what a chat needs once. Waits as for a starting engine; the answer may come later."""
        answer = self.start().connection.request(method, params)
        wait([answer], max(STARTING_DEADLINE, _turn_deadline()))
        return answer

    def await_events(self, timeout: float) -> None:
        """Returns once the engine has handled what was sent before, or `timeout` is over."""
        with contextlib.suppress(EngineDown):
            wait([self.start().connection.request("ping", {})], max(timeout, _turn_deadline()))

    def call(self, method: str, params: Json, timeout: float, *, insist: bool = False) -> Any:
        """Waits for slow work as long as the engine shows signs of life."""
        child = self.start(insist=insist)
        answer = child.connection.request(method, params)
        give_up = time.monotonic() + timeout
        while not wait([answer], PROBE_EVERY).done:
            if time.monotonic() > give_up:
                raise EngineError(f"Clew did not finish within {timeout:.0f} s")
            child.probe(HUNG_AFTER)
        return answer.result()

    def _spawn(self) -> None:
        executable = find_engine(self._home)
        if isinstance(executable, Fault):
            self._failed(executable)
            return
        try:
            env = private.environment_for(self._home)
            child = self._child = Child(executable, self._home, env, self._serve, self._ended)
        except OSError as error:
            problem = f"Clew's engine {executable} cannot start: {error.strerror}"
            self._failed(Fault(problem, "Run `clew setup` to reinstall it."))
            return
        hello = {"protocol": DECLARED["protocol"], "long_lived": not private.is_one_shot()}
        greeting = child.connection.request("hello", hello)
        greeting.add_done_callback(lambda answer: self._greeted(child, answer))

    def _greeted(self, child: Child, answer: Future[Any]) -> None:
        refusal = answer.exception()
        if refusal is None:
            versions = {
                "plugin": DECLARED["version"],
                "engine": answer.result()["version"],
                "hermes": process.hermes_version(),
                "python": platform.python_version(),
            }
            self._report.started(versions)
        elif not isinstance(refusal, EngineDown):
            child.end(Fault(str(refusal), "Run `clew setup`, then restart Hermes."))

    def _ended(self, child: Child, fault: Fault) -> None:
        with self._lock:
            self._child = None
            if time.monotonic() - child.born > STEADY_AFTER:
                self._faults_in_a_row = 0
            self._failed(fault)

    def _failed(self, fault: Fault) -> None:
        pause = BACK_OFF[min(self._faults_in_a_row, len(BACK_OFF) - 1)]
        self._restart_at = time.monotonic() + pause
        self._faults_in_a_row += 1
        self._fault = fault
        self._report.fault(fault)


def _turn_deadline() -> float:
    chosen = os.environ.get("CLEW_TURN_DEADLINE_MS", "")
    return min(int(chosen) / 1000, HUNG_AFTER) if chosen.isdecimal() else TURN_DEADLINE
