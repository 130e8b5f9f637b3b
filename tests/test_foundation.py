"""The adapter and the engine's life: whatever happens to Clew, the chat goes on."""

import contextlib
import json
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import manual
from harness import call, wait_for

PAST_CHAT = {"title": "Wombat rollout", "turns": [("The wombat rollout uses port 7443", "Noted.")]}


def problems(hermes, command="status"):
    report = hermes.clew(command, status=None)
    return "\n".join(f"{finding['problem']} {finding['fix']}" for finding in report["findings"])


def test_all_imports_share_one_engine_that_starts_on_first_use(hermes):
    assert hermes.inside("three_imports") == {"before_use": 0, "after_use": 1}


def test_killing_hermes_twenty_times_leaves_no_process(hermes):
    engines = hermes.inside("killed_hosts", times=20)

    assert len(set(engines)) == 20
    wait_for(lambda: not hermes.engines(), "the engines to end")


def test_a_command_typed_while_the_tui_loads_plugins_acts_on_the_owners_chat(hermes, model):
    (session,) = hermes.seed({"turns": PAST_CHAT["turns"]})
    model.on_side("wombat", '{"action": "rename", "title": "Wombat port"}')
    worker = [hermes.interpreter, "-m", "tui_gateway.slash_worker", "--session-key", session]

    done = hermes.execute(*worker, input='{"id": 1, "command": "/clew titles rename-now"}\n')

    assert "Wombat port" in json.loads(done.stdout)["output"]
    assert hermes.title(session) == "Wombat port"


def test_a_chat_outlasts_a_missing_killed_and_hung_engine(hermes):
    hermes.seed(PAST_CHAT)
    program = hermes.home / "bin/clew"
    hidden = program.rename(program.with_name("hidden"))
    del hermes.env["CLEW_TURN_DEADLINE_MS"]
    backend = hermes.tui()
    chat = backend.chat()

    builtin = chat.call_tool("session_search", query="wombat")
    assert "bookend_start" in builtin["results"][0]
    assert "engine is missing" in chat.command("/clew status")
    assert "engine is missing" in problems(hermes)

    hidden.rename(program)
    assert "Chats go on without Clew" not in chat.command("/clew status")

    def kill_engine(_):
        (engine,) = backend.engines()
        engine.kill()
        wait_for(lambda: "signal 9" in problems(hermes), "the kill to be reported")
        return call("session_search", query="wombat")

    turn = chat.say("Which port was it?", kill_engine, "It was 7443.")
    assert turn.shown == "It was 7443."
    assert "7443" in turn.tool_results[0]
    assert "killed by signal 9" in chat.command("/clew status")

    (frozen,) = backend.engines()
    frozen.send_signal(signal.SIGSTOP)
    # More than a pipe holds, so that a write on the turn's own thread would block.
    assert chat.say("Read this:" + " lorem ipsum" * 8000, "Read it.").shown == "Read it."
    wait_for(lambda: not frozen.is_running(), "the hung engine to be killed")
    status = chat.command("/clew status")
    assert "hung" in status
    assert "went on without Clew" in status

    backend.close()
    wait_for(lambda: not hermes.engines(), "the engine to exit with Hermes")


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [
        ("echo 'no room on the disk' >&2; exit 3", "ended with status 3: no room on the disk"),
        ("echo 'Usage: clew [knot]'; sleep 60", "does not speak Clew's protocol"),
        (
            """read hello; echo '{"id":1,"error":{"code":1,"message":"speaks 2"}}'; sleep 60""",
            "speaks 2",
        ),
    ],
    ids=["crashes", "is another program", "is another version"],
)
def test_an_engine_that_cannot_work_is_named_and_not_restarted_in_a_loop(hermes, behaviour, cause):
    starts, engine = hermes.scratch / "starts", hermes.scratch / "engine"
    engine.write_text(f"#!/bin/sh\necho >> {starts}\n{behaviour}\n")
    engine.chmod(0o755)
    hermes.env["CLEW_BIN"] = str(engine)

    hermes.python(
        "from hermes_cli import plugins; plugins.discover_plugins()\n"
        "for _ in range(100): assert not plugins.invoke_hook('pre_llm_call', platform='cli')"
    )

    assert cause in problems(hermes)
    assert 2 <= len(starts.read_text()) <= 5


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_engines_beside_a_writing_hermes_leave_its_database_intact(hermes, journal):
    hermes.configure({"database": {"journal_mode": journal}})
    # The harness fails any test in which the plugin itself opens state.db.
    outcome = hermes.inside("busy_history", journal=journal, chats=12, others=3)

    assert outcome == {"journal": journal, "readers": [0, 0, 0]}
    assert hermes.query("PRAGMA integrity_check") == [("ok",)]
    assert hermes.query("SELECT count(*) FROM messages") == [(120,)]
    indexed = hermes.clew("index", "--words-only")
    assert (indexed["sessions"], indexed["turns"]) == (12, 60)


