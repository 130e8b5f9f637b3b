"""Compares the transcripts in the manual with what Clew really prints.

A `console` block holds commands for the sample profile, and a `text demo` block steps of the demo.
In their output `…` stands for any text, and on a line of its own for any lines.

With CLEW_REWRITE_MANUAL=1, an output that differs is replaced by the real one, whole.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path

from demo import sample

REPOSITORY = Path(__file__).parent.parent
PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])

COMMAND = r"^(\$ (?:.*\\\n)*.*)\n"
DEMO_STEP = r"^( +(?:you|\$)  .*)\n"

_MONTH = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_FIXED_IDS = "|".join(chat.id for chat in sample.HISTORY)
#: What differs from run to run.
_VOLATILE = {
    "<id>": rf"(?!{_FIXED_IDS})\d{{8}}_\d{{6}}_[0-9a-f]{{6}}",
    "<time>": rf"\d{{4}}-\d\d-\d\d( \d\d:\d\d)?|\b\d\d? ({_MONTH})\b( \d{{4}})?"
    r"|\d+ \w+ ago|just now",
    "<version>": r"(?<=Clew )\d+\.\d+\.\d+",
}


def compare(page: Path, language: str, prompt: str, run: Callable[[str], str]) -> list[str]:
    """Describe each output on the page that differs from what `run` gives for its prompt."""
    differences = []

    def corrected(block: re.Match[str]) -> str:
        before, *steps = re.split(prompt, block[1], flags=re.M)
        assert steps and not before, f"{page.name}: a {language} block must open with a prompt"
        text = ""
        for line, shown in zip(steps[::2], steps[1::2], strict=True):
            real = "".join(f"{it.rstrip()}\n" for it in run(line).rstrip().splitlines())
            agrees = matches(shown, real)
            if not agrees:
                differences.append(f"{page.name}: {line}\n--- shown\n{shown}--- real\n{real}")
            text += f"{line}\n{shown if agrees else real}"
        return f"```{language}\n{text}```"

    text = page.read_text(encoding="utf-8")
    text = re.sub(rf"^```{language}\n(.*?)^```$", corrected, text, flags=re.M | re.S)
    if differences and os.environ.get("CLEW_REWRITE_MANUAL"):
        page.write_text(text, encoding="utf-8")
        return []
    return differences


def matches(shown: str, real: str) -> bool:
    lines = _normalised(shown).rstrip().splitlines()
    return re.fullmatch("".join(map(_pattern, lines)), _normalised(real)) is not None


def assert_none(differences: list[str]) -> None:
    advice = "If Clew is right, run this test again with CLEW_REWRITE_MANUAL=1."
    assert not differences, "\n".join([*differences, advice])


def check_against_demo(transcript: str) -> None:
    _, *steps = re.split(DEMO_STEP, re.sub(r"\n== .*\n\n", "", transcript), flags=re.M)
    outputs = dict(zip(steps[::2], steps[1::2], strict=True))

    def output(line: str) -> str:
        assert line in outputs, f"the demo has no step {line!r}"
        return outputs[line]

    assert_none([it for page in PAGES for it in compare(page, "text demo", DEMO_STEP, output)])


def _normalised(text: str) -> str:
    for name, pattern in _VOLATILE.items():
        text = re.sub(pattern, name, text)
    return text


def _pattern(line: str) -> str:
    if line.strip() == "…":
        return r"(?:.*\n)*"
    exact = re.escape(line).replace("…", ".*")
    return re.sub(r"\b0\\\.(\d\d)\b", _nearby_scores, exact) + r"\n"


def _nearby_scores(score: re.Match[str]) -> str:
    """Processors round the embedding model's sums differently."""
    nearby = (re.escape(f"{(int(score[1]) + step) / 100:.2f}") for step in range(-2, 3))
    return f"(?:{'|'.join(nearby)})"
