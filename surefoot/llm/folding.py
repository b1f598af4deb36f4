"""Folding the oldest turns of a long conversation into a summary."""

import re
from collections.abc import Callable, Sequence

from langchain_core.messages import BaseMessage
from langchain_core.messages.utils import count_tokens_approximately

from surefoot.checkpoints.shown import MOST_TURNS, ShownTurn
from surefoot.jsonable import canonical, clip
from surefoot.llm.transcript import transcript

_LINE_CHARS = 200
_MOST_NUMBERS = 60
_NUMBERS = "Ids and numbers: "
_NUMBER = re.compile(r"[A-Za-z#$_]{0,20}\d[\w.,:/-]{0,40}(?<![.,:])", re.ASCII)


def tokens_in(messages: Sequence[BaseMessage]) -> int:
    """An estimate. A Chinese character is about one token, where English has four to a token."""
    wide = sum(len(text.encode()) - len(text) for m in messages if not (text := m.text).isascii())
    return count_tokens_approximately(messages) + wide // 3


def turns_to_fold(
    turns: Sequence[ShownTurn],
    most_tokens: int,
    count: Callable[[Sequence[BaseMessage]], int] = tokens_in,
    least_kept: int = 2,
) -> Sequence[ShownTurn]:
    """The oldest turns. Half of the room is left free, so that the next fold is a long way off."""
    kept, used = 0, 0
    for turn in reversed(turns[-MOST_TURNS // 2 :]):
        used += count(transcript([turn]))
        if used > most_tokens // 2 and kept >= least_kept:
            break
        kept += 1
    return turns[: len(turns) - kept]


def outline(summary: str, turns: Sequence[ShownTurn]) -> str:
    """The earlier summary, and a line for each message and call of these turns."""
    lines = [line for line in summary.splitlines() if not line.startswith(_NUMBERS)]
    for turn in turns:
        calls = [item.observation for item in turn.shown if item.observation]
        parts = [
            (turn.event.by or "Customer", turn.event.text),
            *((f"Call ({c.outcome.status})", f"{c.tool} {canonical(c.args)}") for c in calls),
            ("Desk", turn.reply),
        ]
        lines += [f"{who}: {clip(' '.join(s.split()), _LINE_CHARS)}" for who, s in parts if s]
    return "\n".join(lines)


def summarised(prose: str, summary: str, turns: Sequence[ShownTurn], most_chars: int) -> str:
    """The end of `prose` that fits, and the ids and numbers that the customer has given."""
    earlier = [line for line in summary.splitlines() if line.startswith(_NUMBERS)]
    found = _NUMBER.findall("\n".join([*earlier, *(turn.event.text for turn in turns)]))
    latest = list(dict.fromkeys(reversed(found)))[:_MOST_NUMBERS]
    fitting = prose if len(prose) <= most_chars else prose[-most_chars:].split("\n", 1)[-1]
    return f"{fitting}\n{_NUMBERS}{' '.join(reversed(latest))}" if latest else fitting
