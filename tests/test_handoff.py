"""Hand-off on every surface of real Hermes. The model is scripted, so this proves plumbing."""

import json
import re
import shutil
from pathlib import Path

from harness import Reply, call, failure, hang, wait_for
from harness.process import Process

SUMMARISING = "continue in a fresh chat that has none of its history"
SUMMARY = "Task: move DNS\nState: in progress\nDone: zone exported\nNext: lower the TTL"
OPENER = "This chat continues an earlier one"
RULE = "Never push without asking."
#: Past nine tenths of the 96,000 tokens at which Hermes compacts a window of 128,000.
FULL = Reply("Done with that.", prompt_tokens=88_000)


def begin_work(chat):
    writing = call("write_file", path="zone.txt", content="example.org")
    chat.say(f"Move the DNS zone to the new registrar. {RULE}", writing, "The zone is exported.")


def notes_in(request):
    return re.findall(r"<clew-handoff>.*?</clew-handoff>", request.text, re.S)


def wait_for_request(model, text):
    def matching():
        return [request for request in model.requests if request.is_chat and text in request.prompt]

    return wait_for(matching, f"a request with {text!r}")[0]


def transcript(hermes, session):
    return hermes.query("SELECT id, content, active FROM messages WHERE session_id = ?", session)


def test_the_cli_relays_by_hand_and_by_itself(hermes, model):
    model.on_side(SUMMARISING, SUMMARY)
    cli = hermes.cli()
    assert "nothing to hand over" in cli.command("/relay")
    begin_work(cli)
    cli.command("/title Bugfix-6")
    first = cli.session_id
    before = transcript(hermes, first)

    assert "lower the TTL" in cli.command("/relay preview")
    cli.command("/relay add: The window is Friday.")
    cli.type("/relay")
    opening = wait_for_request(model, OPENER)
    cli.settle()

    [note] = notes_in(opening)
    for wanted in (RULE, "zone.txt", "lower the TTL", "The window is Friday.", first):
        assert wanted in note
    assert [message["role"] for message in opening.messages] == ["system", "user"]
    assert (cli.title, hermes.title(first)) == ("Bugfix-7", "Bugfix-6")
    assert transcript(hermes, first) == before
    assert len(model.side_requests(SUMMARISING)) == 1

    assert notes_in(cli.say("Lower the TTL now", FULL).requests[0]) == [note]
    cli.wait_for_screen("69% full. A hand-off note is ready")
    second = cli.session_id

    hermes.settings({"handoff": {"mode": "auto"}})
    cli.command("/relay reset")
    model.requests.clear()
    cli.say("Now check the mail records", FULL)
    [note] = notes_in(wait_for_request(model, OPENER))
    cli.settle()
    assert RULE in note
    assert "check the mail records" in note
    assert second in note
    assert cli.title == "Bugfix-8"
    found = hermes.clew("search", "registrar")["results"]
    assert any(hit["session_id"] == first and hit.get("continued_in") for hit in found)
    assert cli.screen.count("A hand-off note is ready") == 1


def test_a_messenger_chat_gets_its_note_once_across_a_restart(hermes, model):
    model.on_side(SUMMARISING, failure(500))
    users = ("alice", "bob")
    gateway = hermes.gateway(users)
    alice = gateway.chat("alice")
    begin_work(alice)
    alice.command("/title Run-09")
    alice.say("Lower the TTL now", FULL)
    wait_for(lambda: any("69% full" in text for text in alice.received), "the offer")
    answer = alice.call_tool("session_relay_handoff", text="The TTL is 300 now.")
    assert (answer["ok"], answer["session_id"]) == (True, alice.session_id)
    alice.command("/new")
    wait_for(lambda: alice.title == "Run-10", "the new title")

    gateway.kill()
    gateway = hermes.gateway(users)
    alice, bob = gateway.chat("alice"), gateway.chat("bob")
    alice.command("/status")
    gateway.chat("mallory").say("go on")
    assert notes_in(bob.say("go on").requests[0]) == []
    assert notes_in(gateway.chat("alice", group="team").say("go on").requests[0]) == []

    [note] = notes_in(alice.say("What is the weather?").requests[0])
    assert RULE in note
    assert "The TTL is 300 now." in note
    later = alice.say("Thanks, go on")
    assert notes_in(later.requests[0]) == [note]
    assert "<clew-handoff>" not in later.prompt

    assert "no fresh summary" in bob.command("/relay")
    bob.command("/new")
    bob.command("/new")
    assert notes_in(bob.say("Something else").requests[0]) == []


def test_the_tui_relays_a_compacted_chat_though_the_model_hangs(hermes, model):
    hermes.settings({"handoff": {"wait_seconds": 1}})
    model.on_side("", "A digest of the earlier turns.")
    model.on_side(SUMMARISING, hang())
    backend = hermes.tui()
    old = backend.chat()
    begin_work(old)
    for number in range(3):
        old.say(f"Check block {number}", " ".join(f"Host {number}x{n} is up." for n in range(2000)))
    old.rpc("session.compress")
    assert hermes.query("SELECT id FROM messages WHERE compacted")
    assert hermes.clew("topics", old.session_id)["turns"] == 4

    assert "Send /new" in old.command("/relay now the mail records")
    old.close()
    [note] = notes_in(backend.chat().say("go on").requests[0])
    assert RULE in note
    assert "now the mail records" in note
    assert notes_in(backend.chat().say("go on").requests[0]) == []

    draft = hermes.clew("handoff", "draft", old.session_id, "--no-model")
    assert RULE in draft["note"]
    assert draft["characters"] <= 8000


def test_the_desktop_plugin_relays_through_the_real_backend(hermes, model):
    model.on_side(SUMMARISING, SUMMARY)
    model.on_chat("Fill it up", FULL)
    model.on_chat("Half fill it", Reply("Half full.", prompt_tokens=40_000))
    model.on_chat("write the summary", "Task: the agent's own account")
    # The app starts its backend this way, with a token of its own choosing.
    hermes.env["HERMES_DASHBOARD_SESSION_TOKEN"] = "stand-in"
    backend = Process(hermes, [hermes.executable, "serve", "--host", "127.0.0.1", "--port", "0"])
    ready = backend.wait_for(lambda: re.search(r"READY port=(\d+)", backend.log.read_text()), "it")
    hermes.env["HERMES_URL"] = f"http://127.0.0.1:{ready[1]}"
    script = Path(__file__).parent / "desktop/relay.mjs"

    done = hermes.execute(shutil.which("node"), "--experimental-websocket", script)

    chats = json.loads(done.stdout)
    assert [hermes.title(chat) for chat in chats] == ["Bugfix-6", "Bugfix-7", "Bugfix-8"]
    [second] = notes_in(wait_for_request(model, "in the second chat"))
    [third] = notes_in(wait_for_request(model, "in the third chat"))
    assert RULE in second
    assert "lower the TTL" in second
    assert RULE in third
    assert "the agent's own account" in third
    assert "<clew-notice>" not in wait_for_request(model, "Fill it up again").prompt
