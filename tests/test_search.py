"""session_search and `clew search`, through real Hermes."""

import json

from harness import Reply, hang

REDIS = {
    "title": "Worker memory",
    "days_ago": 12,
    "turns": [
        ("The Redis worker keeps growing until it is killed", "Let me look at its buffers."),
        ("Here is the log:\n" + "heartbeat ok\n" * 4000, "The leak is an unbounded pubsub buffer."),
    ],
}
BULBS = {"turns": [("My Zigbee bulbs drop off the Hue bridge", "Move it away from the router.")]}
BREAD = {"turns": [("Why is my sourdough so dense?", "It needs a longer proof.")]}
SUMMARY_REQUEST = "<transcript>"


def found(result):
    return [hit["session_id"] for hit in result["results"]]


def test_a_question_as_typed_finds_the_right_chat_in_a_bounded_result(hermes, model):
    redis, bulbs, _ = hermes.seed(REDIS, BULBS, BREAD)
    chat = hermes.tui().chat()

    result = chat.call_tool("session_search", query="why was the redis worker leaking?")

    hit = result["results"][0]
    assert (hit["session_id"], hit["title"]) == (redis, "Worker memory")
    assert "pubsub buffer" in json.dumps(hit)
    assert max(len(sent) for request in model.requests for sent in request.tool_results) <= 6000
    assert found(chat.call_tool("session_search", query="smart home lights"))[0] == bulbs
    around = {"session_id": redis, "around_message_id": hit["match_message_id"]}
    assert len(chat.call_tool("session_search", **around)["messages"]) == 4
    turn = chat.call_tool("session_search", session_id=bulbs, turn=1)
    assert [it["role"] for it in turn["messages"]] == ["user", "assistant"]
    assert "Move it away from the router." in chat.command(f"/clew show {bulbs}")
    assert not model.side_requests(SUMMARY_REQUEST)

    # What was said a moment ago is found from another chat, but not from its own.
    chat.say("The wombat rollout uses port 7443", "Noted.")
    assert found(chat.call_tool("session_search", query='"wombat rollout"')) == []
    assert found(hermes.clew("search", "wombat"))[0] == chat.session_id

    hermes.run("sessions", "delete", redis, "--yes")
    assert "pubsub" not in json.dumps(chat.call_tool("session_search", query="redis leak"))


def test_a_slow_reasoning_only_model_costs_one_request_a_chat_and_no_more_than_the_deadline(
    hermes, model
):
    hermes.seed(*({"turns": [(f"Hermes configuration, part {part}", "Done.")]} for part in "ABC"))
    route = {"base_url": model.url, "api_key": "none", "model": "thinker", "provider": "custom"}
    costs = {"deadline": 10, "max_summary_tokens": 500, "extra_body": {"top_k": 7}}
    hermes.configure({"auxiliary": {"session_search": route | costs}})
    model.on_side("part A", "<think>Short.</think>They set up part A.")
    model.on_side("part B", Reply("", reasoning="Let me think about this", finish="length"))
    model.on_side("part C", hang())
    chat = hermes.tui().chat()

    result = chat.call_tool("session_search", query="Hermes configuration", summarize=True)

    hits = {hit["snippet"][-1]: hit for hit in result["results"]}
    assert hits["A"]["summary"] == "They set up part A."
    assert hits["B"]["preview"]
    assert "reasoning" in hits["B"]["summary_unavailable"]
    assert hits["C"]["preview"]
    bodies = [request.body for request in model.side_requests(SUMMARY_REQUEST)]
    assert [(it["model"], it["max_tokens"], it["top_k"]) for it in bodies] == [
        ("thinker", 500, 7)
    ] * 3


def test_on_a_shared_gateway_each_person_searches_only_their_own_chats(hermes):
    gateway = hermes.gateway(users=("alice", "bob"))
    alice, bob = gateway.chat("alice"), gateway.chat("bob")
    alice.say("My diagnosis is sarcoidosis", "I am sorry to hear that.")
    [private] = found(hermes.clew("search", "sarcoidosis"))

    assert found(bob.call_tool("session_search", query="sarcoidosis")) == []
    assert not bob.call_tool("session_search", session_id=private)["success"]
    assert "Nothing matches" in bob.command("/clew search diagnosis")
    alice.command("/new")
    assert found(alice.call_tool("session_search", query="sarcoidosis")) == [private]


def test_the_command_line_indexes_and_searches_without_hermes_running(hermes):
    redis, bulbs, _ = hermes.seed(REDIS, BULBS, BREAD)

    indexed = hermes.clew("index")
    shown = hermes.run_clew("search", "pubsbu", "buffer", "--after", "30d").stdout
    queries = '{"query": "smart home lights"}\n{"query": "--no-verify \\" ("}\n'
    answers = hermes.run_clew("search", "--batch", "--limit", "1", input=queries).stdout

    assert (indexed["sessions"], indexed["turns"], indexed["vectors_pending"]) == (3, 4, 0)
    for expected in ("“pubsub”", "Worker memory", "12 days ago", f"hermes --resume {redis}"):
        assert expected in shown
    assert "\x1b" not in shown
    assert f"clew show {redis} --turn 2" in shown
    assert "pubsub" in hermes.clew("show", redis, "--turn", "2")["turns"][0]["reply"]
    assert found(hermes.clew("search", "--before", "7d")) == [redis]
    first, second = map(json.loads, answers.splitlines())
    assert found(first) == [bulbs]
    assert first["results"][0].keys() >= {"session_id", "title", "when", "snippet"}
    assert found(second) == []
    assert "not a time" in hermes.run_clew("search", "x", "--after", "soon", status=2).stderr
