"""The limits of docs/limits.md, with the real engine under a cap on its memory and its work."""

import json

import pytest

from harness.adapter import Adapter, Refused, caller, store_turn
from harness.hermes import CLEW

MB = 1 << 20
#: A gigabyte, and a minute of processor time: ten times what linear work on these inputs takes.
CAPPED = ("sh", "-c", 'ulimit -d 1048576; ulimit -t 60; exec "$@"', "sh")
SKILL = "skills/big/SKILL.md"
MATRIX = "skills/software-development/workflow-router/references/workflow-matrix.md"
GUIDELINE = "evolve/entities/guideline/big.md"
REQUEST = "merge these PDF files"


@pytest.fixture
def hermes(bare_hermes):
    bare_hermes.settings({"embeddings": False})
    bare_hermes.add_skill("pdf-tools", "Merge and split PDF files.")
    return bare_hermes


@pytest.fixture
def engine(hermes):
    hermes.seed({"id": "chat", "turns": [("The wombat rollout uses port 7443", "Noted.")]})
    with Adapter(hermes, wrapper=CAPPED) as engine:
        yield engine


def clew(hermes, *words, **options):
    return hermes.execute(*CAPPED, CLEW, "--json", *words, **options).stdout


def put(hermes, path, text):
    (hermes.home / path).parent.mkdir(parents=True, exist_ok=True)
    (hermes.home / path).write_text(text)


def names(route):
    return [skill["name"] for skill in route["skills"]]


def bomb(levels):
    """A list whose aliases expand to 9 to the power of `levels` items."""
    lists = [f"&a{level + 1} [{f'*a{level},' * 9}]" for level in range(levels)]
    return f"[&a0 x, {', '.join(lists)}]"


def test_a_frame_past_its_size_or_depth_costs_only_itself(engine):
    def ping(params):
        return engine.exchange(f'{{"id": 1, "method": "ping", "params": {params}}}')

    engine.request("ping")
    for fits, too_much, refusal in [
        (json.dumps("x" * (8 * MB - 100)), json.dumps("x" * 80 * MB), "larger than 8 MB"),
        ("[" * 120 + "]" * 120, "[" * MB, "recursion limit"),
    ]:
        with pytest.raises(Refused, match=refusal):
            ping(too_much)
        assert ping(fits) is None


def test_a_batch_line_past_its_size_or_depth_costs_only_itself(hermes):
    fits = json.dumps({"query": f"{REQUEST} {' ' * (MB - 100)} please"})
    lines = ["x" * 50 * MB, "[" * (MB - 100), fits]

    answers = clew(hermes, "skills", "route", "--batch", input="\n".join(lines), status=1)

    long, deep, answered = map(json.loads, answers.splitlines())
    assert "longer than 1 MB" in long["error"]
    assert "recursion limit" in deep["error"]
    assert names(answered) == ["pdf-tools"]


