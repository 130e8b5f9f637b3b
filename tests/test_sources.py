"""Other agents' chats: in real Hermes, and on a machine without it."""

import json
import os
import shutil
from datetime import UTC, datetime
from pathlib import Path

from harness import Hermes, wait_for
from harness.hermes import CLEW

KILN = ("Why does the glaze craze? Never open the kiln early.", "It cooled too fast.")


def write_claude_code(hermes: Hermes, session: str, *texts: str) -> None:
    """Stores a chat where Claude Code would, with the user and the agent taking turns."""
    file = Path(hermes.env["HOME"], ".claude/projects/-work", f"{session}.jsonl")
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w") as lines:
        for place, text in enumerate(texts):
            role = "assistant" if place % 2 else "user"
            record = {
                "type": role,
                "sessionId": session,
                "uuid": f"{session}-{place}",
                "cwd": str(hermes.workdir),
                "timestamp": datetime.now(UTC).isoformat(),
                "message": {"role": role, "content": text},
            }
            print(json.dumps(record), file=lines)


def test_clew_works_without_hermes_and_carries_on_in_it(bare_hermes: Hermes) -> None:
    hermes = bare_hermes
    write_claude_code(hermes, "kiln", *KILN)
    config = (hermes.home / "config.yaml").read_text()
    catalogue = (hermes.home / "models_dev_cache.json").read_text()
    shutil.rmtree(hermes.home)
    assert not shutil.which("hermes", path=f"{os.defpath}:{CLEW.parent}")

    [profile] = hermes.clew("setup", "--yes")["profiles"]
    assert profile["embeddings"]
    assert [found["kind"] for found in profile["sources_found"]] == ["claude-code"]
    assert hermes.clew("sources", "list")["sources"] == []
    shutil.rmtree(hermes.home)
    assert "--keep" in hermes.run_clew("sources", "add", "claude-code").stdout
    [hit] = hermes.clew("search", "cracks in pottery coating")["results"]
    assert hit["resume"].endswith("claude --resume kiln")
    assert hermes.clew("status")["findings"] == hermes.clew("doctor")["findings"] == []

    (hermes.home / "config.yaml").write_text(config)
    (hermes.home / "models_dev_cache.json").write_text(catalogue)
    cli = hermes.install().cli()
    write_claude_code(hermes, "loom", "How wide is the warp?", "Ninety threads.")
    found = cli.call_tool("session_search", query="warp")
    assert "Ninety threads." in json.dumps(found["results"][0])

    cli.type("/relay no-model claude-code:kiln")
    [opening] = wait_for(
        lambda: [it for it in hermes.model.requests if it.is_chat and "<clew-handoff>" in it.text],
        "a chat that starts with the note",
    )
    assert "Never open the kiln early." in opening.text
    assert "Ninety threads." not in opening.text
