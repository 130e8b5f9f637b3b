"""Real Hermes on every surface, against a scripted model on loopback. See docs/testing.md."""

import os
import time

from .chat import Chat, Turn
from .hermes import Hermes
from .model import Model, Reply, Request, call, failure, hang
from .waiting import wait_for

# It is about noon for the tests and all that they start, so that no day ends while one runs.
os.environ["TZ"] = f"Etc/GMT{time.gmtime().tm_hour - 12:+d}"
time.tzset()

__all__ = [
    "Chat",
    "Hermes",
    "Model",
    "Reply",
    "Request",
    "Turn",
    "call",
    "failure",
    "hang",
    "wait_for",
]
