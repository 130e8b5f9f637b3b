"""`cargo xtask bench turns`: the time that Clew adds to real turns, against another build."""

import argparse
import contextlib
import json
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench_adapter import furnish
from harness import Hermes, Model
from harness.hermes import CLEW, HARNESS

Record = dict[str, Any]


def records(file: Path) -> list[Record]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def turns(chats: list[Record]) -> Iterator[Record]:
    for chat in chats:
        messages = chat["messages"]
        starts = [at for at, message in enumerate(messages) if message["role"] == "user"]
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            yield {"session": chat["id"], "cwd": chat["cwd"], "messages": messages[start:end]}


def install(hermes: Hermes, program: Path, options: argparse.Namespace) -> None:
    """The data's skills and guidelines, and generated ones up to the numbers asked for."""
    skills = records(options.data / "route-hermes/skills.jsonl")
    guidelines = records(options.data / "real-coding/lessons.jsonl")
    furnish(hermes, options.skills - len(skills), options.guidelines - len(guidelines))
    for skill in skills:
        hermes.add_skill(skill["name"], skill["description"], skill["body"], tags=skill["tags"])
    for number, guideline in enumerate(guidelines):
        text = f"---\ntrigger: {json.dumps(guideline['trigger'])}\n---\n\n{guideline['content']}\n"
        (hermes.home / f"evolve/entities/guideline/real-{number}.md").write_text(text)
    hermes.execute(program, "setup", "--yes", "--hermes", hermes.executable, timeout=None)
    # Between a person's turns, the last look at the skills has always expired.
    hermes.settings({"search_recall": True, "skills_scan_ttl": 0})


class Side:
    """One build, inside a Hermes of its own."""

    def __init__(self, hermes: Hermes) -> None:
        script = HARNESS.parent / "inside/stored_turns.py"
        pipes: Record = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(
            [hermes.interpreter, script], env=hermes.env, cwd=hermes.workdir, **pipes
        )
        hermes.started.append(self.process)
        self.results: list[tuple[float, bool]] = []

    def take(self, turn: Record) -> None:
        assert self.process.stdin
        assert self.process.stdout
        print(json.dumps(turn), file=self.process.stdin, flush=True)
        self.results.append(json.loads(self.process.stdout.readline()))

    def __str__(self) -> str:
        times, added = zip(*self.results, strict=True)
        cuts = statistics.quantiles(times, n=20, method="inclusive")
        return f"{cuts[9]:.1f} / {cuts[18]:.1f} ms; a hint on {sum(added)} of {len(added)} turns"


def main() -> None:
    parser = argparse.ArgumentParser(prog="cargo xtask bench turns", description=__doc__)
    parser.add_argument("data", type=Path, help="holds real-coding and route-hermes")
    parser.add_argument("--against", type=Path, help="another build of clew")
    parser.add_argument("--skills", type=int, default=1000)
    parser.add_argument("--guidelines", type=int, default=5000)
    parser.add_argument("--chats", type=int, default=50)
    options = parser.parse_args()
    chats = records(options.data / "real-coding/chats.jsonl")[: options.chats]
    with contextlib.ExitStack() as stack:
        model, sides = stack.enter_context(contextlib.closing(Model())), {}
        for program in filter(None, (CLEW, options.against)):
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            hermes = stack.enter_context(contextlib.closing(Hermes(scratch, model)))
            install(hermes, program.absolute(), options)
            sides[program] = Side(hermes)
        for side in sides.values():
            greeting = [{"role": "user", "content": "hello"}]
            side.take({"session": "greeting", "cwd": None, "messages": greeting})
            side.results.clear()
        for turn in turns(chats):
            for side in sides.values():
                side.take(turn)
    print(f"Added to a turn with {options.skills} skills and {options.guidelines} guidelines")
    for program, side in sides.items():
        print(f"p50 / p95 of {program}: {side}")


if __name__ == "__main__":
    main()
