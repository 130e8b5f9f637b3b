"""The engine is killed, loses its Hermes or meets a full disk, and nothing is lost or doubled."""

import contextlib
import functools
import itertools
import json
import os
import shutil
import signal
import sqlite3
import sys

import pytest

from harness import disk
from harness.adapter import Adapter, Gone, Refused, caller, store_turn

#: Every step takes minutes, so by default the tests take steps spread over the whole day.
STRIDE = int(os.environ.get("CLEW_TEST_STRIDE", "47"))
TITLE = "Parser tests"
LESSON = {
    "content": "Run the tests with make check.",
    "evidence": [{"turn": 2, "quote": "run the tests with make check"}],
}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="disk.c needs Linux")


def model(request):
    if "You write the title" in request:
        return json.dumps({"action": "rename", "title": TITLE})
    if "notebook of guidelines" in request:
        return json.dumps({"guidelines": [LESSON] if "make check." in request else []})
    return "Task: test the parser\nState: green\nNext: release"


class Day:
    """Every durable operation in a row. What fails is tried once more, as its user would."""

    def __init__(self, hermes, adapter, faulty):
        self.hermes, self.adapter, self.faulty = hermes, adapter, faulty
        self.notes = []

    def live(self):
        self.command("work")
        self.turn("old", "Check that the parser works.")
        self.turn("old", "No, run the tests with make check.")
        self.hint("old", "session_closed")
        self.command("work")
        self.command("guidelines", "add", "Deploy from main.")
        self.command("guidelines", "add", "Avoid tabs.")
        self.command("guidelines", "forget", "avoid-tabs")
        self.command("config", "inject_chars", "1400")
        self.command("handoff", "start", "old")
        self.turn("new", "Go on.", is_first=True)
        self.turn("new", "Go on, please.")
        self.command("work")

    def check(self):
        if self.faulty:
            self.faulty.disarm()
        self.turn("new", "And now?")
        work, ask = self.command("work"), self.adapter.command
        assert (work["errors"], work["waiting"]) == ([], 0)
        assert len(self.notes) == 1
        assert self.hermes.title("old") == TITLE
        for session in ("old", "new"):
            changes = ask("titles", "history", session)["history"]
            assert [change["title"] for change in changes] == [self.hermes.title(session)]
        lessons = {it["id"]: it["support"] for it in ask("guidelines", "list")["guidelines"]}
        assert sorted(lessons) == ["deploy-from-main", "run-the-tests-with-make-check"]
        assert lessons["run-the-tests-with-make-check"] == 1
        files = (self.hermes.home / "evolve/entities").rglob("*.md")
        assert sorted(file.stem for file in files) == sorted(lessons)
        assert ask("config", "inject_chars")["value"] == 1400
        assert [hit["session_id"] for hit in ask("search", "parser")["results"]][:1] == ["old"]
        assert self.adapter.close() == 0
        assert not list(self.hermes.data.glob("damaged-*"))
        with contextlib.closing(sqlite3.connect(self.hermes.data / "clew.db")) as store:
            assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

    def command(self, *words):
        answer = self.attempt(lambda: self.adapter.command(*words))
        if answer is None or answer.get("errors"):
            try:
                answer = self.adapter.command(*words)
            except Refused:
                # The first try may have done it.
                assert "forget" in words
        return answer

    def turn(self, session, text, is_first=False):
        turn = {"text": text, "is_first": is_first, "can_carry": True, "in_context": self.notes}
        who = {"caller": caller(session)}
        advice = self.attempt(lambda: self.adapter.request("turn/start", **who, **turn))
        store_turn(self.hermes.home, session, text, "Done.")
        if advice:
            self.notes += [advice["context"]] * advice["context"].count("<clew-handoff>")
            receipts = advice["receipts"]
            self.attempt(lambda: self.adapter.request("turn/delivered", **who, receipts=receipts))
        self.hint(session, "turn_ended", completed=True)

    def hint(self, session, kind, **fields):
        """Hermes never repeats an event."""
        self.attempt(lambda: self.adapter.event(session, kind, **fields))

    def attempt(self, action):
        try:
            answer = action()
        except Gone:
            assert self.adapter.close() in (0, -signal.SIGKILL)
            self.adapter, answer = Adapter(self.hermes, model), None
        except Refused:
            answer = None
        if self.faulty:
            self.faulty.mend()
        return answer


@pytest.fixture
def days(bare_hermes):
    """Lives a day in a fresh copy of one profile, with the adapter that `start` returns."""
    hermes, pristine = bare_hermes, bare_hermes.scratch / "pristine"
    hermes.settings({"embeddings": False})
    hermes.seed({"turns": [("The wombat rollout uses port 7443", "Noted.")], "days_ago": 9})
    shutil.copytree(hermes.home, pristine)

    def live(start, faulty=None):
        for entry in hermes.home.iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        shutil.copytree(pristine, hermes.home, dirs_exist_ok=True)
        day = Day(hermes, start(hermes, model), faulty)
        try:
            day.live()
            day.check()
        finally:
            day.adapter.close()

    return live


@pytest.mark.parametrize("fault", ["kill", "full"])
def test_the_engine_is_killed_or_the_disk_fills_at_a_write(bare_hermes, days, fault):
    library = disk.build(bare_hermes.scratch)

    for step in itertools.count(STRIDE, STRIDE):
        print(f"step {step}")
        faulty = disk.Disk(bare_hermes, library, fault, step)
        days(functools.partial(Adapter, env=faulty.env), faulty)
        if not faulty.has_broken:
            break
    assert step > 100


def test_a_disk_without_room_for_the_stores_log_is_named(bare_hermes):
    bare_hermes.clew("guidelines", "add", "Deploy from main.")
    full = disk.Disk(bare_hermes, disk.build(bare_hermes.scratch), "full", 1)

    with Adapter(bare_hermes, env=full.env) as engine, pytest.raises(Refused, match="free space"):
        engine.command("guidelines", "list")


def test_hermes_dies_before_and_after_each_thing_that_it_is_asked(bare_hermes, days):
    class Mortal(Adapter):
        def serve(self, frame):
            self.step()
            answer = super().serve(frame)
            self.step()
            return answer

        def step(self):
            if next(steps) == last:
                raise Gone

    for last in itertools.count():
        print(f"step {last}")
        steps = itertools.count()
        days(Mortal)
        if next(steps) <= last:
            break
    assert last >= 10