def test_a_huge_text_is_cut_or_refused_wherever_it_is_given(engine):
    huge = " ".join(f"w{number:x}" for number in range(MB // 2))
    engine.command("guidelines", "add", "Merge PDF files with qpdf.")

    assert "first 4000 bytes" in str(engine.command("search", f"wombat {huge}")["notes"])
    assert not engine.command("search", "wombat".ljust(4000))["notes"]
    request = f"{REQUEST}{' ' * 4 * MB}{REQUEST}"
    assert names(engine.command("skills", "route", request)) == ["pdf-tools"]
    assert engine.command("guidelines", "recall", request)["guidelines"]
    turn = engine.request("turn/start", caller=caller("new"), text=request, can_carry=True)
    assert "pdf-tools" in turn["context"]

    for words, limit, refusal in [
        (["guidelines", "add"], 4000, "longer than 4000 characters"),
        (["guidelines", "add", "Avoid tabs.", "--trigger"], 4000, "longer than 4000 characters"),
        (["handoff", "draft", "chat", "--no-model", "--goal"], 1000, "1000"),
    ]:
        engine.command(*words, huge[:limit])
        for text in (huge[: limit + 2], huge):
            with pytest.raises(Refused, match=refusal):
                engine.command(*words, text)
    with pytest.raises(Refused, match="is not a time"):
        engine.command("search", "wombat", "--after", huge)
    assert len(engine.command("handoff", "draft", "chat", "--summary", huge)["note"]) <= 8000
    unclosed = {"name": "autotitler", "arguments": "status " + '"a ' * 200_000}
    assert "unexpected argument" in engine.request("command/run", caller=caller("chat"), **unclosed)


def test_a_huge_message_is_found_by_its_ends(hermes, engine):
    store_turn(hermes.home, "cut", f"quokka {'- ' * MB} numbat {'- ' * MB} bilby", "Noted.")
    store_turn(hermes.home, "unread", "dunnart " * 5 * MB, "Noted.")

    def found(word):
        return [hit["session_id"] for hit in engine.command("search", word)["results"]]

    assert list(map(found, ["quokka", "bilby", "numbat", "dunnart"])) == [["cut"], ["cut"], [], []]


def test_a_runaway_reply_is_refused(engine):
    engine.command("config", "budget.daily_tokens", "100000000")
    for reply in ("." * 7 * MB, "* " * 90_000, " " * MB + "<think>" * 500_000, '{"a":' * 30_000):
        engine.model = lambda _, reply=reply: reply
        with pytest.raises(Refused, match=r"cannot be used|only reasoning"):
            engine.command("titles", "rename-now", "chat")


@pytest.mark.parametrize(
    ("path", "start", "limit"),
    [
        (SKILL, "Tune pianos.", MB),
        (MATRIX, "## Topic 1: a", MB),
        (GUIDELINE, "Use tabs.", 64 << 10),
    ],
    ids=["skill", "matrix", "guideline"],
)
def test_a_file_past_its_size_is_named_and_the_rest_works(hermes, path, start, limit):
    for size in (limit, limit + 1, 4096 * MB):
        put(hermes, path, start.ljust(limit, "\n"))
        with (hermes.home / path).open("r+") as file:
            file.truncate(size)

        assert "pdf-tools" in clew(hermes, "skills", "route", REQUEST)
        assert ("it is larger than" in clew(hermes, "doctor", status=None)) == (size > limit)


def test_no_front_matter_hides_its_skill_or_another(hermes):
    unindented = "\n a:\n  b: [\n" + " 1,\n" * 300 + " ]"
    headers = {
        "brackets": "a: " + "[" * 500_000,
        "dashes": "a:\n" + "- " * 250_000,
        "bomb": f"a: {bomb(30)}",
        "bombs": "\n".join(f"a{key}: {bomb(5)}" for key in range(1000)),
        "reparsed-bomb": f"a: {bomb(5)}\nb: [\n" + "1,\n" * 300 + "]",
        "reparsed-keys": "\n".join(f"a{key}:{unindented}" for key in range(200)),
    }
    for name, header in headers.items():
        put(hermes, f"skills/{name}/SKILL.md", f"---\nname: {name}-kept\n{header}\n---\nText")

    listed = names(json.loads(clew(hermes, "skills", "list")))

    assert sorted(listed) == sorted(["pdf-tools", *(f"{name}-kept" for name in headers)])


def test_a_config_past_a_limit_is_named_and_one_within_them_can_be_changed(hermes):
    for text, refusal in [
        ("#" * 5 * MB, "larger than 4096 KiB"),
        ("a: " + "[" * 70 + "]" * 70, "deeper than 64 levels"),
        (f"a: {bomb(30)}", "aliases expand to more than 16 MiB"),
    ]:
        put(hermes, "config.yaml", text)
        assert refusal in clew(hermes, "status", status=None)

    put(hermes, ".env", "A=" + "x" * 900_000)
    deep, repeated, one_line = "[" * 60 + "]" * 60, "${A}" * 5000, "1," * 50_000
    put(hermes, "config.yaml", f"a: {deep}\nb: {repeated}\nc: [{one_line}]\n")
    assert json.loads(clew(hermes, "config", "inject_chars", "1400"))["value"] == 1400
