"""`clew replay` against what real Hermes sent to the model."""

from harness import call, wait_for

TURNS = [
    ("good morning", "Morning."),
    ("merge these PDFs", call("skill_view", name="pdf-tools"), "Merged."),
    ("now split and compress the PDF files", "Done."),
    ("install the packages for the website", "Next I will add the meetings to your calendar."),
    ("keep going", "Added."),
    ("what does this mean?\nerror: cannot generate meme images from templates", "A bad template."),
    ("install the other packages too", "Done."),
    ("make a meme image about Mondays", "Here."),
]


def test_a_replay_gives_what_each_live_turn_got(hermes):
    hermes.add_skill("pdf-tools", "Merge, split and compress PDF files.")
    hermes.add_skill("meme-maker", "Generate meme images from templates.")
    hermes.add_skill("calendar-sync", "Add, move and cancel calendar events and meetings.")
    hermes.clew("guidelines", "add", "Install packages with pnpm.")
    hermes.clew("index")
    tui = hermes.tui()

    def advised_in_time():
        """A busy machine can miss a turn's deadline, and the turn then goes without."""
        chat = tui.chat()
        live = [chat.say(*turn).injected for turn in TURNS]
        replayed = hermes.clew("replay", chat.session_id)["turns"]
        is_late = any(turn["context"] and not got for turn, got in zip(replayed, live, strict=True))
        return None if is_late else (live, replayed)

    live, replayed = wait_for(advised_in_time, "a chat in which no advice came late")

    assert [turn["context"] for turn in replayed] == live
    assert [[skill["name"] for skill in turn["skills"]] for turn in replayed] == [
        [],
        ["pdf-tools"],
        [],
        [],
        ["calendar-sync"],
        [],
        [],
        ["meme-maker"],
    ]
    assert [turn["turn"] for turn in replayed if turn["guidelines"]] == [4]


def test_an_unknown_chat_is_an_error_that_says_so(hermes):
    hermes.seed({"turns": [("hello", "Hi.")]})

    assert "No chat is called" in hermes.run_clew("replay", "nowhere", status=1).stderr
