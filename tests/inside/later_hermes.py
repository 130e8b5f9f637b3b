"""Run by Hermes' Python: adds the public calls that later versions document, as stand-ins."""

import json
import sys
from types import SimpleNamespace

from hermes_cli import plugins
from hermes_constants import get_hermes_home
from tools import skills_tool

posted = []
plugins.VALID_HOOKS.update({"on_session_delete", "post_compaction"})
plugins.PluginContext.session_surface = lambda _: "desktop"
plugins.PluginContext.post_message = lambda _, text: posted.append(text) or SimpleNamespace()
skills_tool.find_all_skills = lambda *, skip_disabled: [{"name": "knots", "description": "Public."}]
skills_tool.skill_search_dirs = lambda: ([("local", get_hermes_home() / "skills")], None)
plugins.discover_plugins()
profile = sys.modules["hermes_plugins.clew"].load_adapter().profiles.current()


def command(words, **told):
    answer = plugins.get_plugin_command_handler("clew")(words, **told)
    return plugins.resolve_plugin_command_result(answer)


def record(method, params):
    # As a request, so that an engine that does not know it says so.
    sent.append([method, profile.engine.call(method, params, 30)])


plugins.invoke_hook("pre_llm_call", session_id="old", platform="local", user_message="Hello")
sent, profile.engine.notify = [], record
plugins.invoke_hook("post_compaction", session_id="new", old_session_id="old", kind="rotation")
plugins.invoke_hook("on_session_delete", session_id="other", reason="user", profile=None)
guest = SimpleNamespace(user_id="7", chat_id="7", chat_type="dm")
answers = {
    "sent": sent,
    "surface": profile.chats.caller("new")["platform"],
    "notified": profile.host.serve("chat/notify", {"session": "new", "text": "Nearly full"}),
    "unknown chat": profile.host.serve("chat/notify", {"session": "other", "text": "Astray"}),
    "posted": posted,
    "skills": profile.host.serve("skills/list", {"platform": "cli"})["skills"],
    "attached": command("config owners", platform="local", session_id="new"),
    "guest": command("config owners", platform="telegram", source=guest),
}
json.dump(answers, sys.stdout)
