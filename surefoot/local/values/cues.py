"""The words by which a customer names a slot: its name, its label, and the packs' synonyms."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from surefoot.local.values.pack import Pack
from surefoot.local.values.wordlists import Wordlist, wordlist_of
from surefoot.text.templates import versions
from surefoot.tools.slots import Parameter

_NAME_WORD = re.compile(r"[A-Z]?[^\W_A-Z]+")


def name_words(name: str) -> list[str]:
    return [word.lower() for word in _NAME_WORD.findall(name)]


def slot_labels(parameter: Parameter) -> tuple[str, ...]:
    return tuple(versions(parameter.slot.label)) if parameter.slot.label else ()


def cues_of(parameters: Sequence[Parameter], pack: Pack) -> Mapping[str, Wordlist]:
    """For each slot, the words that name it and no other of the tool."""
    return _cues_of(tuple((p.name, slot_labels(p)) for p in parameters), pack)


@lru_cache(maxsize=512)
def _cues_of(slots: tuple[tuple[str, tuple[str, ...]], ...], pack: Pack) -> dict[str, Wordlist]:
    cues = {
        name: dict.fromkeys([*_names(name, pack), *labels, *_words_of(labels, pack)])
        for name, labels in slots
    }
    uses = Counter(cue for own in cues.values() for cue in own)
    return {name: wordlist_of(tuple(c for c in own if uses[c] == 1)) for name, own in cues.items()}


def _words_of(labels: tuple[str, ...], pack: Pack) -> list[str]:
    """The "return" of "return date"."""
    words = (word for label in labels for word in label.lower().split() if word.isalpha())
    return [word for word in words if len(word) > 3 and not pack.talk.filler.search(word)]


def _names(name: str, pack: Pack) -> list[str]:
    words = name_words(name)
    synonyms = [cue for word in words for cue in pack.cues.get(word, ())]
    return [" ".join(words), *(word for word in words if len(word) > 1), *synonyms]
