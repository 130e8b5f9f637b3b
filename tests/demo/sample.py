"""The made-up profile on which the demo and the manual's examples run."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from harness import Hermes

PROJECT = "code/heron"
DAY = 24 * 60 * 60


@dataclass
class Call:
    tool: str
    arguments: dict[str, str]
    result: dict[str, Any]


@dataclass
class Chat:
    id: str
    title: str
    days_ago: int
    #: Each is a request, the agent's tool calls and its reply.
    turns: list[tuple[str | Call, ...]]
    folder: str = ""


def shell(command: str, output: str = "", exit_code: int = 0) -> Call:
    return Call("terminal", {"command": command}, {"output": output, "exit_code": exit_code})


def patch(path: str, old: str, new: str) -> Call:
    return Call("patch", {"path": path, "old_string": old, "new_string": new}, {"success": True})


HISTORY = [
    Chat(
        "20261115_190400_5d10be",
        "Steuererklärung",
        45,
        [("Welche Belege brauche ich für das Arbeitszimmer?", "Mietvertrag und Grundriss.")],
    ),
    Chat(
        "20261130_211000_c07a41",
        "Kyoto in April",
        30,
        [("Plan two days in Kyoto", "Fushimi Inari at dawn, then Arashiyama and Gion.")],
    ),
    Chat(
        "20261208_183000_7be902",
        "Photo backup",
        22,
        [
            (
                "Restore the photo backup from the external disk",
                shell("restic -r /mnt/disk restore latest --target ~/Photos", "Restored 812 files"),
                "The photo backup is restored: 812 files from the latest snapshot.",
            ),
            (
                "Some photos from the backup are missing after the restore",
                "The latest snapshot skipped the raw photos. An older backup snapshot has them.",
            ),
            (
                "Restore the raw photos from that older snapshot",
                "The raw photos are restored from the older backup snapshot.",
            ),
            (
                "Why does my sourdough bread not rise?",
                "Sourdough bread needs a lively starter and a warm place to rise.",
            ),
            (
                "How often should I feed the sourdough starter?",
                "Feed the starter flour and water twice a day before you bake bread.",
            ),
            (
                "How long should the sourdough rise after that?",
                "Let the dough rise for five hours, then bake the bread in a hot pot.",
            ),
            (
                "Can the sourdough rise in the fridge overnight?",
                "Yes. A cold rise makes the dough easier to shape and the bread more sour.",
            ),
        ],
    ),
    Chat(
        "20261214_200500_31f6d8",
        "Zigbee bulbs dropping off",
        16,
        [
            (
                "The Zigbee bulbs in the hallway keep dropping off the network",
                "Your Wi-Fi overlaps with them. Move the Zigbee coordinator to channel 25.",
            ),
            ("That fixed it, all lamps respond now", "Good. Keep the router on channel 1 or 6."),
        ],
    ),
    Chat(
        "20261218_091500_ab12cd",
        "Redis worker memory",
        12,
        [
            (
                "The Redis worker keeps growing until it is killed",
                shell("redis-cli client list type pubsub", "id=7 name=mailer omem=1932735283"),
                patch("deploy/redis.conf", "pubsub 0 0 0", "pubsub 64mb 16mb 60"),
                "The leak is an unbounded pubsub buffer. I have capped it at 64 MB.",
            ),
            (
                "No, make that 256 MB",
                patch("deploy/redis.conf", "pubsub 64mb", "pubsub 256mb"),
                "The cap is now 256 MB.",
            ),
        ],
        PROJECT,
    ),
    Chat(
        "20261221_081000_e4a7f3",
        "Lab results",
        9,
        [("What does ferritin mean in my lab results?", "It shows how much iron you store.")],
    ),
    Chat(
        "20261224_140000_90c2e5",
        "Handbook",
        6,
        [
            ("merge these PDFs into one handbook", "The handbook has 48 pages."),
            ("thanks", "You are welcome."),
            (
                "link it from the menu",
                patch("site/index.html", "</nav>", '<a href="handbook.pdf">Handbook</a></nav>'),
                shell("git commit -am Handbook", "1 file changed, 1 insertion(+)"),
                "The menu links to the handbook.",
            ),
        ],
        PROJECT,
    ),
    Chat(
        "20261228_103000_f58b17",
        "Orders export",
        2,
        [
            (
                "Add a CSV export for orders. Never change the database schema.",
                patch("shop/export.py", "", "def export_orders(file): ..."),
                "We will stream the rows, because a year of orders does not fit in memory.",
            ),
            (
                "Test the export. We still need to document the columns.",
                patch("tests/test_export.py", "", "def test_refunds(): ..."),
                shell("make check", "FAILED tests/test_export.py::test_refunds - KeyError", 2),
                "The export fails on refunds, which have no total. Next I will give them one.",
            ),
        ],
        PROJECT,
    ),
]

CLAUDE_CODE = Chat(
    "6f1c2a9e-40d7-4b6a-9c55-0e8d3b7a21f4",
    "Certificate renewal",
    8,
    [
        (
            "The TLS certificate of the shop did not renew",
            "Port 80 was closed, so the challenge failed. I opened it and ran certbot renew.",
        )
    ],
    PROJECT,
)

SKILLS = {
    "pdf-tools": "Merge, split and compress PDF files, and extract their text.",
    "release-notes": "Write release notes from the git log between two tags.",
    "meal-planner": "Plan a week of meals and make the shopping list.",
    "photo-sorter": "Sort photos into folders by date and remove duplicates.",
    "budget-sheet": "Turn bank statements into a monthly budget spreadsheet.",
    "changelog": "Write release notes from the git log between tags.",
    "helper": "Helps with tasks.",
}

#: A habit, one for a task and one for an action, by the names of their files.
GUIDELINES = {
    "keep-answers-short": ("Keep answers short.", {"kind": "habit"}),
    "weights-in-grams": ("Give weights in grams.", {"trigger": "writing a recipe"}),
    "lint-first": (
        "Run `make lint` before committing.",
        {"on_command": "^git commit", "project": f"~/{PROJECT}"},
    ),
}


def build(hermes: Hermes) -> None:
    """Fill the profile, install Clew, and make the project the working folder."""
    home = Path(hermes.env["HOME"])
    hermes.workdir = home / PROJECT
    (hermes.workdir / ".git").mkdir(parents=True)
    chats = [
        {"id": it.id, "title": it.title, "cwd": str(home / it.folder), "messages": [*_rows(it)]}
        for it in HISTORY
    ]
    store = Path(__file__).with_name("store.py")
    hermes.execute(hermes.interpreter, store, input=json.dumps(chats))
    _write_claude_code(home, CLAUDE_CODE)
    for name, description in SKILLS.items():
        hermes.add_skill(name, description)
    folder = hermes.home / "evolve/entities/guideline"
    folder.mkdir(parents=True)
    for name, (content, fields) in GUIDELINES.items():
        header = "".join(f"{key}: {value}\n" for key, value in fields.items())
        (folder / f"{name}.md").write_text(f"---\n{header}---\n\n{content}\n")
    hermes.settings({"skills_write_examples": False})
    hermes.install().run_clew("index")


def at_home(hermes: Hermes, text: str) -> str:
    """The text with the scratch folders under the names that they have on a user's machine."""
    text = text.replace(str(hermes.home), "/home/you/.hermes")
    return text.replace(hermes.env["HOME"], "/home/you")


