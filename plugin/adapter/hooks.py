"""Hermes' hooks, by their names. None raises, and none waits without a deadline."""

import contextlib
from collections.abc import Iterator
from typing import Any

from . import later, payloads, private, process, profiles
from .declared import Json
from .profiles import Profile
from .recent import Recent
from .rpc import EngineDown, EngineError, log

#: A one-shot Hermes can exit before the writing thread has had a turn.
EXIT_FLUSH = 0.1
#: For the engine to claim a title before Hermes writes one that looks like the user's.
FIRST_TITLE_TIMEOUT = 0.5
#: Hermes shortens the request and carries on after these.
RECOVERABLE = ("context_overflow", "payload_too_large")


class Turn:
    def __init__(self, profile: Profile, caller: Json) -> None:
        self.profile = profile
        self.caller = caller
        self.was_advised = False
        self.receipts: Any = None
        #: The characters that Clew has added to the turn.
        self.spent = 0
        self.was_advised_on_result = False
        self.reply: str | None = None
        self.limits: Json | None = None
        #: Clew's text that the model sees, and the holds with the request that each answered.
        self.in_context: list[str] = []
        self.holds: list[tuple[str, str]] = []

    def seen_before(self, request: str) -> list[str]:
        """The model makes all calls of one reply before it reads the result of any."""
        return self.in_context + [text for at, text in self.holds if not at or at != request]

    def tell(self, kind: str, **fields: Any) -> None:
        tell(self.profile, self.caller, kind, **fields)

    def confirm_delivery(self) -> None:
        receipts, self.receipts = self.receipts, None
        if receipts:
            _notify(self.profile, "turn/delivered", {"caller": self.caller, "receipts": receipts})


#: Turns under way, by Hermes' turn id: a background review shares its parent's session.
turns: Recent[Turn] = Recent()
#: The same by task id, which is all that a call from inside a script has.
_turns_by_task: Recent[Turn] = Recent()
_closed_in_cli: Recent[str] = Recent()


def tell(profile: Profile, caller: Json, kind: str, **fields: Any) -> None:
    _notify(profile, "event", {"caller": caller, "event": {"kind": kind, **fields}})


def on_session_start(**_: Any) -> None:
    if profile := profiles.current():
        with contextlib.suppress(EngineDown):
            profile.engine.start()


def pre_llm_call(
    session_id: str = "",
    turn_id: str = "",
    task_id: str = "",
    user_message: Any = "",
    conversation_history: list[Json] | None = None,
    is_first_turn: bool = False,
    platform: str = "",
    sender_id: Any = None,
    **_: Any,
) -> Json | None:
    profile = profiles.current()
    if profile is None:
        return None
    surface = later.surface(profiles.plugin_context, platform)
    caller = profile.chats.meet(session_id, surface, sender_id)
    turn = Turn(profile, caller)
    turns.put(turn_id, turn)
    if task_id:
        _turns_by_task.put(task_id, turn)
    turn.in_context = payloads.frames_in(conversation_history or [])
    runs_in_codex = private.runs_in_codex()
    start = {
        "caller": caller,
        "text": payloads.text_of(user_message),
        "is_first": bool(is_first_turn),
        "can_carry": not runs_in_codex
        and (isinstance(user_message, str) or private.adds_to_attachments()),
        "in_context": turn.in_context,
        "folder": private.working_folder(),
    }
    with _reported():
        answers = profile.engine.ask_during_turn({"tools/list": {}, "turn/start": start})
        if runs_in_codex:
            # No hook will report the end, and background work cannot get in Codex's way.
            turn.tell("turn_ended", completed=False)
        if "tools/list" in answers:
            profile.tools = {tool["name"]: tool for tool in answers["tools/list"].result()}
        if "turn/start" in answers:
            advice = answers["turn/start"].result()
            profile.remember_owner(caller, advice["is_owner"])
            turn.was_advised, turn.receipts = True, advice["receipts"]
            turn.in_context = [*turn.in_context, advice["context"]]
            turn.spent = len(advice["context"])
            return {"context": advice["context"]} if advice["context"] else None
    return None


def post_api_request(
    turn_id: str = "", usage: Json | None = None, context_length: Any = None, **_: Any
) -> None:
    if turn := turns.get(turn_id):
        turn.confirm_delivery()
        if used := (usage or {}).get("prompt_tokens"):
            turn.tell("context_measured", used=used, **(turn.limits or {"window": context_length}))


def api_request_error(
    turn_id: str = "",
    retryable: bool | None = None,
    retry_count: int | None = None,
    max_retries: int | None = None,
    reason: str | None = None,
    **_: Any,
) -> None:
    """Hermes reports no other end for a turn that fails."""
    will_retry = retryable and (retry_count or 0) + 1 < (max_retries or 0)
    if (turn := turns.get(turn_id)) and not will_retry and reason not in RECOVERABLE:
        turn.tell("turn_ended", completed=False)


