"""JSON-RPC 2.0 in both directions, one frame a line."""

import contextlib
import itertools
import json
import logging
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import IO, Any

from .declared import DECLARED, Json

MAX_FRAME_BYTES: int = DECLARED["max_frame_bytes"]
MAX_QUEUED_FRAMES = 1024
FAILED = -32000
BAD_PARAMS = -32602

log = logging.getLogger("clew")


class EngineError(Exception):
    """A request got no result. The message is fit for the user."""


class EngineDown(EngineError):
    """The engine is missing, dead or hung."""


class UsageError(EngineError):
    """The request was wrong, not the engine."""


class HostError(Exception):
    """Hermes could not do what the engine asked. `status` is a model server's HTTP status."""

    def __init__(self, message: str, status: int | None = None, timed_out: bool = False) -> None:
        super().__init__(message)
        self.data = {"status": status, "timed_out": timed_out}


class Connection:
    """Sending never blocks: frames wait in a bounded queue for a thread that may."""

    def __init__(self, output: IO[bytes], serve: Callable[[str, Json], Any]) -> None:
        self._serve = serve
        self._ids = itertools.count(1)
        self._lock = threading.Lock()
        self._pending: dict[int, Future[Any]] = {}
        self._closed: str | None = None
        self._outbox: queue.SimpleQueue[bytes | threading.Event | None] = queue.SimpleQueue()
        start_thread("clew-write", self._write, output)

    def request(self, method: str, params: Json) -> Future[Any]:
        ticket = next(self._ids)
        frame = _encode({"id": ticket, "method": method, "params": params})
        answer: Future[Any] = Future()
        with self._lock:
            self._enqueue(frame)
            self._pending[ticket] = answer
        return answer

    def notify(self, method: str, params: Json) -> None:
        self._enqueue(_encode({"method": method, "params": params}))

    def flush(self, seconds: float) -> None:
        written = threading.Event()
        self._outbox.put(written)
        written.wait(seconds)

    def listen(self, source: IO[bytes]) -> None:
        """Dispatches frames until `source` ends. Raises `ValueError` for anything else on it."""
        while line := source.readline(MAX_FRAME_BYTES + 1):
            if len(line) > MAX_FRAME_BYTES:
                raise ValueError(f"a frame of more than {MAX_FRAME_BYTES} bytes")
            if not line.endswith(b"\n"):
                return
            frame = json.loads(line)
            if not isinstance(frame, dict):
                raise ValueError("a frame that is not an object")
            if "method" in frame:
                start_thread("clew-host", self._answer, frame)
            else:
                self._settle(frame)

    def close(self, reason: str) -> None:
        """Fails every open request, and all later ones, with `reason`."""
        with self._lock:
            self._closed = self._closed or reason
            abandoned, self._pending = self._pending, {}
        self._outbox.put(None)
        for answer in abandoned.values():
            answer.set_exception(EngineDown(reason))

    def _enqueue(self, frame: bytes) -> None:
        if self._closed:
            raise EngineDown(self._closed)
        if self._outbox.qsize() >= MAX_QUEUED_FRAMES:
            raise EngineDown("Clew's engine has stopped reading")
        self._outbox.put(frame)

    def _write(self, output: IO[bytes]) -> None:
        # A broken pipe means that the other side has ended, which the reader reports.
        with contextlib.suppress(OSError), output:
            while (item := self._outbox.get()) is not None:
                if isinstance(item, threading.Event):
                    item.set()
                else:
                    output.write(item)
                    output.flush()

    def _settle(self, frame: Json) -> None:
        with self._lock:
            answer = self._pending.pop(frame.get("id") or 0, None)
        if answer is None:
            log.warning("Clew's engine refused a frame: %s", frame.get("error"))
        elif "error" in frame:
            kind = UsageError if frame["error"]["code"] == BAD_PARAMS else EngineError
            answer.set_exception(kind(frame["error"]["message"]))
        else:
            answer.set_result(frame.get("result"))

    def _answer(self, frame: Json) -> None:
        try:
            result = self._serve(frame["method"], frame["params"])
            answer = _encode({"id": frame["id"], "result": result})
        except Exception as error:
            data = error.data if isinstance(error, HostError) else None
            failure = {"code": FAILED, "message": str(error)[:2000] or repr(error), "data": data}
            answer = _encode({"id": frame["id"], "error": failure})
        with contextlib.suppress(EngineDown):
            self._enqueue(answer)


def start_thread(name: str, target: Callable[..., None], *arguments: Any) -> threading.Thread:
    """A daemon, so that Clew never delays Hermes' exit."""
    thread = threading.Thread(name=name, target=target, args=arguments, daemon=True)
    thread.start()
    return thread


def _encode(message: Json) -> bytes:
    try:
        text = json.dumps(
            {"jsonrpc": "2.0", **message}, ensure_ascii=False, allow_nan=False, default=str
        )
    except (ValueError, RecursionError) as error:
        raise EngineError(f"the request is not valid JSON: {error}") from error
    # Python strings may hold lone surrogates, which UTF-8 cannot.
    frame = text.encode(errors="replace") + b"\n"
    if len(frame) > MAX_FRAME_BYTES:
        raise EngineError(f"the request is larger than {MAX_FRAME_BYTES >> 20} MB; send less")
    return frame
