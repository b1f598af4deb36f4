"""Everything that Surefoot itself says to a customer, by key and language."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field, RootModel

from surefoot.errors import DefinitionError
from surefoot.text.language import Language, load_language
from surefoot.text.templates import Text, field_paths, fill
from surefoot.text.translations import Translations, is_faithful


class _Wording(RootModel[dict[str, Annotated[str, Field(min_length=1)]]]):
    """A pack's `wording.toml`. An entry left empty would be an empty reply."""


class Phrasebook:
    """A key that a pack lacks is said in English, so an old pack works with a new release."""

    def __init__(self, languages: Sequence[Language], overrides: Mapping[str, Text]) -> None:
        self._english = load_language("en").section("wording", _Wording).root
        self.texts = {key: {"en": template} for key, template in self._english.items()}
        """Each key's template, in each language that has one."""
        self.shipped = {language.code: _host_texts(language) for language in languages}
        """Each pack's translations of the host's own texts."""
        for language in languages:
            for key, template in language.section("wording", _Wording).root.items():
                self._set(key, {language.code: template})
        for key, text in overrides.items():
            self._set(key, text if isinstance(text, Mapping) else self._for_all(text, languages))

    def say(self, translations: Translations, key: str, /, **values: Any) -> str:
        """The wording under a key, with its fields filled."""
        return fill(translations.template(self.texts[key]), values)

    def _set(self, key: str, versions: Mapping[str, str]) -> None:
        for template in versions.values():
            self._check(key, template)
            self.texts[key] |= versions

    def _for_all(self, text: str, languages: Sequence[Language]) -> dict[str, str]:
        """One string serves every pack, unless the pack has a translation of it."""
        return {"en": text} | {x.code: self.shipped[x.code].get(text, text) for x in languages}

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


def _host_texts(language: Language) -> dict[str, str]:
    texts = language.section("translations", _Wording).root
    for original, translation in texts.items():
        if not is_faithful(original, translation):
            fault = f"{translation!r} must have the fields, numbers and links of {original!r}"
            raise language.mistake("translations", fault)
    return texts
