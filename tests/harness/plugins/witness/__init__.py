"""The CLI takes its input in order, so an answer to /witness shows that the rest is done."""

import contextlib


def register(ctx):
    # Hermes 0.22 takes an Enter that follows text at once for part of a paste.
    with contextlib.suppress(ImportError):
        from hermes_cli import cli_tui_mixin

        cli_tui_mixin._RAPID_INPUT_ENTER_WINDOW_S = 0

    def witness(mark):
        cli = ctx._manager._cli_ref
        if cli._pending_input.empty():
            return f"witnessed {mark} in {cli.session_id};"
        # Something was injected behind this command.
        ctx.inject_message(f"/witness {mark}")
        return None

    ctx.register_command("witness", witness)
