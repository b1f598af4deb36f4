"""The names that results give to ids, so that a customer can tell what they are agreeing to."""

import re
from collections.abc import Collection, Iterator, Sequence

from surefoot.jsonable import Json, clip, leaves

_ID_FIELD = re.compile(r"(?:^|_)(?:ids?|number|sku|code)$", re.IGNORECASE)
_NAME_FIELDS = ("name", "title", "label")
_MOST_DETAILS = 5
_NAME_CHARS = 100


def names_of(args: Json, results: Sequence[Json]) -> dict[str, str]:
    """For each id among the arguments, a few words from the latest record that is about it."""
    ids, names = {str(leaf) for leaf in _under_id_fields(args)}, dict[str, str]()
    for result in results:
        for id, record in _records(result, ids):
            if words := _words(record, id):
                names[id] = clip(" ".join(words.split()), _NAME_CHARS)
    return names


def _under_id_fields(value: Json) -> Iterator[Json]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item) if _ID_FIELD.search(name) else _under_id_fields(item)
    elif isinstance(value, list):
        for item in value:
            yield from _under_id_fields(item)


def _records(value: Json, ids: Collection[str]) -> Iterator[tuple[str, Json]]:
    """Each object that is filed under one of the ids, or that has no other id after it."""
    if isinstance(value, dict):
        own = [str(v) for k, v in value.items() if _ID_FIELD.search(k) and isinstance(v, str | int)]
        yield from ((id, value) for id in own[-1:] if id in ids)
        yield from ((k, v) for k, v in value.items() if k in ids and isinstance(v, dict))
    for item in value.values() if isinstance(value, dict) else ():
        yield from _records(item, ids)
    for item in value if isinstance(value, list) else ():
        yield from _records(item, ids)


def _words(record: dict[str, Json], id: str) -> str:
    """A record's name and its few other texts. One with many is known by its name alone."""
    name = next((record[f] for f in _NAME_FIELDS if isinstance(record.get(f), str)), "")
    rest = [v for k, v in record.items() if not (_ID_FIELD.search(k) or k.endswith("status"))]
    near = [text for v in rest for text in (v.values() if isinstance(v, dict) else [v])]
    details = [text for text in near if isinstance(text, str) and text not in (name, "")]
    details = [text for text in details if text.isdigit() or text not in id]
    return ", ".join(filter(None, [name, *(details if len(details) <= _MOST_DETAILS else ())]))
