"""Choices and enums picked outright: by a button, by name, or by their place in a list."""

import re

from surefoot.jsonable import Json
from surefoot.local.values.labels import labels_of, read_labels
from surefoot.local.values.message import NUMERIC, Utterance
from surefoot.local.values.quantities import is_quantity
from surefoot.local.values.wordlists import wordlist_of
from surefoot.state import Problem
from surefoot.tools.slots import Parameter

_SHORT_NUMBER = re.compile(r"(?<![0-9a-z])(?<![0-9][.,])#?([0-9]{1,2})(?![0-9a-z]|[.,][0-9])")
_NUMBER = re.compile("[0-9]{1,3}")


def value_of(parameter: Parameter, key: str) -> Json:
    """Choices come keyed by strings, which `Literal[1, 2]` would refuse."""
    return next((option for option in parameter.options if str(option) == key), key)


def find_pressed(message: Utterance) -> bool:
    """Take a message that is exactly one of the asked slot's values or labels."""
    typed = message.text.strip()
    for parameter in message.parameters:
        if parameter.name == message.asked:
            labels = labels_of(message, parameter)
            keys = [typed] if typed in labels else [k for k in labels if labels[k] == typed]
            if len(keys) == 1:
                message.take(0, len(message.text), {parameter.name: value_of(parameter, keys[0])})
    return bool(message.mentions)


def find_named(message: Utterance) -> None:
    """Values that are words, such as an enum's, where the message spells them out."""
    spans: dict[tuple[int, int], dict[str, Json]] = {}
    for parameter in message.parameters:
        if parameter.kind in (*NUMERIC, "boolean"):
            continue
        labels = labels_of(message, parameter)
        keys = [key for key in labels if parameter.options or not _NUMBER.search(key)]
        spellings = ((name, key) for key in keys for name in (key, re.sub("[_-]", " ", key)))
        names = {message.pack.fold(name).strip("/ "): key for name, key in spellings}
        for match in wordlist_of(tuple(names)).finditer(message.rest) if names else ():
            if _is_meant(message, parameter, *match.span()):
                value = value_of(parameter, names[match[0]])
                spans.setdefault(match.span(), {})[parameter.name] = value
    for (start, end), meanings in sorted(spans.items(), key=lambda item: item[0][0] - item[0][1]):
        if message.is_free(start, end):
            message.take(start, end, meanings)


def _is_meant(message: Utterance, parameter: Parameter, start: int, end: int) -> bool:
    """A value such as "M", "2" or "other" is also an everyday word, so it needs pointing at."""
    text, name = message.folded, message.folded[start:end]
    if re.search("[0-9']", text[max(0, start - 1) : start] + text[end : end + 1]):
        return False
    everyday = name.isdigit() or (name.isascii() and len(name) < 3) or message.is_filler(name)
    if not everyday and not message.pack.choices.other.search(name):
        return True
    answers = message.asked == parameter.name or message.corrects
    return message.is_cued(parameter, start) or (answers and message.is_clause(start, end))


def find_positions(message: Utterance) -> None:
    """The "second one", or a bare "2", of the list just shown."""
    parameter = next((p for p in message.parameters if p.name == message.asked), None)
    is_answered = any(message.asked in mention.meanings for mention in message.mentions)
    if not parameter or not message.shown or is_answered:
        return
    words = message.pack.choices
    places = [(m, _place(message, m[0])) for m in words.positions.finditer(message.rest)]
    if parameter.kind not in NUMERIC and not places:
        small = message.pack.numbers.small
        bare = [(m, int(m[1])) for m in _SHORT_NUMBER.finditer(message.rest)]
        bare = bare or [(m, small[m[0]]) for m in small.phrases.finditer(message.rest)]
        places = [(m, place) for m, place in bare[:10] if _is_bare_place(message, *m.span())]
        # In "2, and make it 40" the second number is no place.
        places = places[:1] + [(m, n) for m, n in places[1:] if n <= len(message.shown)]
    for match, place in places:
        meaning: Json = Problem(parameter.name, "no_match", message.text[slice(*match.span())])
        if 0 < abs(place) <= len(message.shown):
            meaning = value_of(parameter, message.shown[place - 1 if place > 0 else place])
        labels = read_labels(message, parameter).items()
        named = [value_of(parameter, key) for key, label in labels if match[0] in label.numbers]
        if named and meaning not in named:  # "5" may be the fifth choice, or "Year 5".
            fits = named if isinstance(meaning, Problem) else [*named, meaning]
            several = Problem(parameter.name, "several", match[0], tuple(map(str, fits)))
            meaning = several if len(fits) > 1 else fits[0]
        message.take(*match.span(), {parameter.name: meaning})


def _place(message: Utterance, phrase: str) -> int:
    """Counted from 1, or from the end if negative. A negative word turns the others round."""
    ordinals = message.pack.choices.ordinals
    places = [ordinals[match[0]] for match in ordinals.phrases.finditer(phrase)]
    places += map(int, _NUMBER.findall(phrase))
    size = max(map(abs, places), default=0)
    return -size if any(place < 0 for place in places) else size


def _is_bare_place(message: Utterance, start: int, end: int) -> bool:
    if is_quantity(message, start, end) or message.folded[max(0, start - 1) : start] == "-":
        return False
    if message.folded[start].isalpha():
        # A number in words counts only alone: "that one" does not mean the first.
        return not any(map(str.isalnum, message.folded[:start])) and message.is_all(start, end)
    return message.is_clause(start, end) or message.is_filler(_NUMBER.sub(" ", message.rest[:200]))
