"""Clew for Hermes Agent: hands hooks, tools and commands to the `clew` engine."""

import importlib.util
import sys
import threading
from pathlib import Path
from types import ModuleType
from typing import Any
from zlib import crc32


def load_adapter() -> ModuleType:
    """The one copy of the adapter in this process.

    Hermes imports this folder up to three times under different names: as a plugin, as a memory
    provider and for the dashboard. All of them must share one engine.
    """
    source = Path(__file__).resolve().parent / "adapter" / "__init__.py"
    name = f"hermes_clew_{crc32(bytes(source)):08x}"
    spec = importlib.util.spec_from_file_location(name, source)
    if spec is None or spec.loader is None:
        raise ImportError(f"{source} cannot be loaded; `clew setup` reinstalls it")
    fresh = importlib.util.module_from_spec(spec)
    vars(fresh)["_loading"] = threading.Lock()
    module = sys.modules.setdefault(name, fresh)
    with module._loading:
        if not hasattr(module, "register"):
            spec.loader.exec_module(module)
    return module


def register(ctx: Any) -> None:
    # The memory loader gets the provider alone: hooks would fire twice.
    if __name__.startswith("_hermes_user_memory"):
        provider = importlib.import_module(".provider", __name__)
        ctx.register_memory_provider(provider.GuidelineProvider(load_adapter()))
    else:
        load_adapter().register(ctx)
