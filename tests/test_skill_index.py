"""The compact list of skills, as it reaches a model over HTTP."""

import contextlib
import json
import re

from harness import call
from harness.anthropic_model import AnthropicModel

PDF = "Merge, split and compress PDF files."
CHORE = "in the usual order"


def with_skills(hermes):
    hermes.add_skill("pdf-tools", PDF)
    for number in range(24):
        hermes.add_skill(f"chore-{number}", f"Do household chore {number} {CHORE}, step by step.")
    return hermes


def prefix(body):
    """What a prompt cache needs to stay the same."""
    system = body.get("system") or body["messages"][0]["content"]
    text = system if isinstance(system, str) else "".join(part["text"] for part in system)
    tools = {(spec := tool.get("function", tool))["name"]: spec for tool in body["tools"]}
    return re.search("<available_skills>.*</available_skills>", text, re.S)[0], tools["skills_list"]


def test_a_chat_keeps_its_block_through_restarts_new_settings_and_a_dead_engine(bare_hermes):
    hermes = with_skills(bare_hermes)
    offer = hermes.clew("setup", "--yes", "--hermes", hermes.executable)["profiles"][0]
    assert offer["compact_skills"]["saved_tokens"] > 200
    assert hermes.clew("config", "skills.index")["value"] == "full"
    hermes.run_clew("setup", "--hermes", hermes.executable, input="y\ny\n")
    chat = hermes.oneshot()

    search, listing = call("skills_list", query="compress a PDF"), call("skills_list")
    turn = chat.say("use pdf-tools to merge these", search, listing)
    block, tool = first = prefix(turn.requests[0].body)
    assert "chore-23" in block and CHORE not in block and PDF not in block
    assert "query" in tool["parameters"]["properties"]
    assert PDF in turn.injected
    found, listed = map(json.loads, turn.tool_results)
    assert found["skills"][0] == {"name": "pdf-tools", "description": PDF}
    assert listed["count"] >= 25
    assert prefix(turn.requests[-1].body) == first
    (saved,) = hermes.clew("status")["saved"]
    assert saved["requests"] == len(turn.requests) and saved["tokens"] > 200 * saved["requests"]

    hermes.settings({"skills": {"pinned": ["chore-1"]}})
    hermes.env["CLEW_BIN"] = "/bin/false"
    assert prefix(chat.say("and now?").requests[0].body) == first

    other = hermes.oneshot()
    block, tool = full = prefix(other.say("hello").requests[0].body)
    assert block.count(CHORE) == 24 and "query" not in tool["parameters"]["properties"]
    del hermes.env["CLEW_BIN"]
    assert prefix(other.say("hello again").requests[0].body) == full


def test_the_block_holds_in_anthropics_shape_and_keeps_its_cache_marker(hermes):
    with contextlib.closing(AnthropicModel()) as model:
        route = {"base_url": model.url, "api_mode": "anthropic_messages", "default": "claude-test"}
        with_skills(hermes).configure({"model": route})
        hermes.settings({"skills": {"index": "compact"}})
        chat = hermes.oneshot()

        chat.say("hello")
        hermes.settings({"skills": {"pinned": ["chore-1"]}})
        chat.say("hello again")

    first, second = [body for body in model.bodies if body.get("tools")]
    block, tool = prefix(first)
    assert "chore-23" in block and CHORE not in block
    assert "query" in tool["input_schema"]["properties"]
    assert prefix(second) == prefix(first)
    assert any("cache_control" in part for part in first["system"])