def pre_tool_call(
    turn_id: str = "",
    task_id: str = "",
    api_request_id: str = "",
    tool_name: str = "",
    args: Any = None,
    **_: Any,
) -> Json | None:
    """Later Hermes stops the tool if this hook raises, so any fault lets the call run."""
    turn = turns.get(turn_id) or _turns_by_task.get(task_id)
    if turn is None:
        return None
    try:
        call = {
            "caller": turn.caller,
            "name": tool_name,
            "arguments": payloads.abridged(args, chars=payloads.MAX_MESSAGE_CHARS),
            "in_context": turn.seen_before(api_request_id),
            "is_scripted": not turn_id,
        }
        answers = turn.profile.engine.ask_during_turn({"call/check": call})
        hold = answers["call/check"].result() if answers else None
        return _held(turn, hold, api_request_id) if hold else None
    except EngineDown:
        return None
    except Exception as error:
        log.warning("Clew let a call run unchecked: %s", error)
        return None


def _held(turn: Turn, hold: Json, request: str) -> Json:
    _notify(turn.profile, "turn/delivered", {"caller": turn.caller, "receipts": hold["receipts"]})
    if hold["kind"] == "ask":
        return {"action": "approve", "message": hold["message"], "rule_key": f"clew:{hold['key']}"}
    turn.holds.append((request, hold["message"]))
    return {"action": "block", "message": hold["message"]}


def post_tool_call(
    turn_id: str = "",
    tool_name: str = "",
    args: Any = None,
    result: Any = None,
    status: str = "ok",
    **_: Any,
) -> None:
    if turn := turns.get(turn_id):
        turn.tell(
            "tool_finished",
            name=tool_name,
            arguments=payloads.abridged(args),
            result=payloads.text_of(result, payloads.MAX_TOOL_CHARS),
            succeeded=status == "ok",
        )


def post_llm_call(
    turn_id: str = "",
    assistant_response: Any = None,
    conversation_history: list[Json] | None = None,
    **_: Any,
) -> None:
    if turn := turns.get(turn_id):
        turn.confirm_delivery()
        turn.reply = payloads.text_of(assistant_response)
        if turn.was_advised and private.host_titles_next(conversation_history or []):
            turn.tell("turn_answered")
            turn.profile.engine.await_events(FIRST_TITLE_TIMEOUT)


def on_session_end(turn_id: str = "", completed: bool = False, **_: Any) -> None:
    """Despite its name, Hermes calls this after every turn."""
    if turn := turns.pop(turn_id):
        turn.tell("turn_ended", completed=bool(completed), reply=turn.reply)
        _flush_before_exit(turn.profile)


def on_session_finalize(
    session_id: str | None = None, platform: str = "", reason: str | None = None, **_: Any
) -> None:
    if not session_id or not (profile := profiles.holding(session_id) or profiles.current()):
        return
    if platform == "cli":
        _closed_in_cli.put(platform, session_id)
    if profile.engine.is_running:
        tell(profile, profile.chats.caller(session_id, platform), "session_closed", reason=reason)
        _flush_before_exit(profile)


def on_session_reset(
    session_id: str | None = None, platform: str = "", old_session_id: str | None = None, **_: Any
) -> None:
    inbound = private.inbound.get()
    profile = profiles.current(private.gateway_home(inbound) if inbound else None)
    if profile is None or not session_id:
        return
    # The CLI names the old session only in the hook before this one.
    previous = old_session_id or _closed_in_cli.pop(platform)
    caller = profile.chats.caller(previous, platform)
    if inbound:
        caller |= inbound.origin | private.gateway_session(inbound)
    tell(profile, caller | {"session": session_id}, "session_reset", previous=previous)


def on_session_delete(**_: Any) -> None:
    """It may be for any profile. An engine that is not running notices at its next start."""
    for profile in profiles.running():
        _notify(profile, "history/changed", {})


def post_compaction(session_id: str = "", old_session_id: str | None = None, **_: Any) -> None:
    if profile := profiles.holding(old_session_id or session_id):
        profile.chats.follow(old_session_id or session_id, session_id)
        _notify(profile, "history/changed", {})


def subagent_start(parent_session_id: str = "", child_session_id: str = "", **_: Any) -> None:
    if (profile := profiles.current()) and parent_session_id and child_session_id:
        profile.chats.adopt(child_session_id, parent_session_id)


def pre_gateway_dispatch(event: Any = None, gateway: Any = None, **_: Any) -> None:
    """Runs before the sender is authorised, so it only notes where the message came from."""
    if not process.is_isolated():
        private.note_inbound(event, gateway)


def _notify(profile: Profile, method: str, params: Json) -> None:
    with _reported():
        profile.engine.notify(method, params)


def _flush_before_exit(profile: Profile) -> None:
    if private.is_one_shot():
        with _reported():
            profile.engine.start().connection.flush(EXIT_FLUSH)


@contextlib.contextmanager
def _reported() -> Iterator[None]:
    """The chat goes on without Clew. Why an engine is down is already in the report."""
    try:
        yield
    except EngineDown:
        pass
    except EngineError as error:
        log.warning("Clew: %s", error)
