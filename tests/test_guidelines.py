import json
import re

from harness import Reply, call, hang, wait_for

LEARNING = r"notebook of guidelines.*<turn"
HEADING = "Guidelines learned from previous sessions (apply when relevant):"
CORRECTION = "No, run the tests with make check."
LESSON = "Run the tests with `make check`, not with bare pytest."
FINDINGS = json.dumps(
    {
        "guidelines": [
            {
                "content": LESSON,
                "trigger": "running tests",
                "rationale": "The user asked for it.",
                "evidence": [{"turn": 2, "quote": "run the tests with make check"}],
            }
        ]
    }
)


def files(hermes):
    return sorted((hermes.home / "evolve").glob("**/entities/*/*.md"))


def correct(chat):
    chat.say("Check that the parser works.", "I ran pytest.")
    chat.say(CORRECTION, "Done.")


def test_a_correction_becomes_a_file_and_is_recalled_on_the_first_turn_of_a_later_chat(
    hermes, model
):
    model.on_side(LEARNING, FINDINGS)
    hermes.install_helper("bystander")
    hermes.configure({"memory": {"provider": "bystander"}})
    cli = hermes.cli()
    correct(cli)
    taught_in = cli.session_id

    cli.command("/new")
    [file] = wait_for(lambda: files(hermes), "the lesson's file")
    first = cli.say("run the tests")

    assert f"\n\n{LESSON}\n\n## Rationale" in file.read_text()
    assert f"{HEADING}\n1. [running tests] {LESSON}\n" in first.injected
    assert "The bystander remembers." in first.injected
    assert HEADING not in cli.say("run the tests once more").injected
    assert (
        f"“run the tests with make check”\n    {hermes.title(taught_in)}"
        in hermes.run_clew("guidelines", "show", file.stem).stdout
    )
    [row] = map(json.loads, (hermes.home / "evolve/audit.log").read_text().splitlines())
    assert (row["session_id"], row["entities"]) == (cli.session_id, [f"guideline/{file.stem}"])

    assert "Forgot" in cli.command(f"/clew guidelines forget {file.stem}")
    assert not files(hermes)
    assert len([r for r in model.side_requests(LEARNING) if CORRECTION in r.text]) == 1


def test_a_call_is_held_once_and_only_a_users_own_order_stops_it_again(hermes):
    def add(content, *flags):
        return hermes.clew("guidelines", "add", content, *flags)["guidelines"][0]["id"]

    def shell(command):
        return call("terminal", command=command)

    def held(turn):
        return ["did not run" in result for result in turn.tool_results]

    (hermes.workdir / ".git").mkdir()
    hermes.configure({"approvals": {"mode": "off"}})
    stamp = add("Run `make stamp` before it.", "--on-command", "^touch ", "--project", ".")
    add("Mind the style sheet.", "--on-file", r"\.css$")
    add("Keep the vault.", "--on-command", "^mkdir vault", "--enforce", "block")
    add("Never list folders.", "--on-command", "^ls", "--project", "elsewhere")
    chat = hermes.tui().chat()

    first = chat.say("go ahead", shell("ls; echo touch a"), shell("touch a"), shell("touch b"))
    assert held(first) == [False, True, False]
    assert "make stamp" in first.tool_results[1]
    assert held(chat.say("once more", shell("touch c"))) == [False]

    writes = [("write_file", {"path": f"{name}.css", "content": "p {}"}) for name in "xy"]
    together = Reply(calls=tuple(writes), finish="tool_calls")
    assert held(chat.say("yes please", together, together)) == [True, True, False, False]

    script = "from hermes_tools import terminal\nprint(terminal('mkdir vault'))"
    tries = [shell("mkdir vault"), shell("mkdir vault"), call("execute_code", code=script)]
    assert held(chat.say("go on", *tries)) == [True, True, True]
    assert {file.name for file in hermes.workdir.iterdir()} == {".git", "b", "c", "x.css", "y.css"}

    [shown] = hermes.clew("guidelines", "show", stamp)["guidelines"]
    assert (shown["kind"], shown["project"]) == ("action", str(hermes.workdir))
    assert [(use["held"], use["conduct"]) for use in shown["uses"]] == [(True, "ignored")]
    [(session,)] = hermes.query("SELECT id FROM sessions")
    [replayed] = hermes.clew("replay", session)["turns"][0]["calls"]
    assert [each["id"] for each in replayed["guidelines"]] == [stamp]


