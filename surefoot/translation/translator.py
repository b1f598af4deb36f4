"""Asking the reviewer's model for a message's language or for translations, and checking them."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any, get_args

from langchain_core.messages import HumanMessage, SystemMessage
from pydantic import Field, TypeAdapter, ValidationError

from surefoot.checkpoints import translations as shared
from surefoot.checkpoints.database import Database
from surefoot.execution.models import SessionModels
from surefoot.execution.run import Run
from surefoot.execution.services import Services
from surefoot.execution.translating import LanguageReading, Remark
from surefoot.jsonable import Json, canonical, clean, digest, leaves
from surefoot.llm.client import Answer, Models
from surefoot.llm.forms import TRANSLATIONS
from surefoot.runtime.live import Queues
from surefoot.state import AgentState, Frozen
from surefoot.text.locales import english_name, language_of
from surefoot.text.templates import Text, pick, version_in
from surefoot.text.translations import Translations, is_faithful
from surefoot.text.writing import both_ends
from surefoot.translation import prompts
from surefoot.translation.originals import host_texts

_BATCH_CHARS = 3000
"""So much is written well within a model's timeout. Batches are asked for side by side."""
_ENTRY_CHARS = 20
_FORM = TypeAdapter(dict[str, Any])
# What looks like a value: a field, a quotation, a word with a digit or a symbol, or a name.
_VALUE = (
    r'\{[^{}]*\}|[{}]|"[^"\n]*"|•+|(?<![!-~])[!-~]*?[\d@/_][!-~]*?(?=[.,;:!?)]*(?![!-~]))'
    r"|(?<=[^.!?\s] )[A-ZÀ-Þ][\w'-]+(?: [A-ZÀ-Þ][\w'-]+)*"
)


class Translated(Frozen):
    """Translations by their originals, and what they cost."""

    texts: dict[str, str] = Field(default_factory=dict)
    tokens: int = 0
    cost: float = 0


class ModelTranslator:
    def __init__(self) -> None:
        self._host_texts: list[Text] | None = None
        self._originals: dict[str, list[str]] = {}
        self._languages = Queues()

    async def read(self, state: AgentState, run: Run, text: str) -> LanguageReading:
        async def act() -> LanguageReading:
            if not SessionModels(state, run).has("reviewer"):
                return LanguageReading()
            given = {
                "language_so_far": state.language,
                "on_the_screen": (state.question and state.question.text) or state.reply.lines[-1:],
                "message": both_ends(text),
            }
            form, answer = await _ask(
                run.services.models, prompts.READER, prompts.LANGUAGE_FORM, given
            )
            return LanguageReading(
                written_in=language_of(str(form.get("written_in"))) or "",
                asks_for=language_of(str(form.get("asks_for"))) or "",
                remark=form["remark"] if form.get("remark") in get_args(Remark) else None,
                tokens=answer.tokens,
                cost=answer.cost,
            )

        asked = digest(text)[:16]
        heard = await run.ask("translation", "language", asked, LanguageReading, act, optional=True)
        run.recorder.spend(heard.tokens, heard.cost)
        return heard

    async def missing(self, state: AgentState, run: Run) -> dict[str, str]:
        language, services = state.language, run.services
        known = state.translations.get(language, {})
        if not (wanted := [x for x in self.originals(services, language) if x not in known]):
            return {}

        async def act() -> Translated:
            may_ask = SessionModels(state, run).has("reviewer")
            return await self.fetch(
                services.models if may_ask else None, run.store, language, wanted
            )

        found = await run.ask("translation", "texts", language, Translated, act, optional=True)
        run.recorder.spend(found.tokens, found.cost)
        return found.texts

    async def messages(self, state: AgentState, run: Run, texts: Sequence[str]) -> dict[str, str]:
        given = [str(value) for value in leaves([state.request.values, state.user_id])]
        parts = {text: _without_values(text, given) for text in texts}
        templates = [template for template, _ in parts.values() if _has_words(template)]
        if not templates:
            return {}

        async def act() -> Translated:
            if not SessionModels(state, run).has("reviewer"):
                return Translated()
            return await _translate(run.services.models, state.language, templates)

        asked = [state.language, *templates]
        found = await run.ask("translation", "messages", asked, Translated, act, optional=True)
        run.recorder.spend(found.tokens, found.cost)
        return {
            text: Translations(state.language).filled(found.texts[template], values)
            for text, (template, values) in parts.items()
            if template in found.texts
        }

    def originals(self, services: Services, language: str) -> list[str]:
        """The program's texts that neither the host nor a pack has in this language."""
        if language not in self._originals:
            book = services.phrasebook
            wording = [text for key, text in book.texts.items() if not key.startswith("case_")]
            every = (*wording, *self.host_texts(services))
            texts = [clean(pick(x, language)) for x in every if not version_in(x, language)]
            shipped = book.shipped.get(language, {})
            wanted = (text for text in texts if _has_words(text) and text not in shipped)
            self._originals[language] = list(dict.fromkeys(wanted))
        return self._originals[language]

    def host_texts(self, services: Services) -> list[Text]:
        if self._host_texts is None:
            self._host_texts = host_texts(services)
        return self._host_texts

    async def fetch(
        self, models: Models | None, store: Database | None, language: str, originals: list[str]
    ) -> Translated:
        """The stored translations of the program's texts. Those that it lacks are made first."""
        if store is None:
            return Translated()
        async with self._languages[language]:
            texts, made = await store.run(shared.stored, language, originals), Translated()
            if models and (new := [text for text in originals if text not in texts]):
                made = await _translate(models, language, new)
            if made.texts:
                await store.run(shared.add, language, made.texts)
                texts = await store.run(shared.stored, language, originals)
        # With a part of them, a confirmation would change when the rest came.
        return made.but(texts=texts if len(texts) == len(originals) else {})


