"""Noticing that Hermes has changed."""

import contextlib
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from hermes_constants import get_hermes_home

from ..report import Report

_reported: set[tuple[object, str]] = set()


@contextlib.contextmanager
def or_lose(loss: str) -> Iterator[None]:
    """Leaves the block if it does not fit this Hermes, and tells `doctor` what that costs."""
    try:
        yield
    except (ImportError, AttributeError, TypeError, LookupError) as error:
        home = get_hermes_home()
        if (home, loss) not in _reported:
            _reported.add((home, loss))
            Report(home).fallback(loss, f"{type(error).__name__}: {error}")


def callers_locals(name: str) -> Iterator[Any]:
    """The values of a local variable in the functions that led here, nearest first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if name in frame.f_code.co_varnames or name in frame.f_code.co_cellvars:
            yield frame.f_locals.get(name)
        frame = frame.f_back
