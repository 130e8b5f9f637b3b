"""A small memory: a gateway sees chats for months and is never told that they are over."""

import threading
from typing import Generic, TypeVar

Value = TypeVar("Value")
CAPACITY = 512


class Recent(Generic[Value]):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._values: dict[str, Value] = {}

    def put(self, key: str, value: Value) -> None:
        with self._lock:
            self._values.pop(key, None)
            self._values[key] = value
            if len(self._values) > CAPACITY:
                del self._values[next(iter(self._values))]

    def get(self, key: str | None) -> Value | None:
        return self._values.get(key or "")

    def pop(self, key: str | None) -> Value | None:
        with self._lock:
            return self._values.pop(key or "", None)
