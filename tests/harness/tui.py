"""The JSON-RPC backend behind the TUI and the desktop app."""

import itertools
import json
import subprocess
import threading

from .chat import Chat
from .process import Process


class Backend(Process):
    def __init__(self, hermes):
        command = [hermes.interpreter, "-m", "tui_gateway.entry"]
        super().__init__(hermes, command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.hermes = hermes
        self.events = []
        self._answers = {}
        self._ids = itertools.count(1)
        threading.Thread(target=self._read, daemon=True).start()
        self.wait_for_event("gateway.ready")

    def chat(self, **options):
        """Open a chat; `options` go to `session.create`."""
        created = self.rpc("session.create", **options)
        # Until its agent is built, plugins may be half loaded, and commands go to another process.
        self.wait_for_event("session.info", handle=created["session_id"])
        return TuiChat(self, created)

    def rpc(self, method, **params):
        ticket = next(self._ids)
        frame = {"jsonrpc": "2.0", "id": ticket, "method": method, "params": params}
        self.process.stdin.write(json.dumps(frame).encode() + b"\n")
        self.process.stdin.flush()
        answer = self.wait_for(lambda: self._answers.get(ticket), f"an answer to {method}")
        assert "error" not in answer, f"{method}: {answer['error']}"
        return answer["result"]

    def wait_for_event(self, kind, since=0, handle=None):
        def matching():
            events = (event for event in self.events[since:] if event["type"] == kind)
            return [event for event in events if handle in (None, event.get("session_id"))]

        return self.wait_for(matching, f"the event {kind}")[0].get("payload")

    def _read(self):
        for frame in map(json.loads, self.process.stdout):
            if frame.get("method") == "event":
                self.events.append(frame["params"])
            else:
                self._answers[frame.get("id")] = frame

    def _ask_to_exit(self):
        self.process.stdin.close()


class TuiChat(Chat):
    def __init__(self, backend, created):
        super().__init__(backend.hermes, created["stored_session_id"])
        self.backend = backend
        #: The backend's own name for the chat, which is not the one in state.db.
        self.handle = created["session_id"]

    def rpc(self, method, **params):
        return self.backend.rpc(method, session_id=self.handle, **params)

    def command(self, line):
        return self.rpc("slash.exec", command=line)["output"]

    def close(self):
        self.rpc("session.close")

    def _exchange(self, text):
        since = len(self.backend.events)
        self.rpc("prompt.submit", text=text)
        reply = self.backend.wait_for_event("message.complete", since, self.handle)["text"]
        self.backend.wait_for(self._is_idle, "the end of the turn")
        return reply

    def _is_idle(self):
        sessions = self.backend.rpc("session.active_list")["sessions"]
        return any(s["id"] == self.handle and s["status"] == "idle" for s in sessions)
