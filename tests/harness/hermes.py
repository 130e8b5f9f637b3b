"""A scratch Hermes profile, and the ways to run things in it."""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil
import yaml

from .chat import OneShot
from .cli import Cli
from .gateway import Gateway
from .tui import Backend
from .waiting import TIMEOUT, wait_for

HARNESS = Path(__file__).parent
REPOSITORY = HARNESS.parent.parent
HERMES = Path(os.environ.get("CLEW_TEST_HERMES") or Path(sys.executable).with_name("hermes"))
CLEW = Path(os.environ.get("CLEW_TEST_BIN") or REPOSITORY / "target/debug/clew").absolute()
DAY = 24 * 60 * 60

QUIET_CONFIG = {
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "approvals": {"destructive_slash_confirm": False},
    "model_catalog": {"enabled": False},
    "curator": {"enabled": False},
    "telemetry": {"shared_metrics": {"enabled": False, "offer_version": 2}},
    "lsp": {"enabled": False},
    # Hermes' own reviews would take the scripted replies.
    "memory": {"nudge_interval": 0},
    "skills": {"creation_nudge_interval": 0},
}


class Hermes:
    """A profile under `scratch` that talks to `model`. `install` adds Clew to it."""

    def __init__(self, scratch, model, profile=None):
        self.scratch = scratch
        self.model = model
        self.executable = HERMES
        self.interpreter = HERMES.with_name("python")
        self.home = scratch / "hermes" / (f"profiles/{profile}" if profile else "")
        self.data = self.home / "plugin-data/clew"
        self.workdir = scratch / "work"
        self.started = []
        self.env = _environment(scratch, self.home)
        for folder in (self.home, self.workdir, Path(self.env["HOME"])):
            folder.mkdir(parents=True, exist_ok=True)
        route = {"provider": "custom", "default": "scripted", "base_url": model.url}
        self.configure({"model": {**route, "api_key": "none", "context_length": 128_000}})
        self.configure(QUIET_CONFIG)
        # A catalogue on disk spares Hermes its attempts to fetch one.
        (self.home / "models_dev_cache.json").write_text('{"none": {"models": {}}}')

    # Preparing the profile

    def install(self, *flags):
        self.run_clew("setup", "--yes", "--hermes", self.executable, *flags)
        return self

    def profile(self, name):
        """Another profile of the same installation, with Clew installed."""
        return Hermes(self.scratch, self.model, name).install()

    @property
    def config(self):
        file = self.home / "config.yaml"
        return yaml.safe_load(file.read_text(encoding="utf-8")) if file.exists() else {}

    def configure(self, changes):
        """Merge `changes` into config.yaml."""
        draft = self.home / "config.yaml.new"
        draft.write_text(yaml.safe_dump(_merged(self.config, changes)))
        draft.replace(self.home / "config.yaml")

    def settings(self, changes):
        """Merge `changes` into Clew's own settings."""
        self.configure({"plugins": {"entries": {"clew": {"settings": changes}}}})

    def set_env(self, **variables):
        with (self.home / ".env").open("a") as file:
            file.writelines(f"{name}={value}\n" for name, value in variables.items())

    def install_helper(self, name):
        shutil.copytree(
            HARNESS / "plugins" / name, self.home / "plugins" / name, dirs_exist_ok=True
        )
        enabled = self.config.get("plugins", {}).get("enabled", [])
        self.configure({"plugins": {"enabled": sorted({*enabled, name})}})

    def add_skill(self, name, description, body="Follow the usual steps.", **front_matter):
        header = yaml.safe_dump({"name": name, "description": description, **front_matter})
        file = self.home / "skills" / name / "SKILL.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"---\n{header}---\n\n{body}\n", encoding="utf-8")
        return file

    def seed(self, *chats):
        """Store past chats and return their ids.

        A chat is `{"turns": [(request, reply), ...]}`, optionally with `title`, `days_ago`, and
        session columns such as `source`, `user_id`, `chat_id` and `chat_type`.
        """

        def complete(days_ago=1, **chat):
            at = time.time() - days_ago * DAY
            name = f"{time.strftime('%Y%m%d_%H%M%S', time.localtime(at))}_{uuid.uuid4().hex[:6]}"
            return {"id": name, "title": None, "source": "cli", "at": at, **chat}

        chats = [complete(**chat) for chat in chats]
        self.inside("seed", chats=chats)
        return [chat["id"] for chat in chats]

    # Surfaces

    def oneshot(self, resume=None):
        return OneShot(self, resume)

    def cli(self, resume=None):
        self.install_helper("witness")
        return Cli(self, resume)

    def tui(self):
        return Backend(self)

    def gateway(self, users=("alice",)):
        """A gateway that admits `users`. A sole user is the owner."""
        return Gateway(self, users)

    # Commands

    def clew(self, *arguments, **options):
        """Run `clew --json` and return what it printed, parsed."""
        return json.loads(self.run_clew("--json", *arguments, **options).stdout)

    def run_clew(self, *arguments, **options):
        return self.execute(CLEW, *arguments, **options)

    def run(self, *arguments, **options):
        return self.execute(self.executable, *arguments, **options)

    def python(self, code, **options):
        return self.execute(self.interpreter, "-c", code, **options)

    def inside(self, script, timeout=TIMEOUT, **plan):
        """Run tests/inside/SCRIPT.py in Hermes' Python, with JSON on its way in and out."""
        file = HARNESS.parent / "inside" / f"{script}.py"
        done = self.execute(self.interpreter, file, input=json.dumps(plan), timeout=timeout)
        return json.loads(done.stdout or "null")

    def execute(self, *command, status=0, input="", timeout=TIMEOUT):
        """Run a program to its end, which must be `status` unless that is None."""
        done = subprocess.run(
            list(map(str, command)),
            env=self.env,
            cwd=self.workdir,
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
            check=False,
        )
        assert status in (None, done.returncode), (
            f"{done.args} ended with {done.returncode}:\n{done.stdout}\n{done.stderr}"
        )
        return done

    # Looking at the result

    def query(self, sql, *parameters):
        uri = f"{(self.home / 'state.db').as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(uri, uri=True, timeout=TIMEOUT)) as connection:
            return connection.execute(sql, parameters).fetchall()

    def title(self, session_id):
        rows = self.query("SELECT title FROM sessions WHERE id = ?", session_id)
        return rows[0][0] if rows else None

    def engines(self):
        """Every Clew process that works under this test's scratch folder."""
        return [process for process in self._descendants() if process.info["name"] == "clew"]

    def close(self):
        """Kill every Hermes, and check that Clew leaves nothing behind."""
        for process in self.started:
            process.kill()
        try:
            wait_for(lambda: not self.engines(), "the engines to end with Hermes", timeout=30)
        finally:
            for process in self._descendants():
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        offences = Path(self.env["CLEW_TEST_OFFENCES"])
        assert not offences.exists(), offences.read_text()

    def _descendants(self):
        """Orphans too: they are known by a variable that only this test sets."""
        mark = self.env["CLEW_TEST_OFFENCES"]
        for process in psutil.process_iter(["name"]):
            with contextlib.suppress(psutil.Error):
                ours = process.info["name"].startswith(("clew", "hermes", "python"))
                if ours and process.environ().get("CLEW_TEST_OFFENCES") == mark:
                    yield process


def _environment(scratch, home):
    models = Path(os.environ.get("HF_HOME") or Path.home() / ".cache/huggingface") / "hub"
    return {
        "PATH": os.defpath,
        "HOME": str(scratch / "user"),
        "HERMES_HOME": str(home),
        "LANG": "C.UTF-8",
        "TERM": "xterm",
        "TZ": os.environ["TZ"],
        "PROMPT_TOOLKIT_NO_CPR": "1",
        "PYTHONPATH": str(HARNESS / "guard"),
        "CLEW_TEST_OFFENCES": str(scratch / "offences.txt"),
        "HF_HUB_CACHE": os.environ.get("HF_HUB_CACHE") or str(models),
        # Tests share their cores, and must not depend on how fast those are.
        "CLEW_TURN_DEADLINE_MS": "10000",
        "HF_HUB_OFFLINE": "1",
        "HERMES_DISABLE_LAZY_INSTALLS": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def _merged(base, changes):
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}