def test_turns_copied_by_compaction_are_indexed_once(hermes):
    hermes.configure({"compression": {"protect_first_n": 1, "protect_last_n": 2}})
    chat = hermes.tui().chat()
    for number in range(8):
        chat.say(f"Tell me about bird{number}.", f"Bird{number} sings. " + "It is a bird. " * 900)
    before = hermes.clew("index", "--words-only")

    chat.rpc("session.compress")

    copies = "SELECT count(*) FROM messages WHERE content = 'Tell me about bird7.'"
    assert hermes.query(copies) == [(2,)]
    assert hermes.clew("index", "--words-only")["turns"] == before["turns"] == 8


def test_an_unusable_state_db_is_explained_and_never_written(hermes):
    state = hermes.home / "state.db"

    def explanation():
        before = state.exists() and state.stat()
        for command in (["search", "wombat"], ["work"], ["titles", "retitle-all"]):
            assert "panicked" not in hermes.run_clew(*command, status=None).stderr
        after = state.exists() and state.stat()
        assert before == after or before.st_mtime_ns == after.st_mtime_ns
        return problems(hermes, "doctor")

    assert "state.db does not exist" in explanation()
    state.touch()
    assert "state.db holds no chats" in explanation()
    state.write_bytes(b"not a database, by any means" * 200)
    assert "state.db is damaged" in explanation()

    state.unlink()
    hermes.seed(PAST_CHAT)
    with contextlib.closing(sqlite3.connect(state, isolation_level=None)) as writer:
        writer.execute("PRAGMA journal_mode = DELETE")
        writer.execute("BEGIN EXCLUSIVE")
        assert "locked" in hermes.run_clew("index", status=1).stderr
    assert hermes.clew("search", "wombat")["results"]


def test_a_bad_setting_falls_back_to_its_default_and_is_named(hermes):
    default = hermes.clew("config", "inject_chars")

    hermes.settings({"inject_chars": "plenty"})

    assert hermes.clew("config", "inject_chars")["value"] == default["value"]
    assert "inject_chars" in problems(hermes)


def test_hermes_clew_passes_flags_output_and_exit_status_through(hermes):
    status = json.loads(hermes.run("clew", "--json", "status").stdout)
    assert status["profile"] == "default"
    assert "no-such-command" in hermes.run("clew", "no-such-command", status=2).stderr


def test_odd_input_costs_at_most_its_own_request(hermes):
    hermes.add_skill("pdf-tools", "Merge and split PDF files.")

    answers = hermes.inside("odd_input")

    assert "pdf-tools" in answers["lone surrogate"]
    assert "pdf-tools" in answers["ten megabytes"]
    assert "pdf-tools" in answers["forged advice"]
    assert answers["attachment"] == ""
    assert "larger than 8 MB" in answers["huge call"]
    assert "not valid JSON" in answers["not a number"]
    assert answers["unplaced command"].startswith("Only the owner")
    assert "engine" not in problems(hermes)


def test_doctor_names_what_is_lost_when_hermes_private_parts_change(hermes):
    hermes.python(
        "from hermes_cli import plugins; plugins.discover_plugins()\n"
        "import tools.skill_provenance as changed; del changed.get_current_write_origin\n"
        "plugins.invoke_hook('pre_llm_call', platform='cli')"
    )

    assert "background reviews" in problems(hermes, "doctor")


def test_the_demo_shows_every_feature():
    demo = [sys.executable, "-m", "demo"]
    shown = subprocess.check_output(demo, cwd=Path(__file__).parent, text=True)
    stops = shown.split("\n== ")[1:]
    search, sources, skills, titles, handoff, guidelines, held, replay, status = stops

    assert "[2] user: No, make that 256 MB" in search
    assert "From “Certificate renewal”: Port 80 was closed" in sources
    assert skills.count("<clew-skills>") == 1
    assert "title  Database backup restore" in titles
    assert "Never touch production." in handoff
    assert "My restore notes (a title" in handoff
    assert "[running tests] Run the tests with `make check`." in guidelines
    assert "This call did not run" in held
    assert "lint-first holds a call" in replay
    assert "fail" not in status
    manual.check_against_demo(shown)
