"""Putting a text into a session's language with the translations in hand. No value is altered."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache

from surefoot.text import locales
from surefoot.text.templates import Text, pick, version_in

_FIELD = re.compile(r"\{[^{}]*\}")
_NUMBERED = re.compile(r"\{(\d+)(?::([^{}]*))?\}")
"""A message that the host builds, as with an f-string, has one of these for each value."""
_LINK = re.compile(r"(?:https?://|www\.|[\w.+-]+@)[!-~]*[A-Za-z0-9/]", re.ASCII)
_GROUPING = re.compile(r"(?<=\d)[,.\s](?=\d{3}(?!\d))")
_LONGEST_MATCHED = 2000


@dataclass(frozen=True)
class Translations:
    """One language's translations, by their originals. The host's own version always wins."""

    language: str
    known: Mapping[str, str] = field(default_factory=dict)
    locale: str = "en"
    dates: Sequence[date] = ()
    """The dates of the request in hand, which a message may have spelt out in English."""

    def __call__(self, text: Text) -> str:
        """The text in this language, or else the original."""
        return self.find(text) or pick(text, self.language)

    def template(self, text: Text) -> str:
        """The same for a template, whose fields are filled later."""
        original = pick(text, self.language)
        return version_in(text, self.language) or self.known.get(original, original)

    def find(self, text: Text) -> str | None:
        """The text in this language, if there is a version or a translation of it."""
        if own := version_in(text, self.language):
            return own
        if not self.known:
            return None
        original = pick(text, self.language)
        return self.known.get(original) or self._by_template(original)

    def _by_template(self, message: str) -> str | None:
        """Find the template that a message was filled from, and fill its translation alike."""
        templates = [template for template in self.known if _NUMBERED.search(template)]
        for template in sorted(templates, key=len, reverse=True):
            if (values := _values_in(message, template)) is not None:
                return self.filled(self.known[template], values)
        return None

    def filled(self, template: str, values: Sequence[str]) -> str:
        """A template with these values in its numbered fields."""

        def value(found: re.Match[str]) -> str:
            written, spec = values[int(found[1])], found[2] or ""
            days = [day for day in self.dates if locales.has_names(spec)]
            same = {day for day in days if format(day, spec) == written}
            return locales.day_like(min(same), spec, self.locale) if len(same) == 1 else written

        return _NUMBERED.sub(value, template)


def is_faithful(original: str, translation: str) -> bool:
    """Whether a translation has the same fields, links and currency signs, and every number."""

    def fixed(text: str) -> list[str]:
        signs = [c for c in text if c in "{}" or unicodedata.category(c) == "Sc"]
        return sorted([*_FIELD.findall(text), *_LINK.findall(text), *signs])

    def numbers(text: str) -> set[int]:
        return set(map(int, re.findall(r"\d{1,30}", _GROUPING.sub("", _FIELD.sub(" ", text)))))

    is_whole = bool(translation.strip()) and fixed(original) == fixed(translation)
    return is_whole and numbers(original) <= numbers(translation)


def _values_in(message: str, template: str) -> list[str] | None:
    """The values that fill a template to give this message, if only one set of them does."""
    words, shortest, longest = _patterns(template)
    if len(message) > _LONGEST_MATCHED or not all(part in message for part in words):
        return None
    one, other = shortest.fullmatch(message), longest.fullmatch(message)
    return list(one.groups()) if one and other and one.groups() == other.groups() else None


@lru_cache(maxsize=1024)
def _patterns(template: str) -> tuple[list[str], re.Pattern[str], re.Pattern[str]]:
    words = _NUMBERED.split(template)[::3]
    shortest, longest = (gap.join(map(re.escape, words)) for gap in ("(.*?)", "(.*)"))
    return words, re.compile(shortest, re.DOTALL), re.compile(longest, re.DOTALL)
