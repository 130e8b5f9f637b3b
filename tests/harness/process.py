"""A long-lived Hermes process."""

import subprocess

import psutil

from .waiting import TIMEOUT, wait_for


class Process:
    def __init__(self, hermes, command, *, env=None, **streams):
        self.log = hermes.scratch / f"{type(self).__name__.lower()}-{len(hermes.started)}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command,
                env={**hermes.env, **(env or {})},
                cwd=hermes.workdir,
                start_new_session=True,
                **{"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, **streams},
            )
        hermes.started.append(self)

    def wait_for(self, condition, what):
        """Like `wait_for`, but gives up when Hermes ends, and shows its last output."""

        def explain():
            return f"{what}. Hermes' last output:\n{self._evidence()[-3000:]}"

        def check():
            ended = self.process.poll() is not None
            value = condition()
            assert value or not ended, f"Hermes ended before {explain()}"
            return value

        return wait_for(check, explain)

    def engines(self):
        """The engines that this Hermes is running now."""
        children = psutil.Process(self.process.pid).children(recursive=True)
        return [child for child in children if is_engine(child)]

    def close(self):
        """End Hermes as its user would."""
        self._ask_to_exit()
        self.process.wait(TIMEOUT)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _ask_to_exit(self):
        self.process.terminate()

    def _evidence(self):
        return self.log.read_text(errors="replace")


def is_engine(process):
    try:
        return "serve" in process.cmdline() and "clew" in process.name()
    except psutil.Error:
        return False
