"""Running engines share a profile, and go on when its files are damaged or replaced under them."""

import collections
import contextlib
import json
import re
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.adapter import Adapter, Gone, Refused, store_turn, write

WOMBAT = {"turns": [("The wombat rollout uses port 7443", "Noted.")]}
BIRDS = "albatross bittern cormorant dunlin egret fulmar gannet heron".split()


def found(engine, query):
    return [hit["session_id"] for hit in engine.command("search", query)["results"]]


def problems(hermes, command):
    findings = hermes.clew(command, status=None)["findings"]
    return "\n".join(finding["problem"] for finding in findings)


class Titler:
    """A model that names a chat after its bird, and counts the calls for each."""

    def __init__(self):
        self.calls = []

    def __call__(self, request):
        bird = re.search("|".join(BIRDS), request)
        if not bird:
            return json.dumps({"action": "rename", "title": "Ledger entries"})
        self.calls.append(bird[0])
        return json.dumps({"action": "rename", "title": f"Feeding the {bird[0]}"})


@pytest.fixture
def four_engines(bare_hermes):
    """They share a `Titler`, and a queue with a title to write for each bird."""
    hermes, titler = bare_hermes, Titler()
    hermes.settings({"embeddings": False, "budget": {"concurrency": 4}})
    hermes.settings({"guidelines": {"learn": False}, "titles": {"first_title_mode": "plugin"}})
    hermes.seed(WOMBAT)
    with contextlib.ExitStack() as running:
        engines = [running.enter_context(Adapter(hermes, titler)) for _ in range(4)]
        for bird in BIRDS:
            store_turn(hermes.home, bird, f"What does the {bird} eat in winter?", "Fish.")
            for engine in engines:
                engine.event(bird, "turn_ended", completed=True)
        yield engines


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_four_engines_beside_a_writing_hermes_run_each_task_once(
    bare_hermes, four_engines, journal
):
    # With Clew installed, Hermes' own engine would take tasks too, and ask another model.
    hermes, written = bare_hermes, threading.Event()
    hermes.configure({"database": {"journal_mode": journal}})
    # SQLite changes the mode only while nobody else has the file open. Hermes 0.22 keeps the one
    # that it finds; 0.19 goes back to WAL, and is switched once more.
    write(hermes.home, f"PRAGMA journal_mode = {journal}")
    mode_is_set = hermes.home / "journal-mode-is-set"

    def work(engine):
        while not written.wait(0.05):
            if mode_is_set.exists():
                engine.command("work")
        return engine.command("work")["errors"]

    with ThreadPoolExecutor(4) as threads:
        errors = threads.map(work, four_engines)
        try:
            outcome = hermes.inside("busy_history", journal=journal, chats=6, has_clew=False)
        finally:
            written.set()

    assert (outcome["journal"], list(errors)) == (journal, [[]] * 4)
    assert collections.Counter(four_engines[0].model.calls) == dict.fromkeys(BIRDS, 1)
    assert [hermes.title(bird) for bird in BIRDS] == [f"Feeding the {bird}" for bird in BIRDS]
    assert hermes.query("PRAGMA integrity_check") == [("ok",)]
    assert hermes.query("SELECT count(*) FROM messages WHERE session_id LIKE 'chat-%'") == [(60,)]


def test_the_daily_cap_holds_for_four_engines_at_once(bare_hermes, four_engines):
    bare_hermes.settings({"budget": {"daily_calls": 3}})
    titler = four_engines[0].model

    def work(_):
        with Adapter(bare_hermes, titler) as engine:
            engine.command("work")

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))

    assert len(titler.calls) == 3
    assert len(four_engines[0].command("status")["tasks"]) == len(BIRDS) - 3


