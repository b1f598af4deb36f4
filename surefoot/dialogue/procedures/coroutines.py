"""Stepping a procedure's body by hand, with no event loop, so that it can wait only for `flow`."""

import sys
from collections.abc import Callable, Coroutine
from contextlib import suppress
from itertools import count
from types import FrameType
from typing import Any

_MOST_LINES = 2_000_000
_NESTED_FINALLY_BLOCKS = 20


class Endless(BaseException):
    """A body runs on and on between two actions. `except Exception` in it does not catch this."""


def bounded(resume: Callable[[], Any]) -> Any:
    """Run a body to its next action. A debugger or a coverage tool keeps its own trace function."""
    if sys.gettrace() is not None:
        return resume()
    lines = count()

    def trace(frame: FrameType, event: str, arg: Any) -> Any:
        if next(lines) > _MOST_LINES:
            raise Endless
        return trace

    sys.settrace(trace)
    try:
        return resume()
    finally:
        sys.settrace(None)


def abandon(body: Coroutine[Any, Any, Any]) -> None:
    """Close a body that waits. An action in a `finally` block is left for the run that ends."""
    for _ in range(_NESTED_FINALLY_BLOCKS):
        with suppress(Exception):
            body.close()
            return
