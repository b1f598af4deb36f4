"""Printing for people and for scripts. Customers' text on a terminal stays text."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import click

# Control characters, which can move the cursor or retitle a window, and those that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PIPED_WIDTH = 200


def printable(text: str) -> str:
    """The text with a stand-in for each character that could control a terminal."""
    return _UNSAFE.sub("\ufffd", text)


def when(at: datetime) -> str:
    """A moment in UTC, to the minute."""
    return f"{at:%Y-%m-%d %H:%M} UTC"


def duration(seconds: float | None) -> str:
    """Such as "3 hr"."""
    from babel.dates import format_timedelta

    return "" if seconds is None else format_timedelta(round(seconds), format="short", locale="en")


def print_json(value: Any) -> None:
    from pydantic_core import to_jsonable_python

    text = json.dumps(to_jsonable_python(value), ensure_ascii=False)
    click.echo(_UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], if_empty: str) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    # An id is there to be copied, so it is never cut or wrapped.
    columns = (Column(h, overflow="fold", no_wrap=h in ("session", "pending")) for h in headings)
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console(width=None if Console().is_terminal else _PIPED_WIDTH)
    console.print(table if table.rows else if_empty)
