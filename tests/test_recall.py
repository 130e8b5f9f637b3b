"""Pointers to earlier chats, as the model gets them from real Hermes."""

import json

from harness import Hermes, call

TASK = "Why does the celadon glaze craze after firing in the electric kiln?"
ANSWER = "The celadon glaze crazes because the electric kiln cools too fast after firing."
ERROR = "Error: thermocouple 2 reports an open circuit on the bus"


def test_a_task_and_an_error_each_get_their_pointer_once(hermes: Hermes) -> None:
    glaze, probe, *_ = hermes.seed(
        {"turns": [(TASK, ANSWER)]},
        {"turns": [(f"What now?\n{ERROR}", "The plug has come loose.")]},
        *[{"turns": [("Water the plants", "Done.")]}] * 20,
    )
    hermes.settings({"search": {"recall": True}})
    hermes.clew("index")
    (hermes.workdir / "fire.sh").write_text(f"echo '{ERROR}'; exit 3")
    fire = call("terminal", command="sh fire.sh")
    chat = hermes.tui().chat()

    assert f"session_id {glaze}" in chat.say(TASK, "Cool it slowly.").injected
    first, second = chat.say("Fire it", fire, fire, "It fails.").tool_results

    assert json.loads(first)["exit_code"] == 3
    assert "The plug has come loose." in json.loads(first)["clew"]
    assert probe not in second
    assert probe not in chat.say("Once more", fire, "It still fails.").tool_results[-1]
    assert [hit["session_id"] for hit in hermes.clew("search", '"come loose"')["results"]] == [
        probe
    ]
