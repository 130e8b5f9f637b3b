"""The demo's past chats and skills, and what its scripted model says beside the conversation."""

import json

HISTORY = [
    {
        "title": "Zigbee bulbs dropping off",
        "days_ago": 12,
        "turns": [
            (
                "The Zigbee bulbs in the hallway keep dropping off the network",
                "Your Wi-Fi overlaps with them. Move the Zigbee coordinator to channel 25.",
            ),
            ("That fixed it, all lamps respond now", "Good. Keep the router on channel 1 or 6."),
        ],
    },
    {
        "title": "Redis worker memory",
        "days_ago": 5,
        "turns": [
            ("The Redis worker keeps growing", "The leak is an unbounded pubsub buffer."),
            ("How do I cap it?", "Set client-output-buffer-limit pubsub 32mb 8mb 60."),
        ],
    },
    {
        "title": "Kyoto in April",
        "days_ago": 30,
        "turns": [("Plan two days in Kyoto", "Fushimi Inari at dawn, then Arashiyama and Gion.")],
    },
    {
        "title": "Steuererklärung",
        "days_ago": 45,
        "turns": [
            ("Welche Belege brauche ich für das Arbeitszimmer?", "Mietvertrag und Grundriss.")
        ],
    },
]

SKILLS = {
    "pdf-tools": "Merge, split and compress PDF files, and extract their text.",
    "release-notes": "Write release notes from the git log between two tags.",
    "meal-planner": "Plan a week of meals and make the shopping list.",
    "photo-sorter": "Sort photos into folders by date and remove duplicates.",
    "budget-sheet": "Turn bank statements into a monthly budget spreadsheet.",
}

BACKUP_WORK = [
    ("Restore last night's database backup. Never touch production.", "Restoring it on staging."),
    ("The backup restore fails on the orders table", "Its dump is truncated."),
    ("Restore the orders table from an older backup", "Tuesday's backup restored it."),
    ("Check the restored backup against the row counts", "All tables match but audit_log."),
    ("Why does the restored audit_log differ from the backup?", "I have not found out yet."),
]
CORRECTION = "No, always run the tests with make check, never with bare pytest."


def script(model):
    model.on_side("", _title)
    model.on_side("continue in a fresh chat", _SUMMARY)
    model.on_side("notebook of guidelines", _lessons)


_SUMMARY = (
    "Task: restore last night's database backup on staging\n"
    "State: in progress\n"
    "Done: the orders table came from Tuesday's backup, as the newest dump was truncated\n"
    "Next: find out why the row count of audit_log differs"
)


def _title(request):
    subjects = {
        "backup": "Database backup restore",
        "PDF": "Merging PDFs",
        "lights": "Smart lights fix",
    }
    title = next(
        (title for word, title in subjects.items() if word in request.prompt), "Parser tests"
    )
    if "<proposed-title>" in request.prompt:
        return json.dumps({"action": "approve", "title": title})
    is_clews = "under which a chat is listed" in request.text
    return json.dumps({"action": "rename", "title": title}) if is_clews else title


def _lessons(request):
    lesson = {
        "content": "Run the tests with `make check`, not with bare pytest.",
        "trigger": "running tests",
        "rationale": "The user corrected this.",
        "evidence": [{"turn": 2, "quote": "always run the tests with make check"}],
    }
    return json.dumps({"guidelines": [lesson] if "make check" in request.prompt else []})
