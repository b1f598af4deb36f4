"""Changes to a part of a text that is already given: "14, not 41", or a postcode sent after."""

import re

from surefoot.local.values.free_text import POSTCODE, is_common
from surefoot.local.values.message import CLAUSE_END, Utterance
from surefoot.local.values.text_kinds import is_person, is_proper, kind_of, speech_in, topic_of
from surefoot.local.values.wordlists import LETTERS, Wordlist
from surefoot.state import Problem
from surefoot.text.acts import read_cues
from surefoot.text.consent import read_consent
from surefoot.text.folding import blank
from surefoot.tools.slots import Parameter

_LONGEST_MESSAGE = 80
_DIGIT = re.compile("[0-9]")
_TOWN = re.compile(f"[{LETTERS}]{{3,}}(?:[ '-][{LETTERS}]+){{0,2}}")


def find(message: Utterance) -> bool:
    """Take a message that is nothing but such a change."""
    if len(message.text) > _LONGEST_MESSAGE:
        return False
    for name, held in message.filled.items():
        if name in message.cues and _is_called_wrong(message, str(held)):
            message.take(0, len(message.text), {name: Problem(name, "withdrawn", "")})
            return True
    for parameter in message.wanting("text"):
        held = message.filled.get(parameter.name)
        if not isinstance(held, str) or not is_proper(parameter):
            continue
        if amended := _replaced(message, parameter, held) or _added(message, parameter, held):
            message.take(0, len(message.text), {parameter.name: amended})
            return True
    return False


def find_town(message: Utterance) -> bool:
    """Take a town or a postcode that comes right after its address, and that no slot has taken."""
    given = [p for p in message.parameters if p.name in message.filled]
    if message.mentions or message.corrects or not given or kind_of(given[-1]) != "address":
        return False
    held, typed = str(message.filled[given[-1].name]), message.folded.rstrip(" .。")
    tail = message.pack.numbers.never.remove(message.pack.fold(held).partition(",")[2])
    is_talk = speech_in(message, 0, len(typed)) or is_common(message, typed)
    is_cased = message.text[:1].isupper() or held.islower()
    is_town = is_cased and _TOWN.fullmatch(typed) and not (is_talk or _TOWN.search(tail))
    is_postcode = POSTCODE.fullmatch(typed) and not POSTCODE.search(held[-5:])
    if is_postcode or (is_town and read_consent(typed, message.languages).verdict == "other"):
        message.take(0, len(typed), {given[-1].name: f"{held}, {message.text[: len(typed)]}"})
    return bool(message.mentions)


def _is_called_wrong(message: Utterance, held: str) -> bool:
    """Whether the message only quotes a value and faults it, as "Ann Lee is wrong" does."""
    text, value = message.folded.rstrip(" .!。"), message.pack.fold(held)
    rest = text.replace(value, " ", 1)
    if not (value and rest.strip()) or rest == text or CLAUSE_END.search(rest):
        return False
    is_bare = message.is_filler(message.pack.text.disowned.remove(rest))
    return is_bare and read_cues(rest, message.languages).faults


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
    topic = topic_of(message, parameter)
    start, end = _bare(message, 0, len(message.text))
    typed, part = message.text[start:end], topic.parts.starting_at(message.folded, start)
    # Of a district and a street, only one has a number, and neither replaces the other.
    is_other_half = bool(_DIGIT.search(typed)) != bool(_DIGIT.search(held))
    is_talk = message.corrects or speech_in(message, 0, end) or topic.leads.search(message.folded)
    is_new = typed[:2] not in held and topic.shape.search(message.folded[start:end])
    if is_other_half and is_new and not is_talk:
        halves = sorted([held, typed], key=lambda half: bool(_DIGIT.search(half)))
        return f"{held}, {typed}" if " " in typed else "".join(halves)
    if not part or part.end() < end or speech_in(message, start, end):
        return None
    kinds = (Wordlist.model_construct([entry]) for entry in topic.parts.root)
    if any(kind.search(part[0]) and kind.search(message.pack.fold(held)) for kind in kinds):
        return None
    return f"{held}{', ' if part[0].isascii() else ''}{typed}"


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
