"""The CLI takes its input in order, so an answer to /witness shows that the rest is done."""


def register(ctx):
    def witness(mark):
        cli = ctx._manager._cli_ref
        if cli._pending_input.empty():
            return f"witnessed {mark} in {cli.session_id};"
        # Something was injected behind this command.
        ctx.inject_message(f"/witness {mark}")
        return None

    ctx.register_command("witness", witness)
