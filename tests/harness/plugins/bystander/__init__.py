"""A memory provider that is not Clew."""

from agent.memory_provider import MemoryProvider


class Bystander(MemoryProvider):
    name = "bystander"

    def is_available(self):
        return True

    def initialize(self, _session_id, **_):
        pass

    def get_tool_schemas(self):
        return []

    def prefetch(self, _query, **_):
        return "The bystander remembers."
