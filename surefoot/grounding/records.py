"""A fact, indexed: its ids, amounts and statuses, and the records that hold them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from surefoot.grounding.contents import codes, figures, name_roles, name_terms, name_tokens
from surefoot.grounding.evidence import Fact
from surefoot.grounding.sentences import read_line
from surefoot.grounding.tokens import DIGITS, Token, has, to_cents
from surefoot.grounding.words import Lexicon
from surefoot.jsonable import Json

_FIGURE = re.compile(r"-?\d{1,15}(?:\.\d+)?")
# A longer value is prose, which anyone may have written.
_LONGEST_CODE = 32
_LONGEST_LINE = 300
_WORD = re.compile(rf"[^\W\d]{{1,{_LONGEST_CODE}}}")


@dataclass(eq=False)
class Record:
    """One object in a result, with its own plain fields."""

    parent: "Record | None"
    key: str
    fields: dict[str, Json] = field(default_factory=dict)
    texts: list[str] = field(default_factory=list)
    ids: set[str] = field(default_factory=set)
    own_id: frozenset[str] = frozenset()
    """By custom the first id in a record is its own."""
    ids_below: set[str] = field(default_factory=set)
    amounts: dict[str, int] = field(default_factory=dict)
    children: list["Record"] = field(default_factory=list)

    @cached_property
    def ids_around(self) -> set[str]:
        """Its own ids, those of its parts and those of the records that it is part of."""
        found, above = set(self.ids_below), self.parent
        while above:
            found |= above.ids
            above = above.parent
        return found


class Status(NamedTuple):
    ref: str
    own_id: frozenset[str]
    ids: set[str]
    states: set[str]
    wording: str
    beside: list[str]
    """The record's short fields, which may spell out a code that no pack knows."""


class Source:
    """One fact, indexed."""

    def __init__(self, fact: Fact, lexicon: Lexicon) -> None:
        self.fact = fact
        self.lexicon = lexicon
        self.records: list[Record] = []
        self.amounts: set[int] = set()
        self.asked = self._record(fact.args, None, "")
        if not fact.write:
            self.amounts.clear()  # A read's arguments are the model's own words.
        self.records.clear()
        result = _parsed(fact.result)
        if not fact.write and isinstance(result, str) and _WORD.fullmatch(result):
            result = {"status": result}  # A read that answers in one word gives a state.
        self.root = self._record(result, None, "")
        self.root.ids |= self.asked.ids_below
        self.root.ids_below |= self.asked.ids_below
        self.ids = self.root.ids_below

    def _record(self, value: Json, parent: Record | None, key: str) -> Record:
        record = Record(parent, key)
        self.records.append(record)
        for name, item in value.items() if isinstance(value, dict) else [("", value)]:
            self._field(record, str(name), item)
        record.ids_below = record.ids.union(*[child.ids_below for child in record.children])
        return record

    def _field(self, record: Record, key: str, value: Json) -> None:
        if isinstance(value, dict):
            child = self._record(value, record, key)
            if not key.isalpha():
                child.ids |= codes(key)
                child.ids_below |= child.ids
            record.children.append(child)
        elif isinstance(value, list | tuple):
            for item in value:
                self._field(record, key, item)
        elif value is not None:
            record.fields[key] = value
            record.texts.append(text := str(value))
            if not DIGITS.search(text):
                return
            if (cents := _amount(key, value, record.key, self.lexicon)) is not None:
                record.amounts[key] = cents
                self.amounts.add(cents)
            elif "." in text or self.lexicon.currency.search(text.lower()):
                self.amounts |= figures(text, self.lexicon)
            if cents is None or isinstance(value, int):
                record.ids |= (found := codes(text))
                record.own_id = record.own_id or found

    def coded(self, record: Record, *roles: str) -> Iterator[tuple[list[Token], list[Token]]]:
        """The name and the value of each field that holds a code, such as a status."""
        for key, value in record.fields.items():
            if not isinstance(value, str) or len(value) > _LONGEST_CODE:
                continue
            words = name_tokens(key, self.lexicon)
            # An address has a "state" too, of two letters.
            if has(words[-1:], *roles) and not (value.isascii() and len(value) < 3):
                yield words, name_tokens(value, self.lexicon)

    @cached_property
    def labels(self) -> set[str]:
        """The terms in the tool's name and in the names of the fields that hold something."""
        names = {name for r in self.records for name in (r.key, *filter(r.fields.get, r.fields))}
        return name_terms(" ".join([self.fact.tool, *names]), self.lexicon)

    @cached_property
    def values(self) -> set[str]:
        """The stems of the words that the result holds."""
        return self.lexicon.stems(" ".join({t for record in self.records for t in record.texts}))

    @cached_property
    def chosen(self) -> list[int]:
        """The amounts of the parts that a write's arguments pick out, such as returned items."""
        args = self.fact.args.values() if isinstance(self.fact.args, dict) else ()
        lists = " ".join(str(value) for value in args if isinstance(value, list))
        ids = codes(lists) or self.asked.ids_below
        parts = [record for record in self.records[1:] if not record.ids.isdisjoint(ids)]
        return [cents for record in parts for cents in record.amounts.values()]

    @cached_property
    def names(self) -> dict[str, set[str]]:
        """Each name, with the ids of its record, of its parts and of what it is part of."""
        found: dict[str, set[str]] = {}
        for record in self.records:
            for key, value in record.fields.items():
                if isinstance(value, str) and len(value) > 1 and _is_name(key, self.lexicon):
                    ids = found.setdefault(value.lower(), set())
                    ids.update(record.own_id, *(child.ids_below for child in record.children))
                    if record.parent:
                        ids.update(record.ids, record.parent.own_id)
        return found

    @cached_property
    def groups(self) -> list[list[int]]:
        """Amounts of one kind that stand side by side, such as the prices of an order's items."""
        found: dict[tuple[Record | None, str], list[int]] = {}
        for record in self.records:
            for key, cents in record.amounts.items():
                found.setdefault((record.parent, key), []).append(cents)
        return list(found.values())

    @cached_property
    def statuses(self) -> list[Status]:
        return [status for record in self.records if (status := _status(record, self))]


