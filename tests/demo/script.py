"""What the demo's scripted model says when Clew asks it for a title, a summary or guidelines."""

import json
import re

from harness import Model, Request

SUMMARY = (
    "Task: restore last night's database backup on staging\n"
    "State: in progress\n"
    "Done: the orders table came from Tuesday's backup, as the newest dump was truncated\n"
    "Next: find out why the row count of audit_log differs"
)
TITLES = {"backup": "Database backup restore", "PDF": "Merging PDFs", "Redis": "Redis worker cap"}
GUIDELINE = {
    "content": "Run the tests with `make check`.",
    "trigger": "running tests",
    "rationale": "The user corrected this.",
    "evidence": [{"turn": 2, "quote": "always run the tests with make check"}],
}


def scripted_model() -> Model:
    model = Model()
    model.on_side("", _title)
    model.on_side("continue in a fresh chat", SUMMARY)
    model.on_side("notebook of guidelines", _guidelines)
    model.on_side("Compare a new guideline", _verdicts)
    return model


def _title(request: Request) -> str:
    fitting = (title for word, title in TITLES.items() if word in request.prompt)
    title = next(fitting, "Parser tests")
    if "<proposed-title>" in request.prompt:
        return json.dumps({"action": "approve", "title": title})
    is_clews = "under which a chat is listed" in request.text
    return json.dumps({"action": "rename", "title": title}) if is_clews else title


def _guidelines(request: Request) -> str:
    is_taught = "never with bare pytest" in request.prompt
    return json.dumps({"guidelines": [GUIDELINE] if is_taught else []})


def _verdicts(request: Request) -> str:
    numbers = map(int, re.findall(r"^(\d+)\. ", request.prompt, re.M))
    return json.dumps({"verdicts": [{"number": it, "relation": "different"} for it in numbers]})
