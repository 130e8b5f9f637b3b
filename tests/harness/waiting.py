"""Waiting on conditions, so that a slow machine only makes a test slower."""

import json
import time

TIMEOUT = 120


def wait_for(condition, what, timeout=None, every=0.05):
    """Return the first true value of `condition`, or fail naming what never came."""
    timeout = timeout or TIMEOUT
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what() if callable(what) else what}")
        time.sleep(every)
    return value


def json_lines(path):
    """The complete lines of a file that another process may be appending to."""
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]
