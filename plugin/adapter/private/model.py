"""One bounded request on Hermes' auxiliary routes. `ctx.llm` drops the cap, and retries."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..declared import Json
from ..rpc import HostError, log
from .database import session_db
from .fallback import or_lose


def complete(ctx: Any, home: Path, request: Json) -> Json:
    client = None
    with or_lose("Model calls go to the main model, without an output cap and with retries"):
        client, options = _prepare(request)
    if client is None:
        return _complete_publicly(ctx, request)
    response = client.chat.completions.create(**options)
    _book(home, request, response, str(getattr(client, "base_url", "")))
    if not getattr(response, "choices", None):
        raise HostError("the model's answer holds no message")
    choice, usage = response.choices[0], getattr(response, "usage", None)
    content = choice.message.content
    return {
        "text": content if isinstance(content, str) else "",
        "finish_reason": getattr(choice, "finish_reason", None),
        "input_tokens": getattr(usage, "prompt_tokens", None),
        "output_tokens": getattr(usage, "completion_tokens", None),
    }


def _prepare(request: Json) -> tuple[Any, Json]:
    from agent import auxiliary_client as routes

    provider, model, base_url, api_key, api_mode = routes._resolve_task_provider_model(
        request["route"], request["provider"], request["model"]
    )
    main = (
        (routes._normalize_main_runtime(None) or _configured_main()) if provider == "auto" else {}
    )
    client, model = routes.resolve_provider_client(
        provider,
        model=model,
        explicit_base_url=base_url,
        explicit_api_key=api_key,
        api_mode=api_mode,
        main_runtime=main or None,
    )
    if client is None:
        raise HostError(f"no model is set up for auxiliary.{request['route']}; run `hermes model`")
    # When the main provider is unwell, Hermes picks any other that it has a key for.
    wanted, chosen = _server(main.get("base_url")), _server(getattr(client, "base_url", None))
    if wanted and chosen and wanted != chosen:
        raise HostError(f"{wanted} is unavailable, and Clew sends no chat to {chosen} instead")
    options = {
        "model": model,
        "messages": request["messages"],
        "timeout": request["timeout_seconds"],
        **routes.auxiliary_max_tokens_param(request["max_tokens"], model=model),
    }
    extra_body = routes._get_task_extra_body(request["route"]) | request["extra_body"]
    if request["response_format"]:
        extra_body["response_format"] = request["response_format"]
    return client, options | ({"extra_body": extra_body} if extra_body else {})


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


def _book(home: Path, request: Json, response: Any, base_url: str) -> None:
    """Shows the call in Hermes' own usage figures."""
    if not request["session"]:
        return
    try:
        with or_lose("Clew's model calls are missing from Hermes' usage"), session_db(home) as db:
            from agent.aux_accounting import record_aux_usage, set_accounting_context

            # Booking would bring a deleted session back.
            if db.get_session(request["session"]):
                set_accounting_context(db, request["session"])
                record_aux_usage(response, request["task"], base_url=base_url)
    except Exception as error:  # The reply is paid for, and worth more than its receipt.
        log.warning("Clew could not book a model call: %s", error)
