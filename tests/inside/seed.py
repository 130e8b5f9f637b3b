"""Run by Hermes' Python: stores the chats on stdin through Hermes' own database class."""

import json
import sys

from hermes_state import SessionDB


def store(db, id, turns, title, at, source, **columns):
    db.create_session(id, source, **columns)
    texts = (text for turn in turns for text in turn)
    for number, text in enumerate(texts):
        role = "assistant" if number % 2 else "user"
        db.append_message(id, role, text, timestamp=at + number)
    started = "UPDATE sessions SET started_at = ? WHERE id = ?"
    db._execute_write(lambda connection: connection.execute(started, (at, id)))
    if title:
        db.set_session_title(id, title)


database = SessionDB()
for chat in json.load(sys.stdin)["chats"]:
    store(database, **chat)
database.close()
