"""What a step meets deep inside the host's code or a model's client, noted for its journal."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias

from pydantic import BaseModel

from surefoot.jsonable import clean, clip

FailureKind: TypeAlias = Literal["exception", "timeout", "model_outage"]

_FRAMES = 20
_CAUSES = 4
_MESSAGE_CHARS = 300
_CALLER = str(Path(__file__).parent / "tools" / "hooks.py")


class Failure(BaseModel, frozen=True):
    """Code that raised or took too long, or a model that gave no answer."""

    kind: FailureKind
    name: str
    traceback: str = ""


class Witness(Protocol):
    failures: list[Failure]
    models: list[str]


_witness: ContextVar[Witness | None] = ContextVar("surefoot_witness", default=None)


@contextmanager
def witnessed_by(witness: Witness) -> Iterator[None]:
    """Have the failures and the models inside this block noted. Outside any, none is."""
    token = _witness.set(witness)
    try:
        yield
    finally:
        _witness.reset(token)


def note_model(name: str) -> None:
    if (witness := _witness.get()) and name not in witness.models:
        witness.models.append(name)


def note_error(
    name: str, error: BaseException, *, quote: bool = True, kind: FailureKind | None = None
) -> None:
    """Note an exception with its causes. Without `quote`, their messages are left out."""
    parts: list[str] = []
    link: BaseException | None = error
    while link is not None and len(parts) < _CAUSES:
        said = f": {clip(str(link), _MESSAGE_CHARS)}" if quote and str(link) else ""
        parts.insert(
            0, _lines(traceback.extract_tb(link.__traceback__)) + type(link).__name__ + said
        )
        link = link.__cause__ or (None if link.__suppress_context__ else link.__context__)
    kind = kind or ("timeout" if isinstance(error, TimeoutError) else "exception")
    _note(kind, name, "\n\nThat led to:\n\n".join(parts))


def note_timeout(name: str, seconds: float, coroutine: Any, thread: int | None) -> None:
    """Note where a call stands that is out of time: in its thread, or else in its coroutine."""
    frames = []
    if frame := sys._current_frames().get(thread or 0):
        frames, coroutine = [*traceback.walk_stack(frame)][::-1], None
    while frame := getattr(coroutine, "cr_frame", None):
        frames.append((frame, frame.f_lineno))
        coroutine = coroutine.cr_await
    lines = _lines(traceback.StackSummary.extract(iter(frames)))
    _note("timeout", name, f"{lines}Still running after {seconds:g} s")


def _note(kind: FailureKind, name: str, text: str) -> None:
    failure = Failure(kind=kind, name=name, traceback=clean(text))
    if (witness := _witness.get()) and failure not in witness.failures:
        witness.failures.append(failure)


def _lines(frames: traceback.StackSummary) -> str:
    """The frames from where the host's code begins. They hold no variable's value."""
    ours = [at + 1 for at, frame in enumerate(frames) if frame.filename == _CALLER]
    theirs = frames[max(ours, default=0) :] or frames
    return "Traceback (most recent call last):\n" + "".join(
        traceback.format_list(theirs[-_FRAMES:])
    )
