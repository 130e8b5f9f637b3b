"""Nothing crosses between people or profiles, and no secret is kept or passed on."""

import json

from harness import call, wait_for

SECRETS = {
    "typed": "sk-dummy0Typed1234567890abcdefghijklmnop",
    "printed": "ghp_dummy0Printed1234567890abcdefghijklm",
    "argument": "AKIADUMMY0ARGUMENT12",
}


def everything_found(chat, *sessions):
    """What a chat gets from every mode of search, asked by the agent and by the user."""
    asked = [{"query": "gout OR visa OR picnic"}, {}, {"query": "gout", "profile": "default"}]
    for session in sessions:
        asked += [
            {"session_id": session},
            {"session_id": session, "query": "gout OR visa"},
            {"session_id": session, "around_message_id": 1},
        ]
    results = chat.call_tools(*(("session_search", arguments) for arguments in asked))
    commands = ["search gout OR visa OR picnic", "guidelines list", "titles history"]
    for session in sessions:
        commands += [f"topics {session}", f"handoff draft {session} --no-model"]
    return json.dumps(results) + "".join(chat.command(f"/clew {words}") for words in commands)


def test_two_users_and_a_group_on_one_gateway_see_only_their_own(hermes):
    hermes.settings({"owners": ["loopchat:alice"]})
    gateway = hermes.gateway(users=("alice", "bob"))
    alice, bob = gateway.chat("alice"), gateway.chat("bob")
    alice_in_group = gateway.chat("alice", group="club")
    facts = {
        alice: "gout needs allopurinol",
        bob: "visa lapses in Tbilisi",
        alice_in_group: "picnic at Kew",
    }
    past = []
    for chat, fact in facts.items():
        chat.say(f"The {fact}.")
        past.append(chat.session_id)
        chat.command("/new")
    alice.command("/clew guidelines add Mention allopurinol whenever gout comes up")

    def known_to(chat, *sessions):
        found = everything_found(chat, *sessions) + chat.say("Any news on gout?").injected
        return {word for word in ("allopurinol", "tbilisi", "kew") if word in found.lower()}

    assert known_to(alice) == {"allopurinol", "tbilisi", "kew"}
    assert known_to(bob, past[0]) == {"tbilisi"}
    assert known_to(alice_in_group, past[0]) == {"kew"}
    assert "Only the owner" in bob.command("/clew config owners loopchat:bob")

    errand = "Search the past for the subagent's owner."
    hermes.model.on_chat(f"^{errand}", call("session_search", query="gout OR visa"))
    bob.say("Delegate it.", call("delegate_task", goal=errand))
    delegated = wait_for(
        lambda: [
            r.tool_results for r in hermes.model.requests if r.prompt.startswith(errand) and r.step
        ],
        "the subagent's search",
    )
    assert "Tbilisi" in delegated[0][0]
    assert "allopurinol" not in delegated[0][0]

    (hermes.home / "bin/clew").unlink()
    (engine,) = gateway.engines()
    engine.kill()
    wait_for(lambda: not engine.is_running(), "the engine to be reaped")
    assert "allopurinol" in json.dumps(alice.call_tool("session_search", query="gout needs"))
    # Not Bob's own chat: the subagent's report may start a turn there at any moment.
    for outsider in (gateway.chat("bob", group="club"), alice_in_group):
        assert "not available" in outsider.call_tool("session_search", query="gout")["error"]
        assert "not available" in outsider.command("/clew status")


def test_a_paired_owner_stays_the_only_one_and_only_public_threads_share(hermes):
    def pair(user):
        hermes.python(
            "from gateway.pairing import PairingStore; store = PairingStore()\n"
            f"store.approve_code('loopchat', store.generate_code('loopchat', '{user}'))"
        )

    def found_by(chat):
        found = chat.command("/clew search quince OR medlar OR damson OR sloe")
        return {fruit for fruit in ("quince", "medlar", "damson", "sloe") if fruit in found}

    (past,) = hermes.seed({"turns": [("Prune the quince in March", "Noted.")]})
    pair("alice")
    gateway = hermes.gateway(users=())
    alice, bob = gateway.chat("alice"), gateway.chat("bob")
    assert f"hermes --resume {past}" in alice.command("/clew search quince")

    pair("bob")
    assert "add `loopchat:bob`" in bob.command("/clew search quince")
    private = gateway.thread("alice", "private", "hall", private=True)
    gateway.thread("alice", "opened", "hall", automatic=True).say("The medlar is ripe.")
    gateway.thread("alice", "public", "hall", private=False).say("The damson is ripe.")
    private.say("The sloe is ripe.")

    assert found_by(alice) == {"quince", "medlar", "damson", "sloe"}
    assert found_by(bob) == set()
    assert found_by(gateway.thread("bob", "next", "hall", automatic=True)) == {"medlar", "damson"}
    assert found_by(gateway.chat("bob", group="hall")) == {"medlar", "damson"}
    assert found_by(gateway.thread("bob", "unknown", "hall")) == set()
    assert found_by(private) <= {"sloe"}


