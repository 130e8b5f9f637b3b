import argparse
import contextlib
import json
import sys
import tempfile
import textwrap
from pathlib import Path

import demo
from harness import Hermes, Model, call, wait_for, waiting

from . import real_model, sample


class Tour:
    def __init__(self, hermes):
        self.hermes = hermes
        self.cli = hermes.cli()

    def say(self, text, *script):
        show("you", text)
        turn = self.cli.say(text, *script)
        if error := getattr(self.hermes.model, "last_error", None):
            sys.exit(error)
        if turn.injected:
            show("Clew adds", turn.injected)
        for result in turn.tool_results:
            show("tool result", textwrap.shorten(result, 700, placeholder=" …"))
        last = (
            "SELECT content FROM messages WHERE session_id = ? AND role = 'assistant' ORDER BY id"
        )
        show("agent", self.hermes.query(last, self.cli.session_id)[-1][0] or "")
        self.wait_for_clew()
        return turn

    def command(self, line):
        show("you", line)
        self.cli.command(line)

    def terminal(self, *words):
        show("$", " ".join(("clew", *words)))
        show("", self.hermes.run_clew(*words, status=None).stdout)

    def wait_for_clew(self):
        """A person's pause between two messages, in which Clew's background work gets done."""
        self.cli.settle()
        self.hermes.run_clew("work", status=None, timeout=None)

    def search(self):
        """Search: a question as typed finds a chat that used other words"""
        question = "How did we fix the smart home lights in a past chat?"
        self.say(question, call("session_search", query=question), quote_best_hit)

    def skills(self):
        """Skills: the right one is named when it is needed, and small talk gets nothing"""
        self.command("/new")
        self.say("good morning", "Good morning!")
        self.say("merge these PDFs into one file", "I will use the pdf-tools skill for that.")

    def titles(self):
        """Titles: they follow a lasting change of subject"""
        show("title", self.cli.title or "none yet")
        for request, reply in sample.BACKUP_WORK:
            self.say(request, reply)
        show("title", self.cli.title or "none yet")

    def handoff(self):
        """Hand-off: a fresh chat starts where this one stopped"""
        old, earlier = self.cli.session_id, len(self.hermes.model.requests)
        self.command("/relay")
        wait_for(lambda: self.cli.settle() or self.cli.session_id != old, "the new chat")
        opening = [request for request in self.hermes.model.requests[earlier:] if request.is_chat]
        show("new chat", f"{self.cli.title}\n\n{opening[0].prompt}")
        self.command("/title My restore notes")
        self.say("Now compare the audit_log rows with the backup", "It lacks 12 rows.")
        show("title", f"{self.cli.title} (a title that you type stays)")

    def guidelines(self):
        """Guidelines: a correction is learned once, and recalled in a later chat"""
        self.command("/new")
        self.say("Check that the parser works", "I ran pytest.")
        self.say(sample.CORRECTION, "Done, with make check.")
        self.command("/new")
        self.wait_for_clew()
        for file in (self.hermes.home / "evolve").glob("entities/*/*.md"):
            show("file", f"{file.relative_to(self.hermes.home)}\n{file.read_text()}")
        self.say("run the tests", "Running make check.")

    def status(self):
        """What it cost"""
        self.terminal("status")


def quote_best_hit(request):
    hit = json.loads(request.tool_results[0])["results"][0]
    return f"That was in “{hit['title']}”."


def show(speaker, text):
    paragraphs = text.strip().splitlines()
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 86) or [""]]
    for number, line in enumerate(lines):
        # A real model's words must not reach the terminal as control codes.
        line = "".join(filter(str.isprintable, line))
        print(f"{'' if number else speaker:>11}  {line}".rstrip(), flush=True)


def choose_model():
    parser = argparse.ArgumentParser(
        prog="cargo xtask demo",
        description=demo.__doc__,
        epilog="A key for the server is read from CLEW_DEMO_API_KEY. A real model can use Hermes' "
        "search and skill tools, and no others.",
    )
    parser.add_argument("--base-url", help="an OpenAI-compatible server, in place of the script")
    parser.add_argument("--model", help="the model's name on that server")
    options = parser.parse_args()
    if bool(options.base_url) != bool(options.model):
        parser.error("--base-url and --model go together")
    if options.model:
        print(f"Real Hermes, real Clew, and {options.model} at {options.base_url}.")
        waiting.TIMEOUT = real_model.TIMEOUT
        return real_model.RealModel(options.base_url, options.model)
    print("Real Hermes and real Clew, in a scratch profile that is removed afterwards.")
    print(
        "The model is a SCRIPT on a loopback server: the agent's replies, the titles' wording, the"
    )
    print(
        "note's summary and the lesson's wording are canned. --base-url and --model use a real one."
    )
    model = Model()
    sample.script(model)
    return model


def main():
    with contextlib.closing(choose_model()) as model, tempfile.TemporaryDirectory() as scratch:
        hermes = Hermes(Path(scratch), model)
        # The sample's requests are not meant to be carried out on this machine.
        hermes.configure({"platform_toolsets": {"cli": ["session_search", "skills"]}})
        hermes.seed(*sample.HISTORY)
        for name, description in sample.SKILLS.items():
            hermes.add_skill(name, description)
        hermes.install().run_clew("index")
        hermes.settings({"titles": {"min_interval_minutes": 0}})
        with contextlib.closing(hermes):
            tour = Tour(hermes)
            for stop in (
                tour.search,
                tour.skills,
                tour.titles,
                tour.handoff,
                tour.guidelines,
                tour.status,
            ):
                print(f"\n== {stop.__doc__}\n")
                stop()
            tour.cli.close()


main()
