"""The order in which the families of values claim a message."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from surefoot.jsonable import Json, clean
from surefoot.local.values import (
    amendments,
    booleans,
    contacts,
    descriptions,
    free_text,
    ids,
    listed,
    moments,
    names,
    numbers,
)
from surefoot.local.values.assignment import assign
from surefoot.local.values.found import Found
from surefoot.local.values.labels import is_timetable, read_labels
from surefoot.local.values.message import TooManyValues, Utterance
from surefoot.text.folding import blank
from surefoot.text.language import Language
from surefoot.text.locales import Conventions
from surefoot.tools.slots import Parameter

_LONGEST_BARE = 300
_MOST_CLAUSES = 8


def read_values(
    text: str,
    parameters: Sequence[Parameter],
    *,
    languages: Sequence[Language],
    now: datetime,
    conventions: Conventions = Conventions(),  # noqa: B008  (frozen)
    asked: str | None = None,
    choices: Mapping[str, Mapping[str, str]] = {},
    shown: Sequence[str] = (),
    filled: Mapping[str, Json] = {},
    partial_datetimes: Mapping[str, str] = {},
    examples: Sequence[str] = (),
) -> Found:
    """The values that a message gives for these parameters.

    `languages` starts with the session's. `asked` is the slot just asked for, and `shown` its
    choices as they were just listed. `choices` maps a slot to its values and their labels.
    `filled` holds the values so far, so that a correction finds its slot, and `partial_datetimes`
    the day or the time that is known of a `datetime`. `now` is on the customer's clock.
    `examples` are the tool's own.
    """
    readable = [parameter for parameter in parameters if parameter.kind != "object"]
    if not readable:
        return Found({}, [], rest=text)
    try:
        message = Utterance(
            clean(text),
            readable,
            languages,
            now,
            conventions,
            asked,
            choices,
            shown,
            filled,
            partial_datetimes,
            examples,
        )
        if not (listed.find_pressed(message) or amendments.find(message)):
            free_text.find(message, lambda clause: _is_about_another_slot(message, clause))
            _find_typed_values(message)
        is_a_guess = amendments.find_town(message)
    except TooManyValues:
        return Found({}, [], rest=text)
    stands_alone = any(message.is_clause(m.start, m.end) for m in message.mentions[:_MOST_CLAUSES])
    found = replace(assign(message), is_bare=_is_bare(message), stands_alone=stands_alone)
    return replace(found, is_unsure=found.is_unsure or is_a_guess)


def _find_typed_values(message: Utterance) -> None:
    """The most distinctive forms go first, so that only a leftover number can be an amount."""
    for idiom in message.pack.talk.idioms.finditer(message.rest):
        message.take(*idiom.span())
    contacts.find_emails(message)
    ids.find_well_formed(message)
    names.find(message)
    listed.find_named(message)
    labels = (read_labels(message, parameter) for parameter in message.parameters)
    has_timetable = any(is_timetable(each, message.today) for each in labels)
    found = moments.find(message, has_timetable=has_timetable)
    listed.find_positions(message)
    contacts.find_phones(message)
    ids.find_loose(message)
    descriptions.find(message, found)
    moments.offer(message, found)
    numbers.find(message)
    booleans.find(message)


def _is_about_another_slot(message: Utterance, clause: str) -> bool:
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


def _is_bare(message: Utterance) -> bool:
    """Whether there are values, and beside them only filler and the names of slots."""
    if not message.mentions or len(message.text) > _LONGEST_BARE:
        return False
    named = [cue.span() for cues in message.cues.values() for cue in cues.finditer(message.folded)]
    rest = blank(message.folded, [*named, *((m.start, m.end) for m in message.mentions)], " ")
    if any(isinstance(held, list) for held in message.filled.values()):
        talk = message.pack.talk
        rest = talk.removes.remove(talk.refusals.remove(rest))
    return message.is_filler(rest)
