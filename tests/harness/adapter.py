"""A stand-in for Hermes and the plugin, for tests that start the real engine hundreds of times."""

import contextlib
import json
import sqlite3
import subprocess
import threading
import time

from .hermes import CLEW
from .waiting import TIMEOUT


class Gone(Exception):
    """The engine, or the Hermes that this stands for, has died."""


class Refused(Exception):
    """The engine answered with an error."""


class Adapter:
    """Speaks docs/protocol.md to one `clew serve`. `model` turns a request's text into a reply."""

    def __init__(self, hermes, model=None, *, env=None, wrapper=(), long_lived=False):
        self.home = hermes.home
        self.model = model
        self.long_lived = long_lived
        with (hermes.scratch / "engine.log").open("a") as log:
            self.process = subprocess.Popen(
                [*wrapper, CLEW, "serve"],
                env=hermes.env | (env or {}),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        self._is_greeted = False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        """Leave as a killed Hermes does, and return the status with which the engine follows."""
        for pipe in (self.process.stdin, self.process.stdout):
            with contextlib.suppress(BrokenPipeError):
                pipe.close()
        return self.process.wait(TIMEOUT)

    def command(self, *words):
        return self.request("command/query", words=words)

    def event(self, session, kind, **fields):
        self.request("event", caller=caller(session), event={"kind": kind, **fields})

    def request(self, method, **params):
        if not self._is_greeted:
            self._is_greeted = True
            self.request("hello", protocol=1, long_lived=self.long_lived)
        return self.exchange(json.dumps({"id": 0, "method": method, "params": params}))

    def exchange(self, line):
        """Send a line, and serve the engine's own requests until it answers."""
        hung = threading.Timer(TIMEOUT, self.process.kill)
        hung.start()
        try:
            self._send(line)
            while "method" in (frame := self._receive()):
                self._send(json.dumps({"id": frame["id"], **self.serve(frame)}))
        finally:
            hung.cancel()
        if "error" in frame:
            raise Refused(frame["error"]["message"])
        return frame["result"]

    def serve(self, frame):
        params = frame["params"]
        match frame["method"]:
            case "model/complete":
                text = "\n".join(message["content"] for message in params["messages"])
                return {"result": {"text": self.model(text)}}
            case "title/swap":
                return {"result": swap_title(self.home, params)}
            case "chat/inject" | "chat/notify":
                return {"result": False}
        return {"error": {"code": -32000, "message": "the stand-in cannot do that"}}

    def _send(self, line):
        try:
            self.process.stdin.write(f"{line}\n".encode())
            self.process.stdin.flush()
        except BrokenPipeError:
            raise Gone from None

    def _receive(self):
        line = self.process.stdout.readline()
        if not line.endswith(b"\n"):
            raise Gone
        return json.loads(line)


def caller(session):
    return {"session": session, "platform": "cli"}


def store_turn(home, session, request, reply, minutes_ago=0):
    """Add a turn to state.db, as Hermes does."""
    start = "INSERT OR IGNORE INTO sessions (id, source, started_at) VALUES (?, 'cli', ?)"
    add = "INSERT INTO messages (session_id, role, content, timestamp) VALUES (?, ?, ?, ?)"
    at = time.time() - 60 * minutes_ago
    write(home, start, (session, at))
    for role, text in (("user", request), ("assistant", reply)):
        write(home, add, (session, role, text, at))


def swap_title(home, swap):
    update = "UPDATE sessions SET title = :title WHERE id = :session AND title IS :expected"
    try:
        return "written" if write(home, update, swap) else "stale"
    except sqlite3.IntegrityError:
        return "taken"


def write(home, sql, parameters=()):
    database = sqlite3.connect(home / "state.db", isolation_level=None, timeout=TIMEOUT)
    with contextlib.closing(database):
        database.execute("PRAGMA synchronous = OFF")
        return database.execute(sql, parameters).rowcount
