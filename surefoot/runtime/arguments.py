"""Checking the arguments that the host gives an agent, beyond its tools.

A method's signature says what it takes, and `@checked` has pydantic enforce that. What depends on
the agent's `Limits` is checked by the functions at the end.
"""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, wraps
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar, cast, get_args

from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from surefoot.checkpoints.ledger import WriteState
from surefoot.checkpoints.tallies import SessionOutcome
from surefoot.dialogue.table import REMARKS
from surefoot.errors import DefinitionError, InputTooLarge, SurefootError
from surefoot.incidents import FailureKind
from surefoot.jsonable import clean
from surefoot.policies.limits import Limits
from surefoot.policies.results import unstorable
from surefoot.policies.secrets import pack as secrets
from surefoot.state import Args, Attachment, CaseKind
from surefoot.text import acts, consent, mail
from surefoot.text.language import Language, is_a_pack, load_language
from surefoot.text.locales import conventions_of, language_of, zone_of
from surefoot.tools.contract import explain

Function = TypeVar("Function", bound=Callable[..., Any])

_ID_CHARS = 256


@dataclass(frozen=True)
class MustBe:
    """Marks a type for `@checked`, and words the error. `{value}` stands for what was given."""

    what: str
    error: type[SurefootError] = SurefootError


FUNCTION = MustBe("a function, not {value!r}", DefinitionError)
_AN_ID = MustBe("a non-empty string with no NUL or lone surrogate")


def _one_of(literal: Any) -> MustBe:
    return MustBe(f"one of {', '.join(get_args(literal))}, not {{value!r}}")


Filter: TypeAlias = Annotated[str, Field(max_length=_ID_CHARS, pattern=r"^[^\x00]*$"), _AN_ID]
Id: TypeAlias = Annotated[Filter, Field(min_length=1)]
"""Ids are refused, not cleaned: two different ones must never become the same."""
Flag: TypeAlias = Annotated[bool, MustBe("True or False, not {value!r}")]
"""The string "false" is truthy, and must not approve a payment."""
Offset: TypeAlias = Annotated[
    int, Field(ge=0, lt=2**31), MustBe("a whole number, at least 0, not {value!r}")
]
Count: TypeAlias = Annotated[
    int, Field(ge=1, lt=2**31), MustBe("a whole number, at least 1, not {value!r}")
]
Age: TypeAlias = Annotated[
    timedelta, Field(ge=timedelta(0)), MustBe("a timedelta that is not negative, not {value!r}")
]
When: TypeAlias = Annotated[
    datetime | timedelta, MustBe("a datetime or a timedelta, not {value!r}")
]
KindFilter: TypeAlias = Annotated[CaseKind, _one_of(CaseKind)]
StateFilter: TypeAlias = Annotated[WriteState, _one_of(WriteState)]
FailureFilter: TypeAlias = Annotated[FailureKind, _one_of(FailureKind)]
OutcomeFilter: TypeAlias = Annotated[SessionOutcome, _one_of(SessionOutcome)]

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def checked(function: Function) -> Function:
    """Check each argument whose type has a `MustBe`, strictly: nothing is converted."""
    parameters = inspect.signature(function).parameters
    marked = {
        name: (_adapter(parameter.annotation), must_be)
        for name, parameter in parameters.items()
        if (must_be := _mark_in(parameter.annotation))
    }

    def check(args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        for name, value in (*zip(parameters, args, strict=False), *kwargs.items()):
            if name in marked:
                _validate(name, value, *marked[name])

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        check(args, kwargs)
        return function(*args, **kwargs)

    @wraps(function)
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return await call(*args, **kwargs)

    return cast(Function, call_async if inspect.iscoroutinefunction(function) else call)


def _mark_in(annotation: Any) -> MustBe | None:
    if isinstance(annotation, MustBe):
        return annotation
    return next(filter(None, map(_mark_in, get_args(annotation))), None)


def _validate(name: str, value: Any, adapter: TypeAdapter[Any], must_be: MustBe) -> None:
    try:
        adapter.validate_python(value, strict=True)
    except ValidationError as error:
        # Pydantic's own error quotes the value, which may be personal, so it is not chained.
        if any(fault["type"] == "string_too_long" for fault in error.errors()):
            problem = f"{name} has {len(value)} characters, and may have {_ID_CHARS}"
            raise InputTooLarge(problem) from None
        raise must_be.error(f"{name} must be {must_be.what.format(value=value)}") from None


class Languages(NamedTuple):
    default: str
    worded: list[Language]
    """The packs that have wording."""
    read: list[Language]
    """Those by which code can also read a message."""


def load_languages(packs: Sequence[str | Path], *, has_reviewer: bool) -> Languages:
    """Load these packs and check their files, so that a mistake shows at the start."""
    if isinstance(packs, str) or not packs:
        raise DefinitionError('languages must be a list, such as ["en", "zh"]')
    bare = [x for x in packs if has_reviewer and language_of(str(x)) == x and not is_a_pack(x)]
    worded = [load_language(pack) for pack in packs if pack not in bare] or [load_language("en")]
    languages = [language for language in worded if language.has("consent") or not has_reviewer]
    for language in languages:
        if not language.has("consent"):
            raise language.mistake(
                "consent", "it is missing, and there is no reviewer to read a yes"
            )
        consent.check_pack(language)
        acts.check_pack(language, REMARKS)
        mail.check_pack(language)
        secrets.check_pack(language)
    default = str(packs[0]) if packs[0] in bare else worded[0].code
    return Languages(default, worded, languages or [load_language("en")])


def language_code(tag: Any, own: Collection[str]) -> str | None:
    """The language that a host names, as one of the agent's `own` codes or else as Babel's."""
    if tag is None:
        return None
    if isinstance(tag, str) and (code := tag if tag in own else language_of(tag)):
        return code
    raise SurefootError(f"language must be a known code such as 'de', not {tag!r}")


def check_place(time_zone: Any, locale: Any, error: type[SurefootError]) -> None:
    """Raise `error` if the time zone or the locale is unknown."""
    try:
        if time_zone is not None:
            zone_of(time_zone)
        conventions_of(locale)
    except ValueError as fault:
        raise error(str(fault)) from fault


def clean_text(text: Any, limits: Limits) -> str:
    """A text that is clean and within its limit."""
    if not isinstance(text, str):
        raise SurefootError(f"a message must be a string, not {type(text).__name__}")
    if len(text) > limits.max_message_chars:
        raise InputTooLarge(
            f"the message has {len(text)} characters, "
            f"and Limits.max_message_chars is {limits.max_message_chars}"
        )
    cleaned: str = clean(text)
    return cleaned


def plain_context(context: Any, limits: Limits) -> Args | None:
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


def parse_attachments(links: Any, limits: Limits) -> list[Attachment]:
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
