"""Whose words a row holds, on what real Hermes stores."""

import re

import pytest

RULE = "Never water the orchids at noon."
WORDS = f"Cover the greenhouse routine. {RULE}"


def note_of(hermes, session):
    return hermes.clew("handoff", "draft", session, "--no-model")["note"]


def rules_in(note):
    section = re.search(r"^#+ [^\n]*rules[^\n]*\n((?:- .*\n?)*)", note, re.I | re.M)
    return [line.removeprefix("- ") for line in section[1].splitlines()] if section else []


def said(hermes, query):
    """Each message that a search finds by its words, as its chat, speaker and text."""
    return [
        (result["session_id"], quote["part"], "".join(span["text"] for span in quote["spans"]))
        for result in hermes.clew("search", query, "--limit", 20)["results"]
        for quote in result["excerpts"]
        if quote["part"] != "title" and any(span["matched"] for span in quote["spans"])
    ]


def test_only_the_users_part_of_each_prompt_is_theirs(hermes):
    for name in ("pruning", "grafting"):
        skill = hermes.add_skill(name, "Tend fruit trees", "Never cut in frost.")
        (skill.parent / "scripts").mkdir()
        (skill.parent / "scripts/saw.sh").touch()
    prompts = hermes.inside("prompts", words=WORDS)
    chats = ({"turns": [("Good morning", "Hello."), (it, "Done.")]} for it in prompts.values())
    sessions = dict(zip(prompts, hermes.seed(*chats), strict=True))
    wordless = {"loop", "heartbeat", "goal", "bare learn", "bare plan", "bare init"}

    assert {"learn", "steer", "cron", "goal"} <= set(sessions)
    for name, session in sessions.items():
        assert rules_in(note_of(hermes, session)) == ([] if name in wordless else [RULE]), name
    assert "/learn" in note_of(hermes, sessions["bare learn"])
    expected = [(it, "user", WORDS) for name, it in sessions.items() if name not in wordless]
    assert sorted(said(hermes, "greenhouse")) == sorted(expected)
    assert said(hermes, "heron") == [(sessions["cron"], "tool_output", "Never feed the heron.")]


@pytest.mark.parametrize("command", ["learn", "plan", "init", "pruning"])
def test_a_typed_command_is_its_argument(hermes, command):
    hermes.add_skill("pruning", "Prune fruit trees", "Never cut in frost.")
    code = f"from hermes_cli.commands import resolve_command as it; print(bool(it({command!r})))"
    if command != "pruning" and hermes.python(code).stdout.strip() != "True":
        pytest.skip(f"this Hermes has no /{command}")
    chat = hermes.gateway().chat()

    chat.command(f"/{command} {WORDS}")

    [(stored,)] = hermes.query("SELECT content FROM messages WHERE role = 'user'")
    assert len(stored) > 3 * len(WORDS)
    assert rules_in(note_of(hermes, chat.session_id)) == [RULE]
    assert said(hermes, "greenhouse") == [(chat.session_id, "user", WORDS)]


def test_a_delivery_into_a_chat_is_found_and_is_no_rule(hermes):
    chat = hermes.gateway().chat()
    chat.say(WORDS)
    text = "[Cron delivery: pond]\nNever feed the heron."
    hermes.python(
        "from gateway.mirror import mirror_to_session as mirror;"
        f"assert mirror('loopchat', {chat.chat_id!r}, {text!r}, 'cron', role='user')"
    )
    chat.say("And the tomatoes?")

    [(_, speaker, excerpt)] = said(hermes, "heron")
    assert (speaker, excerpt.endswith("heron.")) == ("tool_output", True)
    assert said(hermes, "tomatoes") == [(chat.session_id, "user", "And the tomatoes?")]
    assert rules_in(note_of(hermes, chat.session_id)) == [RULE]
