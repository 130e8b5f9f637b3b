"""Writes to state.db, always through Hermes' own connection class."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..declared import Json
from ..rpc import HostError
from .fallback import or_lose


@contextlib.contextmanager
def session_db(home: Path) -> Iterator[Any]:
    path = home / "state.db"
    # Opening would create it.
    if not path.exists() or path.stat().st_size == 0:
        raise HostError(f"{path} is missing or empty")
    try:
        from hermes_state_registry import acquire, release
    except ImportError:
        from hermes_state import SessionDB as acquire

        release = acquire.close
    db = acquire(path)
    try:
        yield db
    finally:
        release(db)


def swap_title(home: Path, swap: Json) -> str:
    with session_db(home) as db:
        title = db.sanitize_title(swap["title"])
        with or_lose("Titles are given once and then stay"):
            try:
                return str(db._execute_write(lambda sql: _compare_and_swap(sql, swap, title)))
            except sqlite3.IntegrityError:
                return "taken"
        return _fill_if_empty(db, swap, title)


def _compare_and_swap(sql: sqlite3.Connection, swap: Json, title: str | None) -> str:
    cursor = sql.execute("SELECT * FROM sessions WHERE id = ?", (swap["session"],))
    columns = [column[0] for column in cursor.description]
    row = dict(zip(columns, cursor.fetchone() or (), strict=False))
    if not row or row["title"] != swap["expected"]:
        return "stale"
    if "title_source" in row:
        # A hidden session's title is its identity.
        if row["title_source"] != swap["expected_source"] or row.get("hidden"):
            return "stale"
        source = swap["source"] if title else None
        sql.execute("UPDATE sessions SET title_source = ? WHERE id = ?", (source, swap["session"]))
    sql.execute("UPDATE sessions SET title = ? WHERE id = ?", (title, swap["session"]))
    return "written"


def _fill_if_empty(db: Any, swap: Json, title: str | None) -> str:
    if swap["expected"] is not None:
        raise HostError("this Hermes has no safe way to replace a title")
    try:
        if hasattr(db, "set_auto_title"):
            written = db.set_auto_title(swap["session"], title, source="llm")
        else:
            written = db.set_auto_title_if_empty(swap["session"], title)
    except ValueError:
        return "taken"
    return "written" if written else "stale"
