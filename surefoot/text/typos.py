"""Mending a slip of one letter, towards the words of the examples."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

_WORD = re.compile(r"\b[a-z]{4,20}\b")


class Typos:
    def __init__(self, texts: Iterable[str], is_word: Callable[[str], bool]) -> None:
        self._is_word = is_word
        self._counts: Counter[str] = Counter(word for text in texts for word in _WORD.findall(text))
        # Two words are one slip apart if dropping at most a letter from each makes them the same.
        self._meant: dict[str, str] = {
            variant: word
            for word, _ in reversed(self._counts.most_common())
            for variant in _variants(word)
        }

    def mend(self, text: str) -> str:
        return _WORD.sub(lambda found: self._mend(found[0]), text)

    def _mend(self, word: str) -> str:
        if word in self._counts:
            return word
        near = [self._meant[variant] for variant in _variants(word) if variant in self._meant]
        if not near or self._is_word(word):
            return word
        return max(near, key=lambda meant: self._counts[meant])


def _variants(word: str) -> list[str]:
    return [word, *(word[:at] + word[at + 1 :] for at in range(len(word)) if len(word) > 4)]
