"""Clew's model requests are those that Hermes would send, but for the output cap."""

from harness import Reply

CAPS = ("max_tokens", "max_completion_tokens")
SCHEMA = {"type": "json_schema", "json_schema": {"name": "title", "schema": {"type": "object"}}}


def comparable(request):
    body = {key: value for key, value in request.body.items() if key not in CAPS}
    return request.path, request.headers | {"content-length": None}, body


def test_clew_and_hermes_send_the_same_request_on_every_kind_of_route(hermes, model):
    def at(name):
        return model.url.replace("/v1", f"/{name}/v1")

    def server(name, **more):
        return {"provider": "custom", "model": "m", "base_url": at(name), "api_key": "none", **more}

    routes = {
        "main": {"provider": "auto"},
        "unthinking": server("unthinking", reasoning_effort="none"),
        "tuned": server("tuned", extra_body={"top_k": 3, "max_tokens": 9000}),
        "named": {"provider": "custom:lab", "model": "m"},
        "deepseek": {"provider": "deepseek", "model": "deepseek-v4-pro", "reasoning_effort": "low"},
        "kimi": {"provider": "kimi-coding", "model": "kimi-k2.5"},
        "opencode": {"provider": "opencode-zen", "model": "glm-5"},
        "streaming": server("streaming"),
        "wrapped": server("wrapped"),
    }
    lab = {"name": "lab", "base_url": at("lab"), "api_key": "none", "extra_body": {"seed": 4}}
    lab |= {"extra_headers": {"X-Team": "blue"}, "session_affinity_header": "X-Chat"}
    hermes.configure({"custom_providers": [lab], "auxiliary": routes})
    hermes.configure({"auxiliary": {"stream_only_base_urls": ["/streaming/"]}})
    for provider in ("DEEPSEEK", "KIMI", "OPENCODE_ZEN"):
        hermes.env |= {
            f"{provider}_API_KEY": "dummy-key",
            f"{provider}_BASE_URL": at(provider.lower()),
        }
    model.on_side("", "Fine.")
    model.on_side("wrapped", Reply("Fine.", wrapped=True))
    main = {"provider": "custom", "model": "scripted", "base_url": model.url, "api_key": "none"}

    answers = hermes.inside("both_requests", routes=[*routes], main=main, response_format=SCHEMA)

    for route, (to_hermes, to_clew) in answers.items():
        sent = [request for request in model.requests if request.prompt == route]
        assert len(sent) == 2, (route, to_hermes, to_clew)
        own, clews = sent
        assert comparable(clews) == comparable(own), route
        assert [clews.body[cap] for cap in CAPS if cap in clews.body] == [77], route
        # Hermes 0.19 cannot read a wrapped reply either.
        assert to_clew == "Fine." or (route == "wrapped" and to_hermes.startswith("failed")), route