def test_two_profiles_in_one_process_keep_apart(hermes):
    work = hermes.profile("work")
    hermes.seed({"turns": [("The home router's name is Marmot", "Noted.")]})
    work.seed({"turns": [("The office router's name is Heron", "Noted.")]})
    backend = hermes.tui()
    chats = {"Marmot": backend.chat(), "Heron": backend.chat(profile="work")}

    for own, chat in chats.items():
        found = json.dumps(chat.call_tool("session_search", query="router name"))
        found += chat.command("/clew search router")
        assert {name for name in chats if name in found} == {own}
        assert found.count(own) >= 2

    homes = {engine.cmdline()[2] for engine in backend.engines()}
    assert homes == {str(hermes.home), str(work.home)}
    wait_for(lambda: work.title(chats["Heron"].session_id), "a title in the other profile")


def test_a_gateway_routes_turns_and_commands_to_each_chats_profile(hermes):
    work = hermes.profile("work")
    route = {"name": "office", "platform": "loopchat", "chat_id": "office", "profile": "work"}
    hermes.configure({"gateway": {"multiplex_profiles": True, "profile_routes": [route]}})
    work.set_env(LOOPCHAT_ALLOWED_USERS="alice")
    gateway = hermes.gateway()
    office = gateway.chat(group="office")

    office.say("Hello from the office")
    office.command("/clew guidelines add Water the office fern on Mondays")

    assert "fern" in office.say("When should I water the office fern? Mondays?").injected
    assert "fern" in json.dumps(work.clew("guidelines", "list", "--all"))
    assert "fern" not in gateway.chat().command("/clew guidelines list --all")


def test_planted_secrets_reach_no_file_log_or_model_request_of_clews(hermes, model):
    # Hermes' own titler and redaction would stand between the secrets and Clew.
    hermes.configure({"auxiliary": {"title_generation": {"enabled": False}}})
    hermes.env["HERMES_REDACT_SECRETS"] = "false"
    hermes.env["CLEW_LOG"] = "trace"
    (hermes.workdir / "deploy.txt").write_text(f"deploy token {SECRETS['printed']}\n")
    backend = hermes.tui()
    chat = backend.chat()
    chat.say(
        f"Deploy the billing service with key {SECRETS['typed']}",
        call("terminal", command="cat deploy.txt"),
        call("search_files", pattern=SECRETS["argument"]),
        f"Deployed with {SECRETS['typed']}.",
    )
    chat.say(f"No, never deploy billing on a Friday, and always use key {SECRETS['typed']}")
    sent_to_agent = json.dumps(model.requests[-1].body) + json.dumps(
        hermes.query("SELECT content, tool_calls FROM messages")
    )
    assert all(secret in sent_to_agent for secret in SECRETS.values())

    shown = [
        chat.command(f"/clew {words}")
        for words in (
            "search deploy billing token",
            "titles rename-now",
            f"handoff draft {chat.session_id}",
            "guidelines learn",
            f"guidelines add Deploy billing with key {SECRETS['typed']}",
            "guidelines list",
            "status",
        )
    ]
    found = backend.chat().call_tool("session_search", session_id=chat.session_id)
    backend.close()
    wait_for(lambda: not hermes.engines(), "the engine to exit")

    assert len(model.side_requests("billing")) >= 3
    log = (hermes.home / "logs/agent.log").read_text().splitlines()
    files = [file for folder in (hermes.data, hermes.home / "evolve") for file in folder.rglob("*")]
    places = {
        "replies": json.dumps([shown, found, chat.title]),
        "model requests": json.dumps([request.body for request in model.side_requests()]),
        "log": "\n".join(line for line in log if " clew: " in line),
        **{file: file.read_bytes().decode("latin-1") for file in files if file.is_file()},
    }
    # The index keeps words in lower case and in pieces.
    leaks = [
        (place, kind)
        for place, text in places.items()
        for kind in SECRETS
        if f"dummy0{kind}" in text.lower()
    ]
    assert not leaks
