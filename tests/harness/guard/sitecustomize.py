"""Loaded into every Python that the tests start: keeps it on loopback, and watches state.db."""

import os
import sys

LOOPBACK = (None, "", "localhost", "127.0.0.1", "::1", b"localhost", b"127.0.0.1")
PLUGIN = os.path.join("plugins", "clew", "")
STANDARD_LIBRARY = os.path.dirname(os.__file__)


def keep_on_loopback(host):
    if host not in LOOPBACK:
        raise OSError(f"tests reach only loopback, not {host!r}")


def report_if_opened_by_clew(path):
    frame = sys._getframe(2)
    while frame and is_standard(frame.f_code.co_filename):
        frame = frame.f_back
    if frame and PLUGIN in frame.f_code.co_filename:
        with open(os.environ["CLEW_TEST_OFFENCES"], "a") as offences:
            offences.write(f"{frame.f_code.co_filename}:{frame.f_lineno} opened {path}\n")


def is_standard(filename):
    return filename.startswith(("<", STANDARD_LIBRARY)) and "site-packages" not in filename


def audit(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        keep_on_loopback(arguments[0])
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        keep_on_loopback(arguments[1][0])
    elif event in ("open", "sqlite3.connect") and "state.db" in str(arguments[0]):
        report_if_opened_by_clew(arguments[0])


sys.addaudithook(audit)
