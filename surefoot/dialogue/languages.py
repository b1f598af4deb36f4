"""Following the customer's language, and having its translations in hand before they are needed."""

from collections.abc import Iterable

from surefoot.dialogue.conversation import Conversation
from surefoot.execution.run import Run
from surefoot.execution.translating import LanguageReading
from surefoot.text.locales import language_of
from surefoot.text.mail import own_words
from surefoot.text.templates import Text, pick
from surefoot.text.writing import (
    detect_language,
    is_outside_packs,
    is_plainly_in,
    languages_named,
    prose_words,
)

# An answer of fewer words may be a name or an address, which tells nothing of a language.
_WORDS_OF_A_MESSAGE, _WORDS_OF_AN_ANSWER = 2, 5


async def follow_event(conversation: Conversation, run: Run) -> LanguageReading | None:
    """Set the turn's language. Returns a reading of a message that no pack can read."""
    state, services, event = conversation.state, run.services, conversation.state.input
    language = _to_begin_with(conversation)
    if event.language and event.language != state.host.language:
        conversation.memory.note_language(is_asked_for=False)
    conversation.reply.speak(language)
    if event.kind != "message" or event.gave_up:
        await _fetch_translations(conversation, run)
        return None
    text, packs = own_words(event.text, services.languages), services.languages_from(language)
    heard = LanguageReading()
    if services.translator and not state.handoff and _takes_a_model(conversation, text):
        heard = await services.translator().read(state, run, text)
    written_in = heard.written_in or _by_code(conversation, text)
    if heard.asks_for:
        conversation.memory.note_language(is_asked_for=True)
    is_fixed = state.memory.asked_for_language or event.language == language
    conversation.reply.speak(heard.asks_for or (language if is_fixed else written_in))
    await _fetch_translations(conversation, run)
    if services.has_pack(written_in):
        return None
    # Code can still take a bare value or an "ok" as the answer to the desk's own question.
    asked = state.question
    is_bare = text in (asked.choices if asked else ()) or not prose_words(text, packs)
    return None if is_bare and asked and asked.kind != "model" else heard


async def follow_reply(conversation: Conversation, run: Run, reply: str) -> None:
    """Change to the other language that a model has answered in, if the customer wants that."""
    state, services = conversation.state, run.services
    if state.input.kind != "message" or not services.has_pack(state.language):
        return
    text, packs = state.input.text, services.languages_from(state.language)
    used, heard = detect_language(reply, packs).code, LanguageReading()
    is_read = any(exchange.kind == "translation" for exchange in run.recorder.exchanges)
    if services.translator and not is_read and prose_words(text, packs):
        heard = await services.translator().read(state, run, text)
    is_named = used != state.language and used in languages_named(text, packs[0])
    if wanted := heard.asks_for or (used if is_named and not heard.written_in else ""):
        conversation.memory.note_language(is_asked_for=True)
        conversation.reply.speak(wanted)
    elif heard.written_in and not (state.memory.asked_for_language or state.input.language):
        conversation.reply.speak(heard.written_in)
    await _fetch_translations(conversation, run)


async def learn(conversation: Conversation, run: Run, texts: Iterable[Text | None]) -> None:
    """Have those of a procedure's texts translated that its source did not show beforehand."""
    state, services = conversation.state, run.services
    if not services.translator or services.has_pack(state.language):
        return
    known = services.translations(state)
    if new := [pick(text, state.language) for text in texts if text and not known.find(text)]:
        conversation.reply.learn(await services.translator().messages(state, run, new))


def _to_begin_with(conversation: Conversation) -> str:
    """The host's word, else the session's language so far, else the locale's."""
    state, services, event = conversation.state, conversation.services, conversation.state.input
    is_new = state.status == "init"
    if event.kind != "message" and not is_new:
        return state.language
    holds = state.memory.asked_for_language and event.language == state.host.language
    locale = event.locale or services.locale if is_new and services.translator else None
    wishes = [
        None if holds else event.language,
        locale and language_of(locale),
        None if is_new else state.language,
    ]
    served = (
        code for code in wishes if code and (services.models.has_any or services.has_pack(code))
    )
    return next(served, services.default_language)


def _takes_a_model(conversation: Conversation, text: str) -> bool:
    """Whether code can't tell a message's language, or it may ask for another."""
    state, services, asked = conversation.state, conversation.services, conversation.asked
    packs = services.languages_from(state.language)
    if asked and text in asked.choices:
        return False
    if not services.has_pack(state.language):
        is_news = state.status == "init" and any(is_plainly_in(text, x, packs) for x in packs)
        return bool(prose_words(text, packs)) and not is_news
    is_an_answer = asked and asked.kind in ("slot", "model")
    fewest = _WORDS_OF_AN_ANSWER if is_an_answer else _WORDS_OF_A_MESSAGE
    fewest = 1 if state.status == "init" else fewest
    is_named = any(languages_named(text, pack) - {state.language} for pack in packs)
    return is_named or is_outside_packs(text, packs, fewest=fewest)


def _by_code(conversation: Conversation, text: str) -> str:
    """The message's language as far as the packs can tell, and else the session's."""
    state, services = conversation.state, conversation.services
    packs = services.languages_from(state.language)
    found = detect_language(text, packs, is_first=state.status == "init")
    is_sure = services.has_pack(state.language) or is_plainly_in(text, found, packs)
    return found.code if is_sure else state.language


async def _fetch_translations(conversation: Conversation, run: Run) -> None:
    state, services = conversation.state, run.services
    if not services.translator or services.has_pack(state.language):
        return
    # After a failure the originals were shown, and a confirmation keeps the words that it had.
    has_failed = state.translations.get(state.language) == {}
    if not (has_failed and any(call.asked for call in state.open_calls)):
        conversation.reply.learn(await services.translator().missing(state, run))
