"""Titles through real Hermes. The model is scripted, so these prove the plumbing only."""

import json
import threading

from harness import Reply, wait_for

TITLING = "You write the title under which a chat is listed"
BACKUP = [
    "restore last night's database backup",
    "the backup restore fails on the orders table",
    "restore the orders table from an older backup",
]
BREAD = [
    "my sourdough bread is dense",
    "how long should sourdough bread rise?",
    "which flour suits a sourdough starter?",
    "can sourdough bread rise in the fridge?",
]


def rename(title):
    return json.dumps({"action": "rename", "title": title})


def by_subject(request):
    if "<proposed-title>" in request.prompt:
        return json.dumps({"action": "approve", "title": ""})
    return rename("Bread troubles" if "sourdough" in request.prompt else "Wombat backup restore")


def talk(hermes, chat, requests):
    """Each turn's evaluation ends before the next turn begins, as it does at a person's pace."""
    for request in requests:
        chat.say(request, "Done.")
        wait_for(lambda: is_idle(hermes), "the evaluation")


def is_idle(hermes):
    return hermes.clew("titles", "status")["details"]["queued"] == 0


def test_a_title_follows_a_lasting_change_and_the_users_own_stays(hermes, model):
    hermes.settings({"titles": {"min_interval_minutes": 0, "first_title_mode": "plugin"}})
    model.on_side("", rename("Wombat backup restore"))
    model.on_side(TITLING, by_subject)
    chat = hermes.tui().chat()

    talk(hermes, chat, BACKUP)
    assert chat.title == "Wombat backup restore"
    assert len(model.side_requests(TITLING)) <= 1, "a steady chat costs no further call"

    talk(hermes, chat, BREAD)
    wait_for(lambda: chat.title == "Bread troubles", "the title to follow")
    topics = hermes.clew("topics", chat.session_id)["topics"]
    assert [topic["first_turn"] for topic in topics] == [1, 4]
    assert "sourdough" in topics[1]["label"].lower()
    assert hermes.query("SELECT 1 FROM session_model_usage WHERE task = 'clew_titles'")
    found = hermes.clew("search", "wombat")["results"][0]
    assert (found["title"], found["snippet"]) == ("Bread troubles", "Wombat backup restore")

    answer = threading.Event()
    hermes.settings({"titles": {"rename_confirmations": 0}})
    model.on_side(TITLING, Reply(rename("Too late"), until=answer))
    calls = len(model.side_requests(TITLING))
    talk(hermes, chat, BACKUP[:1])
    chat.say(BACKUP[1], "Done.")
    wait_for(lambda: len(model.side_requests(TITLING)) > calls, "a model call")
    chat.rpc("session.title", title="Taxes")
    answer.set()
    talk(hermes, chat, BREAD[:3])
    assert chat.title == "Taxes"
    assert len(model.side_requests(TITLING)) == calls + 1


def test_the_predecessors_commands_work_in_a_chat(hermes, model):
    model.on_side("", rename("Backup restore"))
    chat = hermes.cli()
    talk(hermes, chat, BACKUP[:1])
    wait_for(lambda: chat.title == "Backup restore", "a first title")

    assert "first titles by" in chat.command("/autotitler status")
    assert "tiny" in chat.command("/autotitler config model tiny")
    model.on_side(TITLING, "<think>hmm</think>Database recovery")
    assert "Database recovery" in chat.command("/autotitler rename-now")
    assert chat.title == "Database recovery"
    request = model.side_requests(TITLING)[-1]
    assert request.body["model"] == "tiny"
    assert "Backup restore" not in request.text

    chat.command("/clew titles undo")
    assert chat.title == "Backup restore"
    assert "--force" in chat.command("/autotitler rename-now")


def test_the_terminal_finishes_a_closed_chats_work_and_retitles_old_ones(hermes, model):
    model.on_side(TITLING, by_subject)
    bread = [(request, "Done.") for request in BREAD]
    first, second, mine = hermes.seed(
        {"turns": bread}, {"turns": bread, "days_ago": 2}, {"turns": bread, "title": "Mine"}
    )
    hermes.settings({"titles": {"first_title_mode": "plugin"}})
    hermes.configure({"auxiliary": {"title_generation": {"enabled": False}}})
    chat = hermes.oneshot()
    chat.say(BACKUP[0], "Done.")
    assert not model.side_requests(TITLING), "closing calls no model"
    hermes.clew("work")
    assert chat.title == "Wombat backup restore"

    plan = hermes.clew("titles", "retitle-all", "--dry-run", "--min-messages", "4")["plan"]
    assert [planned["session_id"] for planned in plan["chats"]] == [first, second]
    review = hermes.clew("titles", "review", first, "--turns", "1")
    assert [replay["title"] for replay in review["replays"]] == ["Bread troubles"] * 2
    assert hermes.title(first) is None

    hermes.clew("titles", "retitle-all", "--min-messages", "4")
    titles = [hermes.title(session) for session in (first, second, mine)]
    assert titles == ["Bread troubles", "Bread troubles (2)", "Mine"]
    assert hermes.clew("titles", "history")["history"][0]["session_id"] == second
