"""Plain JSON values: everything that Surefoot stores, hashes or shows a model is one."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

Json: TypeAlias = Any

# PostgreSQL can't store a NUL, and UTF-8 can't hold half of a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def clean(value: Json) -> Json:
    """Replace the characters that can't be stored with U+FFFD, at any depth."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value) if _UNSTORABLE.search(value) else value
    if isinstance(value, dict):
        return {clean(key): clean(item) for key, item in value.items()}
    if isinstance(value, list):
        return [clean(item) for item in value]
    return value


def canonical(value: Json) -> str:
    """One spelling for one value: sorted keys and no spaces."""
    return _CANONICAL.encode(value)


def digest(value: Json) -> str:
    """The SHA-256 of a value's canonical spelling, in hex."""
    return hashlib.sha256(canonical(value).encode()).hexdigest()


def leaves(value: Json) -> Iterator[Json]:
    """Every string, number, boolean and null inside a value."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def deeper_than(value: Json, depth: int) -> bool:
    """Whether lists and dicts are nested in a value more than `depth` deep."""
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(deeper_than(item, depth - 1) for item in items)


def clip(text: str, length: int) -> str:
    """The text cut to at most this length, with an ellipsis if it was longer."""
    return text if len(text) <= length else text[: length - 1] + "…"
