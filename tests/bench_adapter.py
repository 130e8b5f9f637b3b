"""`cargo xtask bench adapter`: the time that Clew adds, measured inside Hermes' process."""

import argparse
import contextlib
import random
import statistics
import tempfile
from pathlib import Path

from harness import Hermes, Model

VERBS = "merge deploy review convert schedule backup translate resize audit migrate".split()
THINGS = "invoice cluster contract playlist database photo calendar firmware recipe ledger".split()
PLACES = "staging kitchen warehouse archive laptop router studio office garden clinic".split()
MANNERS = "weekly quietly safely offline twice quickly nightly remotely manually early".split()
STARTS = 7
ACTIONS = 100


def sentences(seed, count):
    """Few words, so that each request matches many skills and guidelines: the slow case."""
    pick = random.Random(seed).choice
    return [
        f"{pick(VERBS)} the {pick(THINGS)} for the {pick(PLACES)} {pick(MANNERS)}, case {number}"
        for number in range(count)
    ]


def furnish(hermes, skills, guidelines):
    for number, text in enumerate(sentences(1, skills)):
        hermes.add_skill(f"{text.split()[0]}-{text.split()[2]}-{number}", f"Use to {text}.")
    folder = hermes.home / "evolve/entities/guideline"
    folder.mkdir(parents=True)
    pairs = zip(sentences(2, guidelines), sentences(3, guidelines), strict=True)
    for number, (trigger, advice) in enumerate(pairs):
        text = f"---\ntype: guideline\ntrigger: When asked to {trigger}\n---\n\nFirst {advice}.\n"
        (folder / f"lesson-{number}.md").write_text(text)
    for number in range(ACTIONS):
        text = f"---\non_command: \\btool{number} (push|sync)\\b\n---\n\nMind rule {number}.\n"
        (folder / f"action-{number}.md").write_text(text)


def probe(hermes, **plan):
    return hermes.inside("timed_turns", timeout=None, **plan)


def show(what, milliseconds, target):
    median, high = (
        statistics.quantiles(milliseconds, n=20, method="inclusive")[i] for i in (9, 18)
    )
    print(f"{what:<44}{median:>9.1f}{high:>9.1f}{target:>12}", flush=True)


def measure(hermes, options):
    requests = sentences(4, options.turns)
    probe(hermes, requests=requests[:1], settle=True)
    print(f"{options.skills} skills and {options.guidelines} guidelines; no model is called")
    print(f"{'ms':<44}{'median':>9}{'p95':>9}{'target':>12}")

    starts = [probe(hermes, requests=requests[:1]) for _ in range(STARTS)]
    show("Added to Hermes' start-up", [start["load"] for start in starts], "10")
    show("Engine start to first answer", [start["turns"][0] for start in starts], "150")

    early = probe(hermes, requests=requests, settle=True)
    show("Added to a turn", early["turns"], "25 at p95")
    late = probe(hermes, requests=requests, earlier_turns=2000, settle=True)
    show("Added to turn 2,000", late["turns"], "25 at p95")

    lines = [f"cd src && tool{n} sync --all 2>&1 | tail -n 30" for n in range(0, 1000, 5)]
    calls = probe(hermes, requests=requests[:1], commands=lines, settle=True)["calls"]
    show("Added to a tool call", [took for took, held in calls if not held], "2")
    show("Added to a tool call that is held", [took for took, held in calls if held], "2")

    talk = sentences(5, options.backfill)
    chats = (talk[start : start + 10] for start in range(0, len(talk), 10))
    hermes.seed(*({"turns": [(text, f"I will {text}. " * 8) for text in chat]} for chat in chats))
    busy = probe(hermes, requests=requests)
    show("Added to a turn during a backfill", busy["turns"][1:], "25 at p95")

    print(f"Turns with advice: {early['advised']} of {len(requests)}")
    print(f"Engine's CPU in the second after its turns: {early['cpu_after']:.0%} when caught up,")
    print(f"  {busy['cpu_after']:.0%} in the backfill run (near 0% would mean it had finished)")


def main():
    parser = argparse.ArgumentParser(prog="cargo xtask bench adapter", description=__doc__)
    parser.add_argument("--skills", type=int, default=1000)
    parser.add_argument("--guidelines", type=int, default=5000)
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--backfill", type=int, default=5000, help="past turns to index")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(Model()) as model:
        hermes = Hermes(Path(scratch), model).install()
        furnish(hermes, options.skills, options.guidelines)
        with contextlib.closing(hermes):
            measure(hermes, options)


if __name__ == "__main__":
    main()
