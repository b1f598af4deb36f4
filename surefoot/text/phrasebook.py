"""Everything that Surefoot itself says to a customer, by key and language."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field, RootModel

from surefoot.errors import DefinitionError
from surefoot.text.language import Language, load_language
from surefoot.text.templates import Text, field_paths, fill


class _Wording(RootModel[dict[str, Annotated[str, Field(min_length=1)]]]):
    """A pack's `wording.toml`. An entry left empty would be an empty reply."""


class Phrasebook:
    """A key that a pack lacks is said in English, so an old pack works with a new release."""

    def __init__(self, languages: Sequence[Language], overrides: Mapping[str, Text]) -> None:
        self._english = load_language("en").section("wording", _Wording).root
        self._phrases = {}
        for language in languages:
            own = dict(language.section("wording", _Wording).root)
            for key, text in overrides.items():
                if not isinstance(text, Mapping):
                    own[key] = text
                elif language.code in text:
                    own[key] = text[language.code]
            for key, template in own.items():
                self._check(key, template)
            self._phrases[language.code] = self._english | own

    def say(self, language: str, key: str, /, **values: Any) -> str:
        """The wording under a key, with its fields filled."""
        return fill(self._phrases.get(language, self._english)[key], values)

    def has(self, key: str) -> bool:
        return key in self._english

    def _check(self, key: str, template: str) -> None:
        if key not in self._english:
            raise DefinitionError(f"wording has no key {key!r}; it has: {', '.join(self._english)}")
        known = {path[0] for path in field_paths(self._english[key])}
        try:
            unknown = {".".join(path) for path in field_paths(template)} - known
        except (TypeError, ValueError) as error:
            raise DefinitionError(f"wording {key!r} is not a valid template: {error}") from error
        if unknown:
            raise DefinitionError(
                f"wording {key!r} uses {{{min(unknown)}}}, but it can use: "
                f"{', '.join(sorted(known)) or 'no fields'}"
            )
