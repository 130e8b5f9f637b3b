"""adapter.json: what only the adapter can know, for `clew status` and `clew doctor`."""

import contextlib
import json
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from . import process
from .declared import DECLARED, Json
from .rpc import log

_writing = threading.Lock()


class Fault(NamedTuple):
    problem: str
    fix: str

    def __str__(self) -> str:
        return f"{self.problem}. {self.fix}"


class Report:
    """Several processes share the file, so each change is made to a fresh reading of it."""

    def __init__(self, home: Path) -> None:
        self._file = home / "plugin-data" / "clew" / "adapter.json"
        self._owners: dict[str, bool] = {}

    def started(self, versions: Json) -> None:
        def change(report: Json) -> None:
            report["versions"] = versions
            _fallbacks(report)
            if isinstance(report.get("fault"), dict):
                report["fault"]["recovered"] = True

        self._update(change)

    def fault(self, fault: Fault) -> None:
        log.warning("%s", fault)
        entry = {**fault._asdict(), "at": int(time.time()), "recovered": False}
        self._update(lambda report: report.update(fault=entry))

    def late_turn(self, deadline: float) -> None:
        entry = {"at": int(time.time()), "deadline_ms": round(deadline * 1000)}
        self._update(lambda report: report.update(late_turn=entry))

    def fallback(self, loss: str, cause: str) -> None:
        self._update(lambda report: _fallbacks(report).update({loss: cause}))

    def remember_owner(self, account: str, is_owner: bool) -> None:
        if self._owners.get(account) == is_owner:
            return

        def change(report: Json) -> None:
            owners = _section(report, "owners")
            if is_owner:
                owners[account] = True
            else:
                owners.pop(account, None)

        # On Windows a write fails while another process reads the file. The next turn tries again.
        if self._update(change):
            self._owners[account] = is_owner

    def was_owner(self, account: str) -> bool:
        return _section(self._read(), "owners").get(account) is True

    def _read(self) -> Json:
        try:
            report = json.loads(self._file.read_bytes())
        except (OSError, ValueError):
            return {}
        return report if isinstance(report, dict) else {}

    def _update(self, change: Callable[[Json], None]) -> bool:
        with _writing:
            report = self._read()
            before = json.dumps(report, indent=1)
            change(report)
            if (after := json.dumps(report, indent=1)) != before:
                try:
                    _replace(self._file, after)
                except OSError as error:
                    log.warning("Clew cannot write %s: %s", self._file, error)
                    return False
        return True


def _fallbacks(report: Json) -> Json:
    """Those met by other versions are dropped."""
    versions = [DECLARED["version"], process.hermes_version()]
    if report.get("fallbacks_met_by") != versions:
        report.update(fallbacks_met_by=versions, fallbacks={})
    return _section(report, "fallbacks")


def _section(report: Json, name: str) -> Json:
    section = report.get(name)
    report[name] = section = section if isinstance(section, dict) else {}
    return section


def _replace(file: Path, text: str) -> None:
    # One at a time: a profile that was deleted must not come back.
    for folder in (file.parent.parent, file.parent):
        if not folder.is_dir():
            folder.mkdir(mode=0o700, exist_ok=True)
            _give_to_owner_of_folder(folder)
    handle, draft = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}.")
    try:
        with open(handle, "w", encoding="utf-8") as output:
            output.write(text)
        _give_to_owner_of_folder(Path(draft))
        os.replace(draft, file)
    finally:
        Path(draft).unlink(missing_ok=True)


def _give_to_owner_of_folder(path: Path) -> None:
    """Only root can, and only root needs to."""
    if sys.platform != "win32":
        folder = path.parent.stat()
        with contextlib.suppress(OSError):
            os.lchown(path, folder.st_uid, folder.st_gid)