@pytest.mark.parametrize("how", ["moved over it", "restored into it"])
def test_a_backup_of_state_db_is_followed(bare_hermes, how):
    hermes, backup = bare_hermes, bare_hermes.scratch / "backup.db"
    hermes.settings({"embeddings": False})
    (wombat,) = hermes.seed(WOMBAT)
    state = hermes.home / "state.db"
    write(hermes.home, "VACUUM INTO ?", [str(backup)])
    with Adapter(hermes) as engine:
        store_turn(hermes.home, "later", "The quokka release is late", "Noted.", minutes_ago=1)
        engine.command("guidelines", "add", "Deploy from main.")
        assert found(engine, "quokka") == ["later"]

        if how == "moved over it":
            for log in hermes.home.glob("state.db-*"):
                log.unlink()
            backup.replace(state)
        else:
            with connect(backup) as source, connect(state) as target:
                source.backup(target)
        # The same session, with the same row ids, goes on differently.
        store_turn(hermes.home, "later", "The numbat release is early", "Noted.")

        answers = [found(engine, word) for word in ("quokka", "numbat", "wombat")]
        assert answers == [[], ["later"], [wombat]]
        assert len(engine.command("guidelines", "list")["guidelines"]) == 1
    assert hermes.query("PRAGMA integrity_check") == [("ok",)]


def test_an_index_that_is_deleted_or_cut_short_is_rebuilt(bare_hermes):
    hermes, index = bare_hermes, bare_hermes.data / "index"
    (wombat,) = hermes.seed(WOMBAT)
    hermes.add_skill("pdf-tools", "Merge and split PDF files.")
    hermes.clew("guidelines", "add", "Run the tests with make check.")

    def answers(ask):
        return (
            [hit["session_id"] for hit in ask("search", "wombat")["results"]],
            [skill["name"] for skill in ask("skills", "route", "merge these PDFs")["skills"]],
            len(ask("guidelines", "recall", "run the tests")["guidelines"]),
        )

    def cut(share):
        for file in filter(lambda path: path.is_file(), list(index.rglob("*"))):
            with file.open("r+b") as opened:
                opened.truncate(int(file.stat().st_size * share))

    expected = ([wombat], ["pdf-tools"], 1)
    for damage in (lambda: cut(0.5), lambda: cut(0), lambda: shutil.rmtree(index)):
        with Adapter(hermes) as running:
            assert answers(running.command) == expected
            damage()
            # The files are mapped, so reading past a cut may end the engine. Hermes restarts it.
            with contextlib.suppress(Gone):
                assert answers(running.command) == expected
    assert answers(hermes.clew) == expected


def test_a_damaged_store_is_set_aside_whole_and_reported(bare_hermes):
    hermes, store = bare_hermes, bare_hermes.data / "clew.db"
    hermes.settings({"embeddings": False})
    hermes.clew("guidelines", "add", "Deploy from main.")
    damaged = store.read_bytes()[:4096].ljust(store.stat().st_size, b"\xff")
    store.write_bytes(damaged)

    assert "clew.db is damaged" in problems(hermes, "doctor")
    assert store.read_bytes() == damaged

    assert len(hermes.clew("guidelines", "list")["guidelines"]) == 1
    (kept,) = hermes.data.glob("damaged-*/clew.db")
    assert kept.read_bytes() == damaged
    assert str(kept.parent) in problems(hermes, "status")


def test_a_newer_store_is_refused_untouched_and_turns_go_on(bare_hermes):
    hermes, store = bare_hermes, bare_hermes.data / "clew.db"
    hermes.settings({"embeddings": False})
    hermes.clew("guidelines", "add", "Deploy from main.")
    with connect(store) as newer:
        newer.execute("UPDATE schema_versions SET version = 99 WHERE component = 'titles'")
    before = store.read_bytes()

    with Adapter(hermes) as engine:
        engine.request("turn/start", text="Deploy it.", can_carry=True)
        with pytest.raises(Refused, match="upgrade Clew"):
            engine.command("guidelines", "add", "Avoid tabs.")

    assert "a newer Clew wrote it" in problems(hermes, "status")
    assert store.read_bytes() == before
    assert not list(hermes.data.glob("damaged-*"))


def connect(path):
    return contextlib.closing(sqlite3.connect(path, isolation_level=None))
