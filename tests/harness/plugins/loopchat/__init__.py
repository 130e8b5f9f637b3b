"""Takes messages from loopchat.in and appends what Hermes sends to loopchat.out."""

import asyncio
import json
import uuid
from types import SimpleNamespace

from gateway.config import Platform
from gateway.platforms.base import BasePlatformAdapter, MessageEvent, SendResult
from hermes_constants import get_hermes_home

POLL_SECONDS = 0.03


class LoopChat(BasePlatformAdapter):
    def __init__(self, config):
        super().__init__(config, Platform("loopchat"))
        self.home = get_hermes_home()
        self.reports = set()

    async def connect(self, **_):
        self._mark_connected()
        self.listener = asyncio.create_task(self.listen())
        return True

    async def disconnect(self):
        self.listener.cancel()

    async def send(self, chat_id, content, reply_to=None, metadata=None):
        self.record(chat=chat_id, text=content)
        return SendResult(success=True, message_id=uuid.uuid4().hex)

    async def get_chat_info(self, chat_id):
        return {"name": chat_id, "type": "dm"}

    async def listen(self):
        # Hermes replays messages that arrive during its start-up, which would report them twice.
        while self.gateway_runner._startup_restore_in_progress:
            await asyncio.sleep(POLL_SECONDS)
        self.record(ready=True)
        taken = 0
        while True:
            for line in (self.home / "loopchat.in").read_text().split("\n")[taken:-1]:
                taken += 1
                message = json.loads(line)
                name = message["source"]["user_id"].title()
                source = self.build_source(user_name=name, **message["source"])
                event = MessageEvent(text=message["text"], source=source, message_id=message["id"])
                if message.get("private") is not None:
                    is_private = message["private"].__bool__
                    channel = SimpleNamespace(id=source.chat_id, is_private=is_private)
                    event.raw_message = SimpleNamespace(channel=channel)
                await self.handle_message(event)
                self.reports.add(asyncio.create_task(self.report_when_done(event)))
            await asyncio.sleep(POLL_SECONDS)

    async def report_when_done(self, event):
        while any(event.source.chat_id in key.split(":") for key in self._active_sessions):
            await asyncio.sleep(POLL_SECONDS)
        key = self.gateway_runner._session_key_for_source(event.source)
        self.record(done=event.message_id, session=self._session_store.peek_session_id(key))

    def record(self, **fields):
        with (self.home / "loopchat.out").open("a") as outbox:
            outbox.write(json.dumps(fields) + "\n")


def register(ctx):
    ctx.register_platform(
        "loopchat",
        "LoopChat",
        LoopChat,
        lambda: True,
        allowed_users_env="LOOPCHAT_ALLOWED_USERS",
        cron_deliver_env_var="LOOPCHAT_HOME_CHANNEL",
    )