def _status(record: Record, source: Source) -> Status | None:
    if not (values := _status_values(record, source)):
        return None
    affirmed = (value for value in values if not has(value, "not", "none", "will"))
    states = {word.state for value in affirmed for word in value if word.state}
    states = states.union(*(source.lexicon.implies.get(state, ()) for state in states))
    wording = " ".join(word.text for word in values[0])
    own_id = record.own_id or (frozenset() if record.parent else source.asked.own_id)
    beside = [] if states else [text for text in record.texts if len(text) <= _LONGEST_CODE]
    return Status(source.fact.ref, own_id, record.ids_around, states, wording, beside)


def _status_values(record: Record, source: Source) -> list[list[Token]]:
    lexicon = source.lexicon
    values = [value for _, value in source.coded(record, "status")]
    for key, value in record.fields.items():
        if not key and isinstance(value, str) and len(value) < _LONGEST_LINE:
            # The whole result is one line: "PO1001 is delivered".
            clauses = (clause for line in read_line(value, lexicon) for clause in line.clauses)
            values += [clause for clause in clauses if any(word.state for word in clause)]
        elif value and (words := name_tokens(key, lexicon)[:2]) and any(w.state for w in words):
            # The field's name is the status, as in `delivered_at` or `is_active`.
            values.append(words)
    if source.fact.write and not source.fact.under_way and record is source.root and not values:
        # A cancellation that returned nothing still ends "pending".
        verbs = [word for word in name_tokens(source.fact.tool, lexicon)[:1] if word.state]
        values += [verbs] if verbs else []
    return values


def _amount(key: str, value: Json, parent_key: str, lexicon: Lexicon) -> int | None:
    text = f"{value:.6f}" if isinstance(value, float) else str(value)
    if _FIGURE.fullmatch(text):
        roles = name_roles(key, lexicon)
        if "." in text or not key or "money" in roles:
            return to_cents(text) // 100 if "minor" in roles else to_cents(text)
        # Under "prices", a field's name is what is priced, even if it is also a unit.
        counts = "unit" in roles and "money" not in name_roles(parent_key, lexicon)
        if isinstance(value, int) and "label" not in roles and not counts:
            return to_cents(text)
    elif len(text) < 20 and lexicon.currency.search(text.lower()):
        words = [word for line in read_line(text, lexicon) for word in line.tokens]
        if len(words) == 2:
            return next((word.cents for word in words if word.cents is not None), None)
    return None


def _is_name(key: str, lexicon: Lexicon) -> bool:
    return "name" in name_roles(key, lexicon) and len(name_tokens(key, lexicon)) == 1


def _parsed(result: Json) -> Json:
    if isinstance(result, str) and result.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(result)
    return result