def _rows(chat: Chat) -> Iterator[dict[str, Any]]:
    start = time.time() - chat.days_ago * DAY - 3600
    for number, (request, *calls, reply) in enumerate(chat.turns):
        at = start + 60 * number
        yield {"role": "user", "content": request, "timestamp": at}
        for place, call in enumerate(calls):
            id = f"call_{number}_{place}"
            function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
            asked = [{"id": id, "type": "function", "function": function}]
            yield {"role": "assistant", "tool_calls": asked, "timestamp": at + 2 * place + 1}
            yield {
                "role": "tool",
                "content": json.dumps(call.result),
                "tool_name": call.tool,
                "tool_call_id": id,
                "timestamp": at + 2 * place + 2,
            }
        yield {"role": "assistant", "content": reply, "timestamp": at + 30}


def _write_claude_code(home: Path, chat: Chat) -> None:
    records = [
        {
            "type": row["role"],
            "sessionId": chat.id,
            "uuid": f"{chat.id}-{place}",
            "cwd": str(home / chat.folder),
            "timestamp": datetime.fromtimestamp(row["timestamp"], UTC).isoformat(),
            "message": {"role": row["role"], "content": row["content"]},
        }
        for place, row in enumerate(_rows(chat))
    ]
    records.append({"type": "ai-title", "sessionId": chat.id, "aiTitle": chat.title})
    file = home / ".claude/projects/heron" / f"{chat.id}.jsonl"
    file.parent.mkdir(parents=True)
    file.write_text("".join(f"{json.dumps(record)}\n" for record in records))
