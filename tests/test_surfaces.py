"""Hermes' less usual front ends and turns, and stand-ins for what cannot run here."""

import json
import shutil
from pathlib import Path

from harness import call


def test_editors_api_clients_images_and_codex(hermes, model):
    hermes.configure({"model": {"supports_vision": True}})
    hermes.seed({"turns": [("The shed's padlock opens with a brass key", "Noted.")]})
    hermes.clew("guidelines", "add", "Use bark, not soil, to repot an orchid")
    model.on_chat("Look it up", call("session_search", query="padlock"))

    answers = hermes.inside("other_surfaces", url=model.url)

    def last(words):
        return [r for r in model.requests if r.is_chat and words in r.prompt][-1]

    assert "brass" in last("editor").tool_results[0]
    assert "brass" not in last("stranger").tool_results[0]
    assert "add `api_server`" in last("stranger").tool_results[0]
    assert "`clew config owners api_server`" in json.dumps(answers["findings"])
    assert "brass" in last("client").tool_results[0]
    carries = hermes.python("import agent.turn_context as it; print(dir(it))").stdout
    assert ("bark" in last("this orchid").prompt) == ("_append_multimodal_context" in carries)
    assert [last(f"{which} orchid").text.count("bark") for which in ("next", "last")] == [1, 1]
    assert not answers["is_turn_running"]


def test_the_public_calls_of_a_later_hermes_are_preferred(hermes):
    file = hermes.add_skill("knots", "Private.")

    answers = hermes.inside("later_hermes")

    assert answers["sent"] == [["history/changed", None]] * 2
    assert answers["surface"] == "desktop"
    assert (answers["notified"], answers["unknown chat"]) == (True, False)
    assert answers["posted"] == ["Nearly full"]
    assert [(it["description"], it["path"]) for it in answers["skills"]] == [("Public.", str(file))]
    assert answers["attached"].startswith("owners")
    assert answers["guest"].startswith("Only the owner")


def test_the_desktop_chip_follows_each_turn_and_the_chats_own_profile(bare_hermes):
    bare_hermes.execute(shutil.which("node"), Path(__file__).parent / "desktop/profiles.mjs")
