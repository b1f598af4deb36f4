"""Taking a secret out of a message before anything else reads, stores or shows it."""

import re
import unicodedata
from collections.abc import Sequence

from pydantic import ValidationError

from surefoot.text.language import Language
from surefoot.text.templates import versions
from surefoot.tools.slots import Parameter
from surefoot.understanding.talk import read_act, read_remark

SECRET = "••••••"
"""Stands in a message for the secret that was asked for."""
HIDDEN = "•••"
"""Stands for what may be a secret and is not used, such as a mistyped code."""

# Digits in groups, as in "123 456", or else a run of ASCII letters and digits.
_TOKEN = re.compile(r"\d+(?:[ -]\d+)+(?![A-Za-z\d])|[A-Za-z\d]+(?:[-_][A-Za-z\d]+)*")
_SHORTEST_HIDDEN = 3


def take_secret(
    text: str, asked: Parameter, others: Sequence[Parameter], languages: Sequence[Language]
) -> tuple[str, str | None]:
    """The answer to a secret's question with the secret masked, and the secret if there is one.

    `others` are the slots whose ids may stay in the text.
    """
    whole = text.strip()
    if whole in ("", SECRET, HIDDEN):
        return text, None
    is_talk = not any(map(str.isdigit, whole)) and (
        read_act(text, languages) or read_remark(text, languages, ["not_received"])
    )
    if asked.slot.pattern is None and asked.kind != "integer":
        if is_talk:
            return text, None
        return (SECRET, whole) if _fits(asked, whole) else (HIDDEN, None)
    if _fits(asked, whole) and not is_talk:
        return SECRET, whole
    found = {value for token in _TOKEN.findall(text) if (value := _value(asked, token))}
    secret = next(iter(found)) if len(found) == 1 else None

    def masked(match: re.Match[str]) -> str:
        token = match[0]
        if _value(asked, token):
            return SECRET if secret else HIDDEN
        is_near = len(token) >= _SHORTEST_HIDDEN and any(map(str.isdigit, token))
        return HIDDEN if is_near and not _is_an_id(token, others) else token

    return _TOKEN.sub(masked, text), secret


def is_bare(text: str) -> bool:
    """Whether the message is one number or code, and nothing else."""
    return _TOKEN.fullmatch(text.strip()) is not None


def hide_secrets(
    text: str,
    secrets: Sequence[Parameter],
    others: Sequence[Parameter],
    *,
    awaited: Sequence[Parameter],
) -> str:
    """Mask secrets that no standing question asks for.

    Those that are `awaited` are masked anywhere. Any other must be named, or be the whole message.
    """
    offered = (secret for secret in secrets if is_bare(text) or _is_named(secret, text))
    meant = [secret for secret in (*awaited, *offered) if secret.slot.pattern]

    def masked(match: re.Match[str]) -> str:
        is_secret = any(_value(secret, match[0]) for secret in meant)
        return HIDDEN if is_secret and not _is_an_id(match[0], others) else match[0]

    return _TOKEN.sub(masked, text) if meant else text


def _value(secret: Parameter, token: str) -> str | None:
    """Among other words, only something with a digit in it can be told for a secret."""
    if not any(map(str.isdigit, token)):
        return None
    token = unicodedata.normalize("NFKC", token)
    spellings = [token, re.sub("[ -]", "", token), *token.split()]
    return next((spelling for spelling in spellings if _fits(secret, spelling)), None)


def _fits(secret: Parameter, value: str) -> bool:
    try:
        secret.adapter.validate_python(value)
    except ValidationError:
        return False
    return secret.slot.pattern is None or value == unicodedata.normalize("NFKC", value)


def _is_an_id(token: str, others: Sequence[Parameter]) -> bool:
    """A plain number is never taken for an id here, since a secret may look just like it."""
    patterns = filter(None, (other.slot.pattern for other in others))
    return not token.isdigit() and any(re.fullmatch(p, token, re.IGNORECASE) for p in patterns)


def _is_named(secret: Parameter, text: str) -> bool:
    names = [secret.name.replace("_", " "), *versions(secret.slot.label or {})]
    either = "|".join(map(re.escape, names))
    return re.search(f"(?<![a-z])({either})(?![a-z])", text, re.IGNORECASE) is not None
