"""Model calls through Hermes stay within the gate's bounds, whatever the server does."""

from concurrent.futures import ThreadPoolExecutor

from harness import Reply, failure, hang

CHAT = {"turns": [("Why does the Redis worker keep growing?", "A buffer leaks.")] * 3}
TITLE = '{"action": "rename", "title": "Redis worker leak"}'


def test_a_failing_model_gets_few_capped_requests_and_the_failure_is_shown(hermes, model):
    hermes.settings({"budget": {"timeout": 3}})
    hermes.configure({"auxiliary": {"title_generation": {"timeout": 1}}})
    (session,) = hermes.seed(CHAT)
    chat = hermes.tui().chat()
    faults = {
        "too many requests": failure(429, "too many requests"),
        "server on fire": failure(500, "server on fire"),
        "no answer within": hang(),
        "maximum context length": failure(400, "over the maximum context length"),
        "only reasoning": Reply(reasoning="only thinking"),
        "its JSON is broken": '{"action": "rena\x00\ud83d',
        "longer than 200000 characters": "and on " * 100_000,
    }

    for cause, reply in faults.items():
        model.on_side("Redis", reply)
        model.requests.clear()
        chat.command(f"/clew titles rename-now {session}")
        assert 1 <= len(model.requests) <= 3, cause
        assert all(request.body["max_tokens"] for request in model.requests)
        assert cause in chat.command("/clew status")

    # Made of the user's own words: nothing that the model sent has become a title.
    assert hermes.title(session) == "Why does the Redis worker keep growing"
    assert chat.say("Still there?", "Yes.").shown == "Yes."


def test_terminal_commands_start_hermes_and_share_the_daily_cap(hermes, model):
    hermes.settings({"budget": {"daily_calls": 1}})
    first, second = hermes.seed(CHAT, CHAT)
    model.on_side("Redis", TITLE)
    # Left to itself, Hermes would follow this file to another profile.
    (hermes.home / "profiles/other").mkdir(parents=True)
    (hermes.home / "active_profile").write_text("other")

    hermes.clew("titles", "rename-now", first)
    refused = hermes.run_clew("titles", "rename-now", second, status=None)

    assert hermes.title(first) == "Redis worker leak"
    assert len(model.requests) == 1
    assert "daily" in refused.stdout + refused.stderr
    booked = "SELECT task, api_call_count FROM session_model_usage WHERE session_id = ?"
    assert hermes.query(booked, first) == [("clew_titles", 1)]


def test_a_one_shot_only_queues_and_four_workers_run_the_task_once(hermes, model):
    hermes.configure({"auxiliary": {"title_generation": {"enabled": False}}})
    model.on_side("Redis", TITLE)
    chat = hermes.oneshot()
    chat.say("Why does the Redis worker keep growing?", "A buffer leaks.")
    assert not model.side_requests()

    with ThreadPoolExecutor(4) as workers:
        list(workers.map(hermes.run_clew, ["work"] * 4))

    assert chat.title == "Redis worker leak"
    assert len(model.side_requests("You write the title")) == 1


def test_no_chat_goes_to_another_server_when_its_own_is_unavailable(hermes, model):
    (session,) = hermes.seed(CHAT)
    elsewhere = model.url.replace("127.0.0.1", "localhost")
    spare = {"provider": "custom:spare", "model": "spare", "base_url": elsewhere, "api_key": "none"}
    hermes.configure({"custom_providers": [{"name": "spare", **spare}]})
    hermes.configure({"auxiliary": {"title_generation": {"fallback_chain": [spare]}}})
    hermes.configure({"fallback_providers": [spare]})

    hermes.python(
        "import sys; from hermes_cli import plugins; plugins.discover_plugins()\n"
        "from agent import auxiliary_client; auxiliary_client._mark_provider_unhealthy('custom')\n"
        "adapter = sys.modules['hermes_plugins.clew'].load_adapter()\n"
        f"adapter.run_as_owner(['titles', 'rename-now', '{session}'])",
        status=None,
    )

    assert not model.requests
    assert "sends no chat to localhost" in hermes.run_clew("status", status=None).stdout
