"""The messaging gateway, on a platform made of two files."""

import json
import uuid

from .chat import Chat
from .process import Process
from .waiting import json_lines

PLATFORM = "loopchat"


class Gateway(Process):
    def __init__(self, hermes, users):
        self.hermes = hermes
        self._users = users
        self._inbox = hermes.home / "loopchat.in"
        self._outbox = hermes.home / "loopchat.out"
        self._inbox.write_text("")
        self._outbox.write_text("")
        hermes.install_helper(PLATFORM)
        hermes.configure({"platforms": {PLATFORM: {"enabled": True}}})
        # In .env, as users keep it, so that terminal commands know the owner too.
        hermes.set_env(LOOPCHAT_ALLOWED_USERS=",".join(users), LOOPCHAT_HOME_CHANNEL="home")
        super().__init__(hermes, [hermes.executable, "gateway", "run"])
        self.wait_for(lambda: {"ready": True} in self.records(), "the gateway to start")

    def chat(self, user=None, *, group=None):
        """The direct messages of `user` (the first by default), or their voice in a group."""
        return GatewayChat(self, user or self._users[0], group)

    def thread(self, user, name, channel, *, automatic=False, private=None):
        """A thread as Discord has them: a chat of its own, that Hermes or a person opened."""
        chat = GatewayChat(self, user, name)
        chat.chat_type, chat.is_private = "thread", private
        chat.more = {"thread_id": name, "parent_chat_id": channel, "auto_thread_created": automatic}
        return chat

    def post(self, message):
        with self._inbox.open("a") as inbox:
            inbox.write(json.dumps(message) + "\n")

    def records(self):
        return json_lines(self._outbox)


class GatewayChat(Chat):
    def __init__(self, gateway, user, group):
        super().__init__(gateway.hermes)
        self.gateway = gateway
        self.user = user
        self.chat_id = group or f"dm-{user}"
        self.chat_type = "group" if group else "dm"
        self.more = {}
        self.is_private = None

    @property
    def received(self):
        """Every message that Hermes has sent to this chat."""
        return [r["text"] for r in self.gateway.records() if r.get("chat") == self.chat_id]

    def post(self, text):
        """Send a message without waiting for its effect."""
        ticket = uuid.uuid4().hex
        source = {"chat_id": self.chat_id, "chat_type": self.chat_type, "user_id": self.user}
        self.gateway.post(
            {"id": ticket, "text": text, "source": source | self.more, "private": self.is_private}
        )
        return ticket

    def _exchange(self, text):
        earlier = len(self.received)
        ticket = self.post(text)
        done = self.gateway.wait_for(
            lambda: [r for r in self.gateway.records() if r.get("done") == ticket],
            f"the gateway to handle {text!r}",
        )
        self.session_id = done[0]["session"]
        return "\n".join(self.received[earlier:])
