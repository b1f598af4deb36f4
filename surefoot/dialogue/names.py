"""The names that results give to ids, so that a customer can tell what they are agreeing to."""

import re
from collections.abc import Collection, Iterator, Sequence

from surefoot.jsonable import Json, clip, leaves

_ID_FIELD = re.compile(r"(?:^|_)(?:ids?|number|sku|code)$", re.IGNORECASE)
_NAME_FIELDS = ("name", "title", "label")
_MOST_DETAILS = 5
_NAME_CHARS = 100
_CRYPTIC_CHARS = 3


def names_of(args: Json, results: Sequence[Json]) -> dict[str, str]:
    """For each id among the arguments, a few words from the latest record that is about it."""
    ids, names = {str(leaf) for leaf in _under_id_fields(args)}, dict[str, str]()
    for result in results:
        for id, record, name in _records(result, ids, ""):
            if words := _words(record, id, name):
                names[id] = clip(" ".join(words.split()), _NAME_CHARS)
    return names


def _under_id_fields(value: Json) -> Iterator[Json]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item) if _ID_FIELD.search(name) else _under_id_fields(item)
    elif isinstance(value, list):
        for item in value:
            yield from _under_id_fields(item)


def _records(value: Json, ids: Collection[str], key: str) -> Iterator[tuple[str, Json, str]]:
    """Each object that is about one of the ids, with its name. `key` is where the value stands."""
    if isinstance(value, list):
        for item in value:
            yield from _records(item, ids, key)
    if not isinstance(value, dict):
        return
    own = [k for k, v in value.items() if _ID_FIELD.search(k) and isinstance(v, str | int)]
    # A nameless row of `payments` with a `card_id` is about a payment, and only refers to the card.
    for field in own[-1:]:
        is_its_own = field == next(iter(value)) or _ID_FIELD.sub("", field).lower() in key.lower()
        if str(value[field]) in ids and (is_its_own or _name(value) or not key):
            yield str(value[field]), value, _name(value)
    for inner, item in value.items():
        if inner in ids and isinstance(item, dict):
            yield inner, item, _name(item)
        for id, record, name in _records(item, ids, inner):
            # A variant, which has options but no words of its own, goes by its product's name.
            is_filed_here = isinstance(item, dict) and item.get(id) is record
            is_variant = is_filed_here and not any(
                isinstance(text, str) and text != id for text in record.values()
            )
            yield id, record, name or (_name(value) if is_variant else "")


def _name(record: dict[str, Json]) -> str:
    return next((record[f] for f in _NAME_FIELDS if isinstance(record.get(f), str)), "")


def _words(record: dict[str, Json], id: str, name: str) -> str:
    """A record's name and its few other texts. One with many is known by its name alone."""
    rest = [(k, v) for k, v in record.items() if not (_ID_FIELD.search(k) or k.endswith("status"))]
    near = [pair for k, v in rest for pair in (v.items() if isinstance(v, dict) else [(k, v)])]
    details = [
        # "6830" and "no" mean nothing without their field.
        f"{field.replace('_', ' ')}: {text}" if _is_cryptic(text) else text
        for field, text in near
        if isinstance(text, str) and text not in (name, "") and (text.isdigit() or text not in id)
    ]
    return ", ".join(filter(None, [name, *(details if len(details) <= _MOST_DETAILS else ())]))


def _is_cryptic(text: str) -> bool:
    return text.isdigit() or (text.isascii() and len(text) <= _CRYPTIC_CHARS)
