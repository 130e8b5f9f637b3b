"""The interactive CLI, on a pseudo-terminal."""

import contextlib
import itertools
import os
import pty
import re
import termios
import threading

from .chat import Chat
from .process import Process

ESCAPES = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07]*\x07|\r")
PASTE_AND_ENTER = "\x1b[200~{}\x1b[201~\r"


class Cli(Chat, Process):
    def __init__(self, hermes, resume=None):
        Chat.__init__(self, hermes, resume)
        self._terminal, inner = pty.openpty()
        termios.tcsetwinsize(inner, (50, 200))
        command = [hermes.executable, "chat", *(["--resume", resume] if resume else [])]
        Process.__init__(self, hermes, command, stdin=inner, stdout=inner, stderr=inner)
        os.close(inner)
        self._output = bytearray()
        self._marks = itertools.count(1)
        threading.Thread(target=self._watch, daemon=True).start()
        self.wait_for_screen("\u276f")
        self.settle()

    @property
    def screen(self):
        """Everything shown so far, without escape codes."""
        return ESCAPES.sub("", self._output.decode(errors="replace"))

    def wait_for_screen(self, pattern):
        return self.wait_for(lambda: re.search(pattern, self.screen), f"{pattern!r} on the screen")

    def type(self, text):
        """Submit a line without waiting for its effect."""
        os.write(self._terminal, PASTE_AND_ENTER.format(text).encode())

    def settle(self):
        """Wait until all that was typed or injected is done, and learn the current session."""
        mark = next(self._marks)
        self.type(f"/witness {mark}")
        self.session_id = self.wait_for_screen(rf"witnessed {mark} in (\S+);")[1]

    def _exchange(self, text):
        start = len(self.screen)
        self.type(text)
        self.settle()
        return self.screen[start:]

    def _watch(self):
        # Linux reports the end of a terminal as an error.
        with contextlib.suppress(OSError):
            while data := os.read(self._terminal, 65536):
                self._output.extend(data)

    def _ask_to_exit(self):
        self.type("/exit")

    def _evidence(self):
        return self.screen
