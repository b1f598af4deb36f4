"""Plain JSON values: everything that Surefoot stores, hashes or shows a model is one."""

import hashlib
import json
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate, takewhile
from typing import Any, TypeAlias

Json: TypeAlias = Any

NUMBER_DIGITS = 40
"""How far from the decimal point a number may begin. A 128-bit id has 39 digits."""
_SIGNIFICANT_DIGITS = 100

# PostgreSQL can't store a NUL, and UTF-8 can't hold half of a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Python refuses to write an int of more than 4,300 digits.
_LONGEST_INT_BITS = 14_000
_LEAST_ROOM = 100
_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def clean(value: Json) -> Json:
    """Replace what can't be stored, at any depth: a character by U+FFFD, a huge int by infinity."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value) if _UNSTORABLE.search(value) else value
    if isinstance(value, dict):
        return {clean(key): clean(item) for key, item in value.items()}
    if isinstance(value, list):
        return [clean(item) for item in value]
    if isinstance(value, int) and value.bit_length() > _LONGEST_INT_BITS:
        return math.inf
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


def is_absurd(value: Any) -> bool:
    """Whether it is a number that is not finite, or is too long to write out in full."""
    if isinstance(value, int):
        return bool(abs(value) >= 10**NUMBER_DIGITS)
    if not isinstance(value, float | Decimal):
        return False
    number = Decimal(str(value)) if isinstance(value, float) else value
    is_in_range = number.is_finite() and -NUMBER_DIGITS <= number.adjusted() < NUMBER_DIGITS
    return not is_in_range or len(number.as_tuple().digits) > _SIGNIFICANT_DIGITS


def clip(text: str, length: int) -> str:
    """The text cut to at most this length, with an ellipsis if it was longer."""
    return text if len(text) <= length else text[: length - 1] + "…"


def shortened(value: Json, length: int) -> Json:
    """A value cut to about this length as JSON, with a word at each cut on how much is left out."""
    if len(canonical(value)) <= length:
        return value
    if isinstance(value, str):
        return f"{value[:length]}… [{len(value[length:])} more characters left out]"
    if isinstance(value, dict):
        # A few long values are shortened in place, so that the short ones beside them stay.
        long = [key for key, item in value.items() if len(canonical(item)) > length // 4]
        room = length - len(canonical({k: v for k, v in value.items() if k not in long}))
        if long and room // len(long) >= _LEAST_ROOM:
            return value | {key: shortened(value[key], room // len(long)) for key in long}
    if not isinstance(value, dict | list):
        return value
    items = list(value.items()) if isinstance(value, dict) else value
    sizes = accumulate(len(canonical(item)) + 1 for item in items)
    fitting = max(1, sum(1 for _ in takewhile(lambda size: size <= length, sizes)))
    gap = [f"{len(items) - fitting} more of {len(items)} left out"] if items[fitting:] else []
    if isinstance(value, dict):
        kept = {key: shortened(item, length) for key, item in items[:fitting]}
        return kept | {"…": gap[0]} if gap else kept
    return [*(shortened(item, length) for item in items[:fitting]), *gap]
