import argparse
import contextlib
import json
import shlex
import sys
import tempfile
import textwrap
from datetime import UTC, datetime
from pathlib import Path

import demo
from harness import Hermes, Model, Reply, Request, call, wait_for, waiting

from . import real_model, sample, script

BACKUP_WORK = [
    ("Restore last night's database backup. Never touch production.", "Restoring it on staging."),
    ("The backup restore fails on the orders table", "Its dump is truncated."),
    ("Restore the orders table from an older backup", "Tuesday's backup restored it."),
    ("Check the restored backup against the row counts", "All tables match but audit_log."),
    ("Why does the restored audit_log differ from the backup?", "I have not found out yet."),
]


class Tour:
    def __init__(self, hermes: Hermes) -> None:
        self.hermes = hermes
        self.cli = hermes.cli()

    def say(self, text: str, *replies: object) -> None:
        show("you", text)
        turn = self.cli.say(text, *replies)
        if error := getattr(self.hermes.model, "last_error", None):
            sys.exit(error)
        if turn.injected:
            show("Clew adds", turn.injected)
        for message in turn.requests[-1].messages[len(turn.requests[0].messages) :]:
            for tool_call in message.get("tool_calls") or []:
                show("tool call", "{name} {arguments}".format_map(tool_call["function"]))
            if message["role"] == "tool":
                show("result", outline(message["content"]))
        last = (
            "SELECT content FROM messages WHERE session_id = ? AND role = 'assistant' ORDER BY id"
        )
        show("agent", self.hermes.query(last, self.cli.session_id)[-1][0] or "")

    def command(self, line: str) -> None:
        show("you", line)
        self.cli.command(line)

    def terminal(self, *words: str) -> None:
        show("$", shlex.join(("clew", *words)))
        show("", sample.at_home(self.hermes, self.hermes.run_clew(*words, status=None).stdout))

    def pause(self) -> None:
        """A person's pause between two messages, in which Clew's background work gets done."""

        def is_idle() -> bool:
            tasks = self.hermes.clew("status", status=None)["tasks"]
            return all(datetime.fromisoformat(it["due"]) > datetime.now(UTC) for it in tasks)

        # `clew work` alone would do, but starts a second Hermes for what the engine has not done.
        wait_for(is_idle, "the background work")
        self.hermes.run_clew("work", status=None, timeout=None)

    def search(self) -> None:
        """Search: a question as typed gets the passages that answer it"""
        self.say("What did we cap the Redis worker at?", look_up("redis worker cap"), quote)
        self.terminal("show", "Redis worker memory", "--turn", "2")

    def sources(self) -> None:
        """Sources: your chats with other agents are in the same search"""
        self.terminal("sources", "add", "claude-code", "--keep")
        self.say("Why did the certificate not renew?", look_up("certificate renew"), quote)

    def skills(self) -> None:
        """Skills: the right one is named when it is needed, and small talk gets nothing"""
        self.command("/new")
        self.say("good morning", "Good morning!")
        self.say("merge these PDFs into one file", "I will use the pdf-tools skill for that.")
        self.pause()
        self.terminal("hints", self.cli.title or self.cli.session_id)

    def titles(self) -> None:
        """Titles: they follow a lasting change of topic"""
        # One look at the title proposes a new one, and the next confirms it.
        for turns in (BACKUP_WORK[:3], BACKUP_WORK[3:]):
            for request, reply in turns:
                self.say(request, reply)
            self.pause()
            show("title", self.cli.title or "none yet")
        self.terminal("titles", "history", self.cli.title or self.cli.session_id)

    def handoff(self) -> None:
        """Hand-off: a fresh chat starts where this one stopped"""
        old, earlier = self.cli.session_id, len(self.hermes.model.requests)
        self.command("/relay")
        wait_for(lambda: self.cli.settle() or self.cli.session_id != old, "the new chat")
        opening = [request for request in self.hermes.model.requests[earlier:] if request.is_chat]
        show("new chat", self.cli.title or "no title yet")
        show("Clew adds", opening[0].prompt)
        self.command("/title My restore notes")
        self.say("Now compare the audit_log rows with the backup", "It lacks 12 rows.")
        self.pause()
        show("title", f"{self.cli.title} (a title that you type stays)")

    def guidelines(self) -> None:
        """Guidelines: a correction is learned once, and given in a later chat"""
        self.command("/new")
        self.say("Check that the parser works", "I ran pytest.")
        correction = "No, always run the tests with make check, never with bare pytest."
        self.say(correction, "Done, with make check.")
        self.command("/new")
        self.pause()
        self.say("run the tests", "Running make check.")
        for guideline in self.hermes.clew("guidelines", "list")["guidelines"]:
            if guideline["id"] not in sample.GUIDELINES:
                self.terminal("guidelines", "show", guideline["id"])

    def held_call(self) -> None:
        """A held call: a guideline comes just before the command that it is about"""
        commit = call("terminal", command="git commit -am Parser")
        self.say("Good, that is all for today", commit, "I will run make lint first.")

    def replay(self) -> None:
        """Replay: what Clew would have added to a chat from before it was installed"""
        self.terminal("replay", "Handbook")

    def status(self) -> None:
        """What it cost"""
        self.terminal("status")


