"""Checking the arguments that the host gives an agent, beyond its tools."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from surefoot.dialogue.table import REMARKS
from surefoot.errors import DefinitionError, InputTooLarge, SurefootError
from surefoot.execution.services import Services
from surefoot.jsonable import clean
from surefoot.policies import secrets
from surefoot.policies.limits import Limits
from surefoot.policies.results import unstorable
from surefoot.state import Args, Attachment
from surefoot.text import acts, consent, mail
from surefoot.text.language import Language, load_language
from surefoot.text.locales import conventions_of, zone_of
from surefoot.tools.contract import explain

_ID_CHARS = 256


def load_languages(packs: Sequence[str | Path]) -> list[Language]:
    """Load these packs and check their files, so that a mistake shows at the start."""
    if isinstance(packs, str) or not packs:
        raise DefinitionError('languages must be a list, such as ["en", "zh"]')
    languages = [load_language(pack) for pack in packs]
    for language in languages:
        consent.check_pack(language)
        acts.check_pack(language, REMARKS)
        mail.check_pack(language)
        secrets.check_pack(language)
    return languages


def check_functions(**functions: Any) -> None:
    """Raise `DefinitionError` if any of these is given and can't be called."""
    for name, function in functions.items():
        if function is not None and not callable(function):
            raise DefinitionError(f"{name} must be a function, not {function!r}")


def checked_id(name: str, value: Any) -> str:
    """Ids are refused, not cleaned: two different ones must never become the same."""
    if not isinstance(value, str) or not value or clean(value) != value:
        raise SurefootError(f"{name} must be a non-empty string with no NUL or lone surrogate")
    if len(value) > _ID_CHARS:
        raise InputTooLarge(f"{name} has {len(value)} characters, and may have {_ID_CHARS}")
    return value


def optional_id(name: str, value: Any) -> str | None:
    """An id that may be left out."""
    return None if value is None else checked_id(name, value)


def checked_place(time_zone: Any, locale: Any, error: type[SurefootError]) -> dict[str, Any]:
    """Where the customer is, as fields of an event."""
    try:
        if time_zone is not None:
            zone_of(time_zone)
        conventions_of(locale)
    except ValueError as fault:
        raise error(str(fault)) from fault
    return {"time_zone": time_zone, "locale": locale}


def checked_text(text: Any, services: Services) -> str:
    """A text that is clean and within its limit."""
    limits = services.limits
    if not isinstance(text, str):
        raise SurefootError(f"a message must be a string, not {type(text).__name__}")
    if len(text) > limits.max_message_chars:
        raise InputTooLarge(
            f"the message has {len(text)} characters, "
            f"and Limits.max_message_chars is {limits.max_message_chars}"
        )
    cleaned: str = clean(text)
    return cleaned


def checked_context(context: Any, limits: Limits) -> Args | None:
    """The host's context as plain JSON, within its limits."""
    if context is None:
        return None
    if not isinstance(context, Mapping):
        raise SurefootError(f"context must be a mapping, not {type(context).__name__}")
    try:
        plain: Args = clean(to_jsonable_python(clean(dict(context))))
    except (ValueError, RecursionError) as error:
        raise SurefootError(f"context must hold only what JSON can: {error}") from error
    if (fault := unstorable(plain, limits.max_context_chars, limits)) == "too_large":
        most = limits.max_context_chars
        raise InputTooLarge(f"the context is past Limits.max_context_chars ({most})")
    if fault:
        raise SurefootError(f"the context can't be stored: {fault}")
    return plain


def checked_attachments(links: Any, limits: Limits) -> list[Attachment]:
    if not isinstance(links, list | tuple):
        raise SurefootError(f"attachments must be a list, not {type(links).__name__}")
    if len(links) > limits.max_attachments:
        most = limits.max_attachments
        raise InputTooLarge(f"{len(links)} attachments are past Limits.max_attachments ({most})")
    given = [{"url": link} if isinstance(link, str) else link for link in links]
    try:
        plain = [dict(link) if isinstance(link, Attachment) else link for link in given]
        return [Attachment.model_validate(clean(link)) for link in plain]
    except ValidationError as error:
        raise SurefootError(f"an attachment must be an http(s) link: {explain(error)}") from error


def checked_flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool):  # The string "false" is truthy, and must not approve a payment.
        raise SurefootError(f"{name} must be True or False, not {value!r}")
    return value


def checked_count(name: str, value: Any, least: int) -> int:
    if not isinstance(value, int) or not least <= value < 2**31:
        raise SurefootError(f"{name} must be a whole number, at least {least}, not {value!r}")
    return value