async def _translate(models: Models, language: str, originals: Sequence[str]) -> Translated:
    """A text that comes back unfaithful is asked for once more, and then stands for itself."""
    texts, answers = dict[str, str](), list[Answer]()

    async def ask(batch: list[str], *, is_last_try: bool) -> None:
        numbered = {str(number): text for number, text in enumerate(batch, 1)}
        given = {"into": english_name(language), "texts": numbered}
        form, answer = await _ask(models, prompts.TRANSLATOR, prompts.TRANSLATIONS_FORM, given)
        answers.append(answer)
        entries = form["texts"] if isinstance(form.get("texts"), list) else []
        found = {str(e.get("id")): e.get("text") for e in entries if isinstance(e, dict)}
        if not found:
            return
        for number, original in numbered.items():
            if isinstance(text := found.get(number), str) and is_faithful(original, text):
                texts[original] = clean(text)
        if faulty := [original for original in batch if original not in texts]:
            if is_last_try:
                texts.update(zip(faulty, faulty, strict=True))
            else:
                await ask(faulty, is_last_try=True)

    await asyncio.gather(*(ask(batch, is_last_try=False) for batch in _batches(originals)))
    tokens, cost = sum(a.tokens for a in answers), sum(a.cost for a in answers)
    return Translated(texts=texts, tokens=tokens, cost=cost)


def _batches(texts: Sequence[str]) -> list[list[str]]:
    batches, room = list[list[str]](), 0
    for text in texts:
        if len(text) > room:
            batches.append([])
            room = _BATCH_CHARS
        batches[-1].append(text)
        room -= len(text) + _ENTRY_CHARS
    return batches


async def _ask(models: Models, role: str, form: Json, given: Json) -> tuple[Json, Answer]:
    """A filled form, or an empty one. A model that can't call a tool may write it out as JSON."""
    # No provider is sent the metadata. It tells a scripted model to use up no answer.
    asked = HumanMessage(canonical(given), response_metadata={TRANSLATIONS: True})
    answer = await models.ask("reviewer", [SystemMessage(role), asked], [form], must_call=True)
    if answer.calls:
        return answer.calls[0].args, answer
    written = answer.text[answer.text.find("{") : answer.text.rfind("}") + 1]
    try:
        return _FORM.validate_json(written), answer
    except ValidationError:
        return {}, answer


def _has_words(template: str) -> bool:
    return any(map(str.isalpha, re.sub(r"\{[^{}]*\}", "", template)))


def _without_values(message: str, known: Sequence[str]) -> tuple[str, list[str]]:
    """A message as a template, and the values that were taken out of it."""
    values: list[str] = []

    def field(found: re.Match[str]) -> str:
        values.append(found[0])
        return f"{{{len(values) - 1}}}"

    worded = sorted((value for value in known if not re.fullmatch(r"[\W\d]*|.", value)), key=len)
    own = [rf"(?<![!-~]){re.escape(value)}(?![\w@/-])" for value in reversed(worded)]
    return re.sub("|".join([*own, _VALUE]), field, message), values
