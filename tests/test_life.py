"""A profile is cloned, moved, restored, deleted and visited by root, with Hermes' own commands."""

import copy
import json
import os
import shutil

import pytest

from harness.adapter import Adapter, store_turn

LESSON = "Water the ferns with rain water."
FINDINGS = {"guidelines": [{"content": LESSON, "evidence": [{"turn": 2, "quote": "rain water"}]}]}
TRAJECTORY = "evolve/trajectories/ferns.jsonl"
NOBODY = 54321


@pytest.fixture
def taught(bare_hermes):
    """A profile with Clew, a chat, and the guideline that was learned from it."""
    hermes = bare_hermes
    hermes.settings({"embeddings": False, "titles": {"enabled": False}})
    hermes.seed({"turns": [("Which soil do orchids like?", "Bark.")]})
    hermes.install()
    store_turn(hermes.home, "ferns", "Plan the watering.", "I will use tap water.")
    store_turn(hermes.home, "ferns", "No, always water the ferns with rain water.", "Done.")
    with Adapter(hermes, lambda _: json.dumps(FINDINGS)) as engine:
        engine.command("work")
    assert (hermes.home / TRAJECTORY).exists()
    return hermes


def at(hermes, home):
    """The same installation, working in another folder."""
    moved = copy.copy(hermes)
    moved.home, moved.data = home, home / "plugin-data/clew"
    moved.env = hermes.env | {"HERMES_HOME": str(home)}
    return moved


def snapshot(home):
    """Any reader of state.db may start its log, and the program is too large to compare."""
    paths = (path for path in home.rglob("*") if not path.name.startswith("state.db-"))
    return {
        path: (path.stat().st_mode, path.is_file() and path.name != "clew" and path.read_bytes())
        for path in paths
        if "profiles" not in path.relative_to(home).parts
    }


def problems(report):
    return "\n".join(finding["problem"] for finding in report["findings"])


def test_a_copy_erases_its_own_files_and_none_of_the_originals(taught):
    twin = at(taught, shutil.copytree(taught.home, taught.scratch / "copy"))
    before = snapshot(taught.home)

    twin.run("sessions", "delete", "ferns", "--yes")
    twin.clew("work")

    assert not (twin.home / TRAJECTORY).exists()
    assert snapshot(taught.home) == before

    moved = at(taught, taught.home.rename(taught.scratch / "moved"))
    moved.run("sessions", "delete", "ferns", "--yes")
    moved.clew("work")

    assert not (moved.home / TRAJECTORY).exists()
    assert not taught.home.exists()


def test_a_clone_works_and_stays_away_once_it_is_renamed_or_deleted(taught):
    taught.run("profile", "create", "work", "--clone-all", "--no-alias")
    clone = at(taught, taught.home / "profiles/work")

    recalled = clone.run("clew", "guidelines", "recall", "water the ferns")
    assert LESSON in recalled.stdout
    assert "is missing, as in a clone" in problems(clone.clew("status"))

    outcome = clone.inside("outlive_profile", renamed="job")

    assert outcome == {"advised": [True, False]}
    assert not list((taught.home / "profiles").glob("*/plugin-data"))
    assert (taught.home / TRAJECTORY).exists()


def test_a_restored_profile_is_diagnosed_untouched_and_then_works_in_private(taught):
    archive = taught.scratch / "backup.zip"
    taught.run("backup", "--output", archive)
    restored = at(taught, taught.scratch / "restored")
    restored.run("import", archive, "--force")
    before = snapshot(restored.home)

    found = problems(restored.clew("doctor"))

    assert "is not executable" in found
    assert "Other users have access" in found
    assert snapshot(restored.home) == before

    assert LESSON in restored.run("clew", "guidelines", "recall", "water the ferns").stdout
    private = [restored.data / "clew.db", restored.home / TRAJECTORY]
    assert [file.stat().st_mode & 0o777 for file in private] == [0o600, 0o600]


def test_doctor_starts_the_engine_from_hermes_and_mends_what_keeps_it_from_starting(taught):
    (taught.home / "plugins/clew/adapter/rpc.py").write_text("def broken(")
    before = snapshot(taught.home)

    assert "does not start from Hermes" in problems(taught.clew("doctor", status=1))
    assert snapshot(taught.home) == before

    (taught.home / "bin/clew").unlink()
    mended = taught.clew("doctor", "--fix")
    assert (len(mended["fixed"]), mended["findings"]) == (2, [])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_files_that_root_writes_belong_to_the_profiles_user(taught):
    def roots():
        return [path for path in taught.home.rglob("*") if path.lstat().st_uid != NOBODY]

    shutil.rmtree(taught.data)
    (taught.home / "bin/clew").unlink()
    for path in [taught.home, *taught.home.rglob("*")]:
        os.lchown(path, NOBODY, NOBODY)

    taught.install()
    taught.clew("config", "inject_chars", "900")
    taught.clew("guidelines", "add", "Repot in spring.")
    assert taught.clew("search", "orchids")["results"]
    assert roots() == []

    with Adapter(taught) as engine:
        os.chown(taught.data / "clew.db", 0, 0)
        assert "Root owns" in problems(engine.command("doctor"))
        assert engine.command("doctor", "--fix")["ok"]
    assert roots() == []
