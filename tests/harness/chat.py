"""What all surfaces have in common, and the one-shot surface."""

import itertools
import json
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass

from .model import call
from .waiting import wait_for

HERMES_NOTE = re.compile(r"\[System note:.*?\]", re.S)
_tickets = itertools.count(1)


@dataclass
class Turn:
    text: str
    #: What the user was shown.
    shown: str
    #: What the agent sent to the model for this turn.
    requests: list

    @property
    def prompt(self):
        """The user's message as the model received it."""
        assert self.requests, f"the model was not asked; the user saw:\n{self.shown}"
        return self.requests[0].prompt

    @property
    def injected(self):
        """What plugins appended to the user's message."""
        return HERMES_NOTE.sub("", self.prompt.partition(self.text)[2]).strip()

    @property
    def tool_results(self):
        return self.requests[-1].tool_results


class Chat(ABC):
    """A conversation. Surfaces supply `_exchange`, which returns once Hermes is idle again."""

    def __init__(self, hermes, session_id=None):
        self.hermes = hermes
        self.session_id = session_id

    def say(self, text, *replies):
        """Hold one turn; `replies` script the model's steps in it."""
        model = self.hermes.model
        if replies:
            model.on_chat(re.escape(text), *replies)
        earlier = len(model.requests)
        shown = self._exchange(text)
        requests = [r for r in model.requests[earlier:] if r.is_chat and text in r.prompt]
        return Turn(text, shown, requests)

    def command(self, line):
        """Type a slash command and return what it showed."""
        return self._exchange(line)

    def call_tool(self, tool, /, **arguments):
        """Have the agent call a tool, and return the result that the model received."""
        return self.call_tools((tool, arguments))[0]

    def call_tools(self, *calls):
        """The same for several `(tool, arguments)` in one turn."""
        steps = [call(tool, **arguments) for tool, arguments in calls]
        turn = self.say(f"Errand {next(_tickets)}.", *steps)
        # Hermes may append a warning to a result.
        return [json.JSONDecoder().raw_decode(result)[0] for result in turn.tool_results]

    @property
    def title(self):
        return self.hermes.title(self.session_id)

    @abstractmethod
    def _exchange(self, text):
        """Sends the text, and returns what the user was shown."""


class OneShot(Chat):
    """`hermes chat -q`: a process for each turn."""

    def _exchange(self, text):
        resume = ["--resume", self.session_id] if self.session_id else []
        others = set(self.hermes.engines())
        done = self.hermes.run("chat", "-Q", "-q", text, *resume)
        # The engine outlives Hermes for as long as the last events take.
        wait_for(lambda: set(self.hermes.engines()) <= others, "the engine to exit")
        self.session_id = re.search(r"session_id: (\S+)", done.stderr)[1]
        return done.stdout.strip()
