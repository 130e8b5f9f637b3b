"""Run by Hermes' Python: loads the plugin as a plugin, a memory provider and a dashboard do."""

import json
import runpy
import sys

import psutil
from hermes_cli import plugins
from hermes_constants import get_hermes_home
from plugins.memory import load_memory_provider

plugins.discover_plugins()
load_memory_provider("clew")
plugins.discover_plugins(force=True)
by_path = runpy.run_path(get_hermes_home() / "plugins/clew/__init__.py")
copies = [vars(module) for module in list(sys.modules.values()) if "load_adapter" in dir(module)]
assert len(copies) == 2
before_use = len(psutil.Process().children())

for copy in (*copies, by_path):
    copy["load_adapter"]().run_as_owner(["config"])
print(json.dumps({"before_use": before_use, "after_use": len(psutil.Process().children())}))
