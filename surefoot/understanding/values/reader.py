"""The order in which the families of values claim a message."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from surefoot.jsonable import Json, clean
from surefoot.text.folding import blank
from surefoot.text.language import Language
from surefoot.tools.slots import Parameter
from surefoot.understanding.values import (
    booleans,
    contacts,
    dates,
    descriptions,
    free_text,
    ids,
    listed,
    numbers,
)
from surefoot.understanding.values.assignment import assign
from surefoot.understanding.values.found import Found
from surefoot.understanding.values.message import Message, TooManyValues
from surefoot.understanding.values.pack import merged

_LONGEST_BARE = 300


def read_values(
    text: str,
    parameters: Sequence[Parameter],
    *,
    languages: Sequence[Language],
    today: date,
    asked: str | None = None,
    choices: Mapping[str, Mapping[str, str]] = {},
    shown: Sequence[str] = (),
    filled: Mapping[str, Json] = {},
) -> Found:
    """The values that a message gives for these parameters.

    `languages` starts with the session's. `asked` is the slot just asked for, and `shown` its
    choices as they were just listed. `choices` maps a slot to its values and their labels.
    `filled` holds the values so far, so that a correction finds its slot.
    """
    readable = [parameter for parameter in parameters if parameter.kind != "object"]
    if not readable:
        return Found({}, [])
    pack = merged(tuple(languages))
    try:
        message = Message(clean(text), readable, pack, today, asked, choices, shown, filled)
        if not listed.find_pressed(message):
            free_text.find(message, lambda clause: _is_about_another_slot(message, clause))
            _find_typed_values(message)
    except TooManyValues:
        return Found({}, [])
    return replace(assign(message), is_bare=_is_bare(message))


def _find_typed_values(message: Message) -> None:
    """The most distinctive forms go first, so that only a leftover number can be an amount."""
    contacts.find_emails(message)
    ids.find_well_formed(message)
    listed.find_named(message)
    dated = dates.find(message)
    listed.find_positions(message)
    contacts.find_phones(message)
    ids.find_loose(message)
    descriptions.find(message, dated)
    dates.offer(message, dated)
    numbers.find(message)
    booleans.find(message)


def _is_about_another_slot(message: Message, clause: str) -> bool:
    """Whether a clause next to free text holds another slot's value and nothing else."""
    aside = replace(message, text=clause, asked=None, shown=())
    # A bare word is more likely a town than a choice, however it is spelled.
    pointed = aside.corrects or aside.pack.talk.filler.search(aside.folded)
    if not (pointed or any(map(str.isdigit, aside.folded))):
        return False
    _find_typed_values(aside)
    if not any(mention.sure or aside.corrects for mention in aside.mentions):
        return False
    return _is_bare(aside)


def _is_bare(message: Message) -> bool:
    """Whether there are values, and beside them only filler and the names of slots."""
    if not message.mentions or len(message.text) > _LONGEST_BARE:
        return False
    rest = blank(message.folded, ((m.start, m.end) for m in message.mentions), " ")
    for cues in message.cues.values():
        rest = cues.remove(rest)
    return message.is_filler(rest)
