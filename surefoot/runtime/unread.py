"""Which of the human messages in a host's graph the agent has yet to read.

The id under which each is sent says which message it was, what it said and which run of the node
sent it. So a rerun of the node picks the same messages, and a later run knows an edit.
"""

from collections.abc import Sequence
from typing import NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from surefoot.jsonable import digest

_EARLY = "early"


class Unread(NamedTuple):
    key: str
    text: str
    is_ahead: bool
    """Whether it was written before the reply to the last message could be seen."""
    at: int
    """Its place among the host's messages."""


class _Key(NamedTuple):
    """The parts of a message's id. A stored id may have only the first."""

    message: str
    content: str = ""
    run: str = ""
    place: str = ""

    def __str__(self) -> str:
        return "/".join(filter(None, self))


def unread(messages: Sequence[BaseMessage], sent: Sequence[str], run: str) -> list[Unread]:
    """Those edited since they were read, and those of the latest burst that have not been read.

    With none, it is the last one under its old id, so that a repeated input gets its first reply.
    """
    this_run = digest(run)[:16]
    keys = [_Key(*id.split("/", 3)) for id in sent if ":" not in id]
    before = [key for key in keys if key.run != this_run]
    read = {key.message: key for key in before}
    humans = [at for at, message in enumerate(messages) if isinstance(message, HumanMessage)]
    replies = [at for at in range(humans[-1]) if isinstance(messages[at], AIMessage)]
    burst_begins, found = max(replies, default=-1), []
    for at in humans:
        id, text, is_last = messages[at].id, str(messages[at].text), at == humans[-1]
        name = digest(id or (run if is_last else [run, at]))
        key = _Key(name, digest([id or at, text])[:16], this_run)
        if name in read:
            is_new = read[name].content not in ("", key.content)
        else:
            # A message with no id of its own can only be known by its place and its words.
            is_known = not (id or is_last) and any(key.content == old.content for old in before)
            is_new = at > burst_begins and not is_known
        if is_new:
            found.append((key, text, at))
        elif at > burst_begins:  # Whatever came before a message that was read has been dealt with.
            found = [(key, text, at) for key, text, at in found if key.message in read]
    if not found:
        return [Unread(str(read[name]), text, is_ahead=False, at=at)]
    was_cut_short = bool(before) and before[-1].place == _EARLY
    return [
        Unread(
            str(key._replace(place=_EARLY if n < len(found) else "")),
            text,
            was_cut_short or n > 1,
            at,
        )
        for n, (key, text, at) in enumerate(found, 1)
    ]
