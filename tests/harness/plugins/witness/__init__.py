"""The CLI takes its input in order, so an answer to /witness shows that the rest is done."""


def register(ctx):
    def witness(mark):
        return f"witnessed {mark} in {ctx._manager._cli_ref.session_id};"

    ctx.register_command("witness", witness)
