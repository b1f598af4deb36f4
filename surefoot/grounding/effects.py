"""What a fact shows to have happened: a write's action, or a state that a read returned."""

from collections.abc import Iterator, Set
from functools import lru_cache
from typing import NamedTuple

from surefoot.grounding.contents import codes, name_roles, name_terms, name_tokens, terms, totals
from surefoot.grounding.records import Record, Source
from surefoot.grounding.sentences import read_line
from surefoot.grounding.tokens import has, shape
from surefoot.grounding.words import Lexicon

# Money moved, and no action is named: "40 was processed", "40 is on its way to you".
PAYMENT, PAYOUT = "<payment>", "<payout>"


class Effect(NamedTuple):
    source: Source
    verbs: Set[str]
    is_receipt: bool
    ids: Set[str]
    amounts: Set[int]
    is_expected: bool = False
    """It has not happened, but follows from what did, as a refund follows a return."""
    things: Set[str] = frozenset()
    """What a code says it was done to, as "item modified" does."""


class Purpose(NamedTuple):
    """What a write does and to what, read from the words that its author gave it."""

    verbs: set[str]
    name: set[str]
    """The terms in its name."""
    wording: set[str]
    """The terms in its name, description and templates."""


@lru_cache(maxsize=512)
def purpose(tool: str, wording: str, lexicon: Lexicon) -> Purpose:
    """What a tool does, as far as its name and the host's wording say."""
    named, name = name_tokens(tool, lexicon), name_terms(tool, lexicon)
    sentences = [s for line in wording.splitlines() for s in read_line(line, lexicon)]
    told = [sentence for sentence in sentences if not sentence.has("not", "none")]
    actions = [token.action for token in named if token.action]
    # In `cancel_refund` the refund is the object. In `create_refund` it is the action.
    if not has(named, "and") and lexicon.creating.isdisjoint(actions[:1]):
        actions = actions[:1]
    actions = actions or [t.action for s in told for t in s.tokens if t.action][:1]
    verbs = set(actions) or set(lexicon.creating)
    verbs |= lexicon.stems(named[0].text) if named and not named[0].action else set()
    verbs |= {act for act, ways in lexicon.shown_by.items() if any(w <= verbs | name for w in ways)}
    return Purpose(verbs, name, name.union(*(terms(s.tokens, s.text, lexicon) for s in told)))


def effects_of(source: Source, purpose: Purpose) -> list[Effect]:
    """What a result shows to have happened: its own write, and what its records tell."""
    shown = [] if source.fact.under_way else list(_shown(source))
    return [*_written(source, purpose, shown), *shown] if source.fact.write else shown


def _written(source: Source, purpose: Purpose, shown: list[Effect]) -> Iterator[Effect]:
    lexicon, ids = source.lexicon, _acted_on(source)
    for action in sorted(purpose.verbs):
        amounts = _asked(source) or _paid(source, action, shown) or source.amounts
        yield Effect(source, _names_of(action, lexicon), True, ids, amounts)
    for action, causes in lexicon.follows.items():
        if action in purpose.verbs or not causes:
            continue
        if action in purpose.wording - purpose.name or purpose.verbs & causes:
            # A cancellation is ground to promise a refund. Only its result can show one.
            moved = _reported(source, action) or _amounts_of(shown, action)
            moved = moved or _entered(source, action)
            if moved or purpose.name.isdisjoint(("address", "profile")):
                amounts = moved or _asked(source) or _paid(source, action, []) or source.amounts
                yield Effect(source, _names_of(action, lexicon), True, ids, amounts, not moved)


def _names_of(action: str, lexicon: Lexicon) -> set[str]:
    if action not in lexicon.paying:
        return {action}
    return {action, PAYMENT} if action in lexicon.collecting else {action, PAYMENT, PAYOUT}


def _acted_on(source: Source) -> set[str]:
    """A write's ids, less those that its result only lists, or that it could have named."""
    asked = source.asked.ids_below
    if not asked:
        return source.ids
    texts = source.asked.texts
    kinds = {shape(code) for text in texts for code in codes(text) if len(code) + 1 >= len(text)}
    result = source.fact.result if isinstance(source.fact.result, dict) else {}
    listed = {
        code
        for key, value in result.items()
        if isinstance(value, list) and not any(w.action for w in name_tokens(key, source.lexicon))
        for item in value
        if isinstance(item, str)
        for code in codes(item)
    }
    of_other_kinds = {code for code in source.ids if shape(code) not in kinds}
    return asked | ((of_other_kinds | source.root.ids) - listed)