def test_a_kill_during_learning_loses_nothing_and_old_chats_are_mined_on_request(hermes, model):
    hermes.seed({"turns": [("Try the build.", "I ran pytest."), (CORRECTION, "Done.")]})
    model.on_side(LEARNING, hang(), FINDINGS)
    backend = hermes.tui()
    chat = backend.chat()
    correct(chat)
    chat.close()
    model.wait_for_side(LEARNING)
    backend.kill()
    wait_for(lambda: not hermes.engines(), "the engine to end")

    hermes.clew("work")
    assert [each["support"] for each in hermes.clew("guidelines", "list")["guidelines"]] == [1]

    asked = hermes.clew("guidelines", "learn")
    assert (asked["estimate"]["calls"], asked["started"]) == (1, False)
    assert hermes.clew("guidelines", "learn", "--yes")["started"]
    assert not hermes.clew("guidelines", "learn", "--yes")["started"]
    assert [each["support"] for each in hermes.clew("guidelines", "list")["guidelines"]] == [2]
    assert len(model.side_requests(LEARNING)) == 3

    lines = '{"query": "is the test suite green?"}\n{"query": "tell me a joke"}\n'
    answers = hermes.run_clew("guidelines", "recall", "--batch", input=lines).stdout.splitlines()
    recalled = [[each["content"] for each in json.loads(line)["guidelines"]] for line in answers]
    assert recalled == [[LESSON], []]


def test_tools_commands_and_recall_keep_people_and_groups_apart(hermes):
    hermes.settings({"owners": ["loopchat:alice"]})
    hermes.clew("guidelines", "add", "Deploy from main.")
    gateway = hermes.gateway(users=("alice", "bob"))
    alice, bob, group = gateway.chat("alice"), gateway.chat("bob"), gateway.chat("alice", group="g")

    saving = bob.say(
        "Always deploy on Mondays.",
        call("evolve_save_guideline", content="Deploy on Mondays."),
        call("evolve_get_guidelines", task="deploy"),
    )

    saved, found = map(json.loads, saving.tool_results)
    assert saved["path"].startswith("users/bob-")
    assert [each["content"] for each in found["guidelines"]] == ["Deploy on Mondays."]
    assert re.findall(r"\d\. (.*)", alice.say("deploy it").injected) == ["Deploy from main."]
    assert HEADING not in saving.injected + group.say("deploy it").injected
    assert "main" not in bob.command("/clew guidelines list --all")
    assert "only the owner" in bob.command("/clew guidelines learn --yes")
    assert "No guidelines yet" in group.command("/clew guidelines list")

    hermes.set_env(EVOLVE_EXPOSE_TOOLS="false")
    assert "evolve_" not in json.dumps(list(alice.say("and now?").requests[0].tools.values()))


def test_as_the_memory_provider_it_injects_once_with_or_without_the_plugin(hermes, model):
    model.on_side(LEARNING, FINDINGS)
    hermes.clew("guidelines", "add", "Deploy from main.")
    hermes.configure({"memory": {"provider": "clew"}})
    assert hermes.oneshot().say("deploy it").prompt.count("Deploy from main.") == 1

    hermes.configure({"plugins": {"enabled": []}})
    chat = hermes.tui().chat()
    correct(chat)
    assert chat.say("deploy it").prompt.count("Deploy from main.") == 1
    assert HEADING not in chat.say("deploy it again").prompt
    assert chat.call_tool("evolve_get_guidelines", task="deploy")["count"] == 1
    chat.close()
    wait_for(lambda: len(files(hermes)) == 2, "the lesson's file")

    wizard = hermes.python(
        "import json, os\n"
        "from plugins.memory import load_memory_provider\n"
        "provider = load_memory_provider('clew')\n"
        "fields = {field['key']: field for field in provider.get_config_schema()}\n"
        "answers = {key: field['default'] for key, field in fields.items()}\n"
        "provider.save_config(answers | {'min_turns': '3'}, os.environ['HERMES_HOME'])\n"
        "print(json.dumps(fields))"
    )
    assert json.loads(wizard.stdout)["scope"]["choices"] == ["global", "user", "chat"]
    assert hermes.config["plugins"]["entries"]["clew"]["settings"] == {"guidelines_min_turns": 3}
