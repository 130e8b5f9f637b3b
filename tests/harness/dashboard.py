"""`hermes dashboard`, and a headless browser to look at it with."""

import contextlib
import os
import re
import shutil

from playwright.sync_api import expect, sync_playwright

from .process import Process
from .waiting import TIMEOUT

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class Dashboard(Process):
    def __init__(self, hermes):
        flags = ["--host", "127.0.0.1", "--port", "0", "--no-open", "--skip-build"]
        super().__init__(hermes, [hermes.executable, "dashboard", *flags])

    @property
    def url(self):
        """Waits until it listens."""
        ready = self.wait_for(lambda: re.search(r"READY port=(\d+)", self._evidence()), "its port")
        return f"http://127.0.0.1:{ready[1]}"


@contextlib.contextmanager
def browser_page(**options):
    """A page that must raise no error. `options` go to Playwright's `new_context`."""
    found = os.environ.get("CLEW_TEST_BROWSER") or next(
        filter(None, map(shutil.which, BROWSERS)), None
    )
    assert found, "these tests need Chromium: install it, or name it in CLEW_TEST_BROWSER"
    expect.set_options(timeout=TIMEOUT * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=[ONLY_LOOPBACK])
        context = browser.new_context(reduced_motion="reduce", **options)
        context.set_default_timeout(TIMEOUT * 1000)
        errors = []
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
        assert not errors