def look_up(query: str) -> Reply:
    return call("session_search", query=query)


def quote(request: Request) -> str:
    hit = json.loads(request.tool_results[0])["results"][0]
    *_, answer = (it["content"] for it in hit["messages"] if it["role"] == "assistant")
    return f"From “{hit['title']}”: {answer}"


def outline(result: str) -> str:
    """A tool's result without its JSON: the first hit of a search, or an error."""
    with contextlib.suppress(ValueError, LookupError, TypeError):
        parsed = json.loads(result)
        if "error" in parsed:
            return str(parsed["error"])
        hit = parsed["results"][0]
        passages = (message for message in hit["messages"] if message["content"])
        said = map("[{turn}] {role}: {content}".format_map, passages)
        return "\n".join((f"{hit['title']} ({hit['source']})", *said))
    return textwrap.shorten(result, 700, placeholder=" …")


def show(speaker: str, text: str) -> None:
    paragraphs = text.strip().splitlines()
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 96) or [""]]
    for number, line in enumerate(lines):
        # A real model's words must not reach the terminal as control codes.
        line = "".join(filter(str.isprintable, line))
        print(f"{'' if number else speaker:>9}  {line}".rstrip(), flush=True)


def choose_model() -> Model:
    parser = argparse.ArgumentParser(
        prog="cargo xtask demo",
        description=demo.__doc__,
        epilog="A key for the server is read from CLEW_DEMO_API_KEY. A real model can use Hermes' "
        "search and skill tools, and no others, so it is not shown a held call.",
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
    print(
        "Real Hermes and real Clew, in a scratch profile that is removed afterwards.\n"
        "The model is a SCRIPT on a loopback server: the agent's replies and the wording of\n"
        "titles, summaries and guidelines are canned. --base-url and --model use a real one."
    )
    return script.scripted_model()


def main() -> None:
    with contextlib.closing(choose_model()) as model, tempfile.TemporaryDirectory() as scratch:
        # A real model must not carry out the sample's requests on this machine.
        has_terminal = not isinstance(model, real_model.RealModel)
        toolsets = ["session_search", "skills", *(["terminal"] if has_terminal else [])]
        hermes = Hermes(Path(scratch), model)
        hermes.configure({"platform_toolsets": {"cli": toolsets}})
        hermes.settings({"titles_min_interval_minutes": 0, "skills_first_turn_hint": False})
        sample.build(hermes)
        with contextlib.closing(hermes):
            tour = Tour(hermes)
            for stop in (
                tour.search,
                tour.sources,
                tour.skills,
                tour.titles,
                tour.handoff,
                tour.guidelines,
                *([tour.held_call] if has_terminal else []),
                tour.replay,
                tour.status,
            ):
                print(f"\n== {stop.__doc__}\n")
                stop()
            tour.cli.close()


main()
