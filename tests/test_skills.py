"""Skill routing in real Hermes: what reaches a scripted model, and what is noted of it."""

import json

from harness import call, wait_for

MERGE = "merge these PDFs"
MEME = "make a meme about Mondays"
TEA = "please brew some oolong tea"


def with_skills(hermes):
    hermes.add_skill("pdf-tools", "Merge, split and compress PDF files.")
    hermes.add_skill("meme-maker", "Generate meme images from templates.")
    hermes.add_skill("calendar-sync", "Add, move and cancel calendar events and meetings.")
    return hermes


def named(turn):
    hint = turn.injected.partition("<clew-skills>")[2].partition("</clew-skills>")[0]
    return [line[2:].split(":")[0] for line in hint.splitlines() if line.startswith("- ")]


def stats_after(hermes, decisions):
    def stats():
        found = hermes.clew("skills", "stats")
        return found if found["performance"]["decisions"] >= decisions else None

    return wait_for(stats, "the audit")


def test_a_request_gets_its_skill_once_and_small_talk_gets_nothing(hermes):
    with_skills(hermes).settings({"skills": {"scan_ttl": 0}})
    chat = hermes.tui().chat()

    assert "<clew-skills>" not in chat.say("good morning").injected
    assert named(chat.say(MERGE, call("skill_view", name="pdf-tools"), "Merged.")) == ["pdf-tools"]
    assert named(chat.say("now split and compress the PDF files")) == []
    assert named(chat.say("Why are memes so popular?")) == []

    chat.say("wait a moment", "Next I will add the meetings to your calendar.")
    assert named(chat.say("keep going")) == ["calendar-sync"]

    hermes.add_skill("kettle", "Brew oolong tea.")
    # A turn goes on without a skill that a busy machine has not finished indexing.
    assert wait_for(lambda: named(chat.say(TEA)), "the new skill") == ["kettle"]

    stats = stats_after(hermes, 7)
    assert stats["performance"]["followed"] == 1
    assert stats["latest"]["host_listed"]
    assert chat.session_id not in json.dumps(stats)
    assert "oolong" not in json.dumps(stats)


def test_a_load_outlives_its_process_and_a_failed_one_is_no_load(hermes):
    chat = with_skills(hermes).oneshot()
    missing = call("skill_view", name="meme-maker", file_path="absent.md")

    chat.say("hello", call("skill_view", name="pdf-tools"), missing, "Hello.")

    assert named(chat.say(f"{MERGE} with pdf-tools, then use meme-maker")) == ["meme-maker"]


def test_a_skill_invoked_by_its_slash_command_is_not_suggested(hermes, model):
    chat = with_skills(hermes).cli()

    chat.command(f"/pdf-tools {MERGE}")

    request = wait_for(lambda: [it for it in model.requests if it.is_chat], "the turn")[0]
    assert "Follow the usual steps." in request.prompt
    assert "<clew-skills>" not in request.prompt
    assert named(chat.say(MEME)) == ["meme-maker"]


def test_each_platform_is_offered_only_what_its_agent_can_use(hermes):
    needs = {"hermes": {"requires_tools": ["tea_robot"]}}
    with_skills(hermes).add_skill("kettle", "Brew oolong tea.", metadata=needs)
    chat = hermes.gateway().chat("alice")
    chat.say("hello")
    platform = stats_after(hermes, 1)["latest"]["platform"]
    hermes.configure({"skills": {"platform_disabled": {platform: ["pdf-tools"]}}})

    def withheld():
        listed = hermes.clew("skills", "list", "--platform", platform)
        return {skill["name"] for skill in listed["withheld"]} == {"kettle", "pdf-tools"}

    wait_for(withheld, "Hermes' list of tools")
    assert named(chat.say(TEA)) == []
    assert named(chat.say(MERGE)) == []
    assert named(chat.say(MEME)) == ["meme-maker"]
    assert hermes.clew("skills", "route", MERGE)["skills"][0]["name"] == "pdf-tools"


def test_the_commands_need_no_running_hermes(bare_hermes):
    hermes = with_skills(bare_hermes)
    hermes.add_skill("blank", "").write_text("")
    queries = "".join(json.dumps({"query": text}) + "\n" for text in (MERGE, "thanks"))

    routed, silent = hermes.run_clew(
        "skills", "route", "--batch", input=queries
    ).stdout.splitlines()
    explained = hermes.run_clew("skills", "route", "--explain", "merge these PDFs, no meme-maker")

    assert set(json.loads(routed)["skills"][0]) == {"name", "level", "confidence", "evidence"}
    assert json.loads(silent)["skills"] == []
    assert "meme-maker: the message rules it out" in explained.stdout
    assert "blank" in hermes.clew("skills", "list")["unreadable"][0]["path"]
    assert hermes.clew("skills", "stats")["performance"]["decisions"] == 0
