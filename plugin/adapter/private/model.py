"""One request on Hermes' auxiliary routes, as Hermes builds it but within the gate's bounds.

`ctx.llm` and `call_llm` drop the output cap, retry, and move on to other providers.
"""

import inspect
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..declared import Json
from ..payloads import text_of
from ..rpc import HostError, log
from .database import session_db
from .fallback import or_lose

CAPS = ("max_tokens", "max_completion_tokens")


class Route(NamedTuple):
    client: Any
    provider: str
    model: str
    base_url: str


def complete(ctx: Any, home: Path, request: Json) -> Json:
    options = None
    with or_lose("Model calls go to the main model, without an output cap and with retries"):
        from agent import auxiliary_client as hermes

        # Some providers want the chat's id in a header.
        runtime = {"session_id": request["session"], **_main_runtime(hermes, request)}
        with hermes.scoped_runtime_main(runtime):
            route = _route(hermes, request, runtime)
            options = _capped(hermes, _options(hermes, route, request), request["max_tokens"])
    if options is None:
        return _complete_publicly(ctx, request)
    response = _send(hermes, route, options, request["route"])
    with or_lose("Replies that a provider wraps in JSON of its own cannot be read"):
        # Without a task it books nothing.
        response = hermes._validate_llm_response(response)
    _book(home, request, response, route)
    if not getattr(response, "choices", None):
        raise HostError("the model's answer holds no message")
    choice, usage = response.choices[0], getattr(response, "usage", None)
    return {
        "text": text_of(choice.message.content, sys.maxsize),
        "finish_reason": getattr(choice, "finish_reason", None),
        "input_tokens": getattr(usage, "prompt_tokens", None),
        "output_tokens": getattr(usage, "completion_tokens", None),
    }


def _chosen(hermes: Any, request: Json) -> Any:
    return hermes._resolve_task_provider_model(
        request["route"], request["provider"], request["model"]
    )


def _main_runtime(hermes: Any, request: Json) -> Json:
    """The chat's live model, or else the configured one if the route follows it."""
    live: Json = hermes._normalize_main_runtime(None)
    return live or (_configured_main() if _chosen(hermes, request)[0] == "auto" else {})


def _route(hermes: Any, request: Json, runtime: Json) -> Route:
    provider, model, base_url, api_key, api_mode = _chosen(hermes, request)
    # Not Hermes' cached client, whose token may have expired: only a retry would renew it.
    client, model = hermes.resolve_provider_client(
        provider,
        model=model,
        explicit_base_url=base_url,
        explicit_api_key=api_key,
        api_mode=api_mode,
        main_runtime=runtime,
        task=request["route"],
    )
    if client is None:
        raise HostError(f"no model is set up for auxiliary.{request['route']}; run `hermes model`")
    url = str(getattr(client, "base_url", base_url) or "")
    # When the main provider is unwell, Hermes picks any other that it has a key for.
    wanted, chosen = _server(runtime.get("base_url")), _server(url)
    if provider == "auto" and wanted and chosen and wanted != chosen:
        raise HostError(f"{wanted} is unavailable, and Clew sends no chat to {chosen} instead")
    if hasattr(hermes, "_effective_provider_for_client"):
        provider = hermes._effective_provider_for_client(client, provider)
    return Route(client, provider, model, url)


def _options(hermes: Any, route: Route, request: Json) -> Json:
    extra_body = hermes._get_task_extra_body(request["route"]) | request["extra_body"]
    if request["response_format"]:
        extra_body["response_format"] = request["response_format"]
    options = {"timeout": request["timeout_seconds"], "extra_body": extra_body}
    with or_lose("Model calls lack their provider's headers and reasoning settings"):
        build = hermes._build_call_kwargs
        task = {"task": request["route"]} if "task" in inspect.signature(build).parameters else {}
        built: Json = build(
            route.provider,
            route.model,
            request["messages"],
            max_tokens=request["max_tokens"],
            base_url=route.base_url,
            **options,
            **task,
        )
        return built
    return {"model": route.model, "messages": request["messages"], **options}


def _capped(hermes: Any, options: Json, cap: int) -> Json:
    """Hermes sends a cap to only a few providers, and one in `extra_body` would replace it."""
    extra_body = options.get("extra_body") or {}
    configured = {key: extra_body[key] for key in CAPS if isinstance(extra_body.get(key), int)}
    cap = min([cap, *(value for value in configured.values() if value > 0)])
    names = [*configured] or [key for key in CAPS if key in options]
    names = names or [*hermes.auxiliary_max_tokens_param(cap, model=options["model"])]

    def uncapped(fields: Json) -> Json:
        return {key: value for key, value in fields.items() if key not in CAPS}

    return uncapped(options) | {"extra_body": uncapped(extra_body), names[0]: cap}


def _send(hermes: Any, route: Route, options: Json, task: str) -> Any:
    stream = None
    # Hermes 0.19 knows no servers that only stream.
    if hasattr(hermes, "_provider_requires_stream"):
        with or_lose("Model calls fail on servers that only stream"):
            if hermes._provider_requires_stream(route.provider, route.base_url):
                deadline = hermes.aux_stream_deadline(time.monotonic() + options["timeout"])
                stream = hermes._create_with_progress_once
    if stream is None:
        return route.client.chat.completions.create(**options)
    with deadline:
        return stream(route.client, options, task, force_stream=True)


def _configured_main() -> Json:
    from agent.auxiliary_client import _read_main_model
    from hermes_cli.runtime_provider import resolve_runtime_provider

    return {**resolve_runtime_provider(), "model": _read_main_model()}


def _server(url: object) -> str | None:
    parts = urlsplit(str(url or ""))
    return parts.hostname if parts.scheme in ("http", "https") else None


def _complete_publicly(ctx: Any, request: Json) -> Json:
    if ctx is None:
        raise HostError("this Hermes offers no model unless Clew is in plugins.enabled")
    reply = ctx.llm.complete(
        request["messages"], max_tokens=request["max_tokens"], timeout=request["timeout_seconds"]
    )
    usage = reply.usage
    return {
        "text": reply.text,
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
    }


def _book(home: Path, request: Json, response: Any, route: Route) -> None:
    """Shows the call in Hermes' own usage figures."""
    if not request["session"]:
        return
    try:
        with or_lose("Clew's model calls are missing from Hermes' usage"), session_db(home) as db:
            from agent.aux_accounting import record_aux_usage, set_accounting_context

            # Booking would bring a deleted session back.
            if db.get_session(request["session"]):
                set_accounting_context(db, request["session"])
                record_aux_usage(
                    response, request["task"], provider=route.provider, base_url=route.base_url
                )
    except Exception as error:  # The reply is paid for, and worth more than its receipt.
        log.warning("Clew could not book a model call: %s", error)
