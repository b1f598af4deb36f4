"""Changes to a part of a text that is already given: "14, not 41", or a postcode sent after."""

import re

from surefoot.local.values.message import Utterance
from surefoot.local.values.text_kinds import is_person, is_proper, speech_in, topic_of
from surefoot.local.values.wordlists import LETTERS, Wordlist
from surefoot.text.folding import blank
from surefoot.tools.slots import Parameter

_LONGEST_MESSAGE = 80


def find(message: Utterance) -> bool:
    """Take a message that is nothing but such a change."""
    if len(message.text) > _LONGEST_MESSAGE:
        return False
    for parameter in message.wanting("text"):
        held = message.filled.get(parameter.name)
        if not isinstance(held, str) or not is_proper(parameter):
            continue
        if amended := _replaced(message, parameter, held) or _added(message, parameter, held):
            message.take(0, len(message.text), {parameter.name: amended})
            return True
    return False


def _replaced(message: Utterance, parameter: Parameter, held: str) -> str | None:
    folded = message.pack.fold(held)
    others = {
        str(value).casefold() for name, value in message.filled.items() if name != parameter.name
    }
    for form in message.pack.text.replacements:
        match = form.search(message.folded)
        if not (match and _is_all(message, parameter, *match.span())):
            continue
        old, new = (_bare(message, *match.span(part)) for part in ("old", "new"))
        typed, gone = message.text[slice(*new)], message.folded[slice(*old)]
        edge = "0-9" if gone[-1:].isdigit() else f"0-9{LETTERS}"
        places = list(re.finditer(f"(?<![{edge}]){re.escape(gone)}(?![{edge}])", folded))
        # Like must replace like, or "9 Elm Road, not Oak" would leave two house numbers.
        is_alike = typed[:1].isdigit() == gone[:1].isdigit() and typed.count(" ") == gone.count(" ")
        if typed and is_alike and len(places) == 1 and gone not in others:
            start, end = places[0].span()
            return None if speech_in(message, *new) else held[:start] + typed + held[end:]
    return None


def _added(message: Utterance, parameter: Parameter, held: str) -> str | None:
    """The text with a further part, such as a flat's number, that it does not have yet."""
    if is_person(parameter) or message.asks_for("text", "id"):
        return None
    parts = topic_of(message, parameter).parts
    start, end = _bare(message, 0, len(message.text))
    part = parts.starting_at(message.folded, start)
    if not part or part.end() < end or speech_in(message, start, end):
        return None
    kinds = (Wordlist.model_construct([entry]) for entry in parts.root)
    if any(kind.search(part[0]) and kind.search(message.pack.fold(held)) for kind in kinds):
        return None
    return f"{held}{', ' if part[0].isascii() else ''}{message.text[start:end]}"


def _is_all(message: Utterance, parameter: Parameter, start: int, end: int) -> bool:
    rest = blank(message.folded, [(start, end)], " ")
    return message.is_filler(message.cues[parameter.name].remove(rest))


def _bare(message: Utterance, start: int, end: int) -> tuple[int, int]:
    """The stretch without the filler and the marks at its ends."""
    talk, text = message.pack.talk, message.folded[start:end]
    words = (talk.corrections, talk.filler, talk.additions)
    spans = [match.span() for each in words for match in each.finditer(text)]
    # A lone character may be filler elsewhere, and yet be the `号` of `18号`.
    kept = blank(text, (span for span in spans if not text[: span[0]][-1:].isdigit()), " ")
    marks = " ,.!，。"
    return start + len(kept) - len(kept.lstrip(marks)), start + len(kept.rstrip(marks))
