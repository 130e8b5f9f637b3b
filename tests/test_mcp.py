"""`clew mcp`, through the official Python client."""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

import pytest

from harness import Hermes, wait_for
from harness.hermes import CLEW
from test_sources import KILN, write_claude_code


async def use(hermes: Hermes, client: Any) -> None:
    async def call(tool: str, fails: bool = False, **arguments: Any) -> str:
        result = await client.call_tool(tool, arguments)
        assert result.is_error == fails, result
        return result.content[0].text

    async def found(**arguments: Any) -> list[str]:
        results = json.loads(await call("session_search", **arguments))["results"]
        return [hit["session_id"] for hit in results]

    tools = (await client.list_tools()).tools
    names = ["session_search", "session_read", "guidelines_recall", "handoff_draft"]
    assert [tool.name for tool in tools if tool.annotations.read_only_hint] == names

    write_claude_code(hermes, "asking", "What made the glaze craze?")
    assert await found(query="glaze craze", project=".", summarize=True) == ["claude-code:kiln"]
    write_claude_code(hermes, "loom", "How wide is the warp?", "Ninety threads. " * 900)
    assert (await found(query="warp"))[0] == "claude-code:loom"
    read = await call("session_read", session_id="loom", turn="1")
    assert "Ninety threads." in read
    assert len(read) <= 6000
    assert "pnpm" in await call("guidelines_recall", task="install the packages")
    assert "uv" not in await call("guidelines_recall", task="install the packages")
    there = await call(
        "guidelines_recall", task="install the wheels", project=str(hermes.workdir / "otter")
    )
    assert "with uv" in there
    note = await call("handoff_draft", session_id="kiln", goal="fire it again")
    assert note.startswith("<clew-handoff>")
    assert "Never open the kiln early." in note

    assert "`task` is missing" in await call("guidelines_recall", fails=True)
    assert "not a time" in await call("session_search", fails=True, query="glaze", after="soon")
    hermes.clew("exclude", "kiln")
    assert "kept out" in await call("handoff_draft", fails=True, session_id="kiln")
    assert "claude-code:kiln" not in await found(query="glaze craze")


def test_an_agent_searches_reads_recalls_and_drafts(
    bare_hermes: Hermes, monkeypatch: pytest.MonkeyPatch
) -> None:
    # `cargo xtask test` installs the client there.
    monkeypatch.setattr(sys, "path", [*sys.path, str(Path(sys.prefix, "mcp-client"))])
    from mcp import ClientSession, StdioServerParameters, stdio_client
    from mcp.types import Implementation

    hermes = bare_hermes
    write_claude_code(hermes, "kiln", *KILN)
    hermes.clew("sources", "add", "claude-code")
    hermes.clew("guidelines", "add", "Install packages with pnpm.")
    (hermes.workdir / "otter").mkdir()
    hermes.clew("guidelines", "add", "Install wheels with uv.", "--project", "otter")
    tasks = hermes.clew("status")["tasks"]
    server = StdioServerParameters(
        command=str(CLEW), args=["mcp"], env=hermes.env, cwd=hermes.workdir
    )
    agent = Implementation(name="claude-code", version="1")

    async def connect() -> None:
        async with (
            stdio_client(server) as streams,
            ClientSession(*streams, client_info=agent) as client,
        ):
            await client.initialize()
            await use(hermes, client)

    asyncio.run(connect())

    wait_for(lambda: not hermes.engines(), "the server to end with its client")
    # The client may have killed it. This one only closes its input.
    assert hermes.run_clew("mcp").stdout == ""
    status = hermes.clew("status")
    assert (status["tasks"], status["today"]["calls"]) == (tasks, 0)
