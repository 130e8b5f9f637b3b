"""Clew as Hermes' `memory.provider`.

While the plugin is enabled its hooks do the work, and this only offers the settings to
`hermes memory setup`. Otherwise it makes the calls that the hooks would have made.
"""

import uuid
from pathlib import Path
from types import ModuleType
from typing import Any

from agent.memory_provider import MemoryProvider

Json = dict[str, Any]

SECTION = "guidelines"
TOOLSET = "evolve"


class GuidelineProvider(MemoryProvider):  # type: ignore[misc]
    def __init__(self, adapter: ModuleType) -> None:
        self._adapter = adapter
        self._session = ""
        self._platform = ""
        self._sender: Any = None
        self._turn = ""
        self._advice = ""

    @property
    def name(self) -> str:
        return "clew"

    @property
    def _stands_in(self) -> bool:
        return self._adapter.profiles.plugin_context is None

    def is_available(self) -> bool:
        return True

    def initialize(
        self, session_id: str, platform: str = "", user_id: Any = None, **_: Any
    ) -> None:
        self._session, self._platform, self._sender = session_id, platform, user_id

    def on_turn_start(self, turn_number: int, message: str, **_: Any) -> None:
        """Unlike `prefetch`, this runs on the turn's own thread, which knows who is speaking."""
        self._advice = ""
        if not self._stands_in:
            return
        self._turn = uuid.uuid4().hex
        advice = self._adapter.hooks.pre_llm_call(
            session_id=self._session,
            turn_id=self._turn,
            user_message=message,
            conversation_history=self._adapter.private.running_history(),
            is_first_turn=turn_number <= 1,
            platform=self._platform,
            sender_id=self._sender,
        )
        self._advice = advice["context"] if advice else ""

    def prefetch(self, _query: str, **_: Any) -> str:
        advice, self._advice = self._advice, ""
        if advice:
            self._adapter.hooks.post_api_request(turn_id=self._turn)
        return advice

    def sync_turn(self, _request: str, _reply: str, **_: Any) -> None:
        if self._stands_in:
            self._adapter.hooks.on_session_end(turn_id=self._turn, completed=True)

    def on_session_end(self, _messages: list[Json]) -> None:
        if self._stands_in:
            self._adapter.hooks.on_session_finalize(self._session, self._platform)

    def on_session_switch(self, new_session_id: str, reset: bool = False, **_: Any) -> None:
        if reset:
            self.on_session_end([])
        self._session = new_session_id

    def get_tool_schemas(self) -> list[Json]:
        profile = self._adapter.profiles.current() if self._stands_in else None
        if profile is None:
            return []
        try:
            tools = profile.engine.call("tools/list", {}, self._adapter.engine.STARTING_DEADLINE)
        except self._adapter.EngineError:
            tools = profile.tools.values()
        return [
            {key: tool[key] for key in ("name", "description", "parameters")}
            for tool in tools
            if tool["toolset"] == TOOLSET and tool["offered"]
        ]

    def handle_tool_call(self, tool_name: str, args: Json, **_: Any) -> str:
        return str(self._adapter.tools.call(tool_name, args, self._session, None))

    def get_config_schema(self) -> list[Json]:
        try:
            settings = self._settings(None)
        except self._adapter.EngineError as error:
            # Raising here would end the wizard for every provider.
            self._adapter.rpc.log.warning("Clew's settings cannot be read: %s", error)
            return []
        return [_field(key, setting) for key, setting in settings.items()]

    def save_config(self, values: Json, hermes_home: str) -> None:
        """The wizard returns every answer; writing the unchanged ones would freeze defaults."""
        home = Path(hermes_home)
        for key, setting in self._settings(home).items():
            if key in values and _typed(values[key]) != _typed(setting["value"]):
                self._adapter.run_as_owner(["config", setting["key"], _typed(values[key])], home)

    def _settings(self, home: Path | None) -> dict[str, Json]:
        listing = self._adapter.run_as_owner(["config", SECTION], home)
        return {each["key"].removeprefix(f"{SECTION}."): each for each in listing["settings"]}


def _field(key: str, setting: Json) -> Json:
    choices = ["true", "false"] if isinstance(setting["value"], bool) else setting["choices"]
    field = {"key": key, "description": setting["help"], "default": _typed(setting["value"])}
    return {**field, "choices": choices} if choices else field


def _typed(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
