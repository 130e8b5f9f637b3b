"""Run by Hermes' Python: stores the sample's chats through Hermes' own database class."""

import json
import sys
from typing import Any

from hermes_state import SessionDB


def store(db: SessionDB, id: str, title: str, cwd: str, messages: list[dict[str, Any]]) -> None:
    db.create_session(id, "cli", cwd=cwd)
    for message in messages:
        db.append_message(id, **message)
    started = "UPDATE sessions SET started_at = ? WHERE id = ?"
    db._execute_write(lambda sql: sql.execute(started, (messages[0]["timestamp"], id)))
    db.set_session_title(id, title)


database = SessionDB()
for chat in json.load(sys.stdin):
    store(database, **chat)
database.close()
