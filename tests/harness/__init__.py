"""Real Hermes on every surface, against a scripted model on loopback. See docs/testing.md."""

from .chat import Chat, Turn
from .hermes import Hermes
from .model import Model, Reply, Request, call, failure, hang
from .waiting import wait_for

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
