"""Every use of Hermes' undocumented parts. When one has gone, a fallback runs and is reported."""

from .agent import (
    adds_to_attachments,
    context_limits,
    enter_profile,
    environment_for,
    host_titles_next,
    is_background_review,
    may_list_auxiliary_tasks,
    running_history,
    runs_in_codex,
    session_variable,
    working_folder,
)
from .database import swap_title
from .model import complete
from .skills import list_skills, toolsets_of
from .surfaces import (
    Inbound,
    cli_is_busy,
    cli_print,
    cli_session,
    gateway_home,
    gateway_send,
    gateway_session,
    inbound,
    inbound_from,
    is_one_shot,
    note_inbound,
    tui_caller,
    tui_show_title,
)

__all__ = [
    "Inbound",
    "adds_to_attachments",
    "cli_is_busy",
    "cli_print",
    "cli_session",
    "complete",
    "context_limits",
    "enter_profile",
    "environment_for",
    "gateway_home",
    "gateway_send",
    "gateway_session",
    "host_titles_next",
    "inbound",
    "inbound_from",
    "is_background_review",
    "is_one_shot",
    "list_skills",
    "may_list_auxiliary_tasks",
    "note_inbound",
    "running_history",
    "runs_in_codex",
    "session_variable",
    "swap_title",
    "toolsets_of",
    "tui_caller",
    "tui_show_title",
    "working_folder",
]
