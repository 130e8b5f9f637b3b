"""Run by Hermes' Python: Hermes writes while engines, its own and others', read what it wrote."""

import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from hermes_cli import plugins
from hermes_state import SessionDB

PAUSE = 0.02


def search_until(done):
    adapter = sys.modules["hermes_plugins.clew"].load_adapter()
    while not done.wait(PAUSE):
        try:
            adapter.run_as_owner(["search", "ledger"])
        except adapter.EngineError as error:
            # Without a WAL it is the reader that gives way.
            if "locked" not in str(error):
                raise


def write_history(db, chats):
    for chat in range(chats):
        db.create_session(f"chat-{chat}", "cli")
        for turn in range(5):
            db.append_message(f"chat-{chat}", "user", f"check ledger entry{chat}x{turn}")
            db.append_message(f"chat-{chat}", "assistant", "It balances.")
            time.sleep(PAUSE)


def be_another_hermes():
    done = threading.Event()
    threading.Thread(target=lambda: (sys.stdin.read(), done.set())).start()
    print(flush=True)
    search_until(done)


def be_the_writer(journal, chats, others=0, has_clew=True):
    db = SessionDB()
    mode = db._conn.execute(f"PRAGMA journal_mode = {journal}").fetchone()[0]
    db.db_path.with_name("journal-mode-is-set").touch()
    command, pipe = [sys.executable, __file__, "reader"], subprocess.PIPE
    readers = [subprocess.Popen(command, stdin=pipe, stdout=pipe) for _ in range(others)]
    for reader in readers:
        reader.stdout.readline()
    done = threading.Event()
    with ThreadPoolExecutor() as pool:
        searching = pool.submit(search_until if has_clew else threading.Event.wait, done)
        try:
            write_history(db, chats)
        finally:
            done.set()
            for reader in readers:
                reader.stdin.close()
        searching.result()
    statuses = [reader.wait() for reader in readers]
    db.close()
    print(json.dumps({"journal": mode, "readers": statuses}))


plugins.discover_plugins()
if sys.argv[1:]:
    be_another_hermes()
else:
    be_the_writer(**json.load(sys.stdin))
