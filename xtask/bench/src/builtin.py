"""Asks Hermes' own session_search, and times each call."""

import json
import sys
import time
from pathlib import Path

from hermes_state import SessionDB
from tools.session_search_tool import session_search


def ask(database: SessionDB, query: str, limit: int) -> dict[str, object]:
    started = time.perf_counter()
    answer = session_search(query=query, limit=limit, db=database)
    elapsed = time.perf_counter() - started
    sessions = [hit["session_id"] for hit in json.loads(answer).get("results", [])]
    return {"sessions": sessions, "result": answer, "milliseconds": elapsed * 1e3}


def main() -> None:
    job = json.load(sys.stdin)
    database = SessionDB(db_path=Path(job["state_db"]))
    json.dump([ask(database, query, job["limit"]) for query in job["queries"]], sys.stdout)
    database.close()


main()