def _asked(source: Source) -> set[int]:
    """The sums among a write's arguments."""
    return {
        cents
        for key, cents in source.asked.amounts.items()
        if not isinstance(source.asked.fields[key], int)
        or "money" in name_roles(key, source.lexicon)
    }


def _reported(source: Source, action: str) -> set[int]:
    """A sum that the result names for this action. A negative price difference is a refund."""
    lexicon, root = source.lexicon, source.root
    waits = any(has(code, "unsettled", "request") for _, code in source.coded(root, "status"))
    found = set()
    for key, cents in root.amounts.items():
        words = name_tokens(key, lexicon)
        if has(words, "difference"):
            if str(root.fields[key]).startswith("-") == (action not in lexicon.collecting):
                found.add(cents)
        elif _names(key, action, lexicon) and not waits and not has(words, "may", "will"):
            found.add(cents)
    return found - {0}


def _entered(source: Source, action: str) -> set[int]:
    """The sums in a result's list of payments, where the sign alone tells a refund."""
    lexicon, found = source.lexicon, []
    for record in source.records if action in lexicon.paying else ():
        is_entry = any(
            word.action in lexicon.collecting for word in name_tokens(record.key, lexicon)
        )
        if is_entry and not any(source.coded(record, "status", "kind")):
            found += [
                cents
                for key, cents in record.amounts.items()
                if str(record.fields[key]).startswith("-") != (action in lexicon.collecting)
            ]
    return totals(found)


def _paid(source: Source, action: str, shown: list[Effect]) -> set[int]:
    """The sum that a write moved, where its arguments give none."""
    lexicon = source.lexicon
    fields = [(r, key, cents) for r in source.records for key, cents in r.amounts.items()]
    return (
        {cents for _, key, cents in fields if _names(key, action, lexicon)}
        or {cents for record, _, cents in fields if _names(record.key, action, lexicon)}
        or _amounts_of(shown, action)
        or {cents for key, cents in source.root.amounts.items() if _names_money(key, lexicon)}
        or totals(source.chosen)
    )


def _amounts_of(effects: list[Effect], action: str) -> set[int]:
    return {cents for effect in effects if action in effect.verbs for cents in effect.amounts}


def _names(key: str, action: str, lexicon: Lexicon) -> bool:
    return any(word.action == action for word in name_tokens(key, lexicon))


def _names_money(key: str, lexicon: Lexicon) -> bool:
    return any(word.thing == "money" for word in name_tokens(key, lexicon))


def _shown(source: Source) -> Iterator[Effect]:
    """What codes and flags say has happened. Prose says nothing."""
    lexicon = source.lexicon
    for status in source.statuses:
        yield Effect(source, status.states, False, status.ids, frozenset())
    for record in source.records:
        paid = dict.fromkeys(_coded_actions(record, source), frozenset(record.amounts.values()))
        for name, value in record.fields.items() if paid or record.parent is None else ():
            words = name_tokens(name, lexicon)
            for word in words:
                if name in record.amounts and (word.action in paid or "done" in word.roles):
                    if record.amounts[name]:
                        paid[word.action] = frozenset([record.amounts[name]])
                elif value and "done" in word.roles and len(words) < 3:
                    # The field's name says what was done, as `cancelled_at` does.
                    paid.setdefault(word.action, frozenset(record.amounts.values()))
        statuses = source.coded(record, "status") if paid else ()
        things = {word.thing for _, code in statuses for word in code if word.thing}
        for action, amounts in paid.items():
            names = _names_of(action, lexicon)
            yield Effect(source, names, False, record.ids_around, amounts, things=things)


def _coded_actions(record: Record, source: Source) -> Iterator[str]:
    coded = list(source.coded(record, "status", "kind"))
    unsettled = any(has(value, "unsettled", "not") for _, value in coded)
    for key, value in coded:
        if not has(value, "not"):
            yield from (word.action for word in value if "done" in word.roles)
        named = [word.action for word in value if word.action]
        if unsettled:
            continue
        if has(value, "finished"):
            # "completed" is said of whatever the field, the record or the tool is named for.
            context = key + name_tokens(record.key or source.fact.tool, source.lexicon)
            action = (named or [word.action for word in context if word.action])[:1]
            asked_for = has(value, "request")
            if not (asked_for and source.lexicon.paying.intersection(action)):
                yield from action
        elif "kind" in key[-1].roles and record.amounts:
            yield from named[:1]
