"""What a fact shows to have happened: a write's action, or a state that a read returned."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import lru_cache

from surefoot.policies.claims.amounts import totals
from surefoot.policies.claims.known import Known, Record, Source, name_tokens
from surefoot.policies.claims.sentences import read_line
from surefoot.policies.claims.tokens import Token
from surefoot.policies.claims.words import Lexicon

# A longer value is prose, which anyone may have written.
_LONGEST_CODE = 32


@dataclass(frozen=True)
class Effect:
    ref: str
    action: str
    receipt: bool
    ids: Set[str]
    amounts: Set[int]
    things: Set[str] = frozenset()
    expected: bool = False
    """It has not happened, but follows from what did, as a refund follows a return."""


def effects_of(source: Source, known: Known) -> list[Effect]:
    description = known.evidence.writes.get(source.fact.tool, "")
    key = (known.lexicon, description)
    if key not in source.fact.derived:
        shown = list(_shown(source))
        written = _written(source, description, shown) if source.fact.write else ()
        source.fact.derived[key] = [*written, *shown]
    found: list[Effect] = source.fact.derived[key]
    return found


@lru_cache(maxsize=512)
def purpose(tool: str, description: str, lexicon: Lexicon) -> tuple[set[str], set[str], set[str]]:
    """A tool's own actions, the others that its description speaks of, and what it acts on."""
    named = name_tokens(tool, lexicon)
    sentences = [s for line in description.splitlines() for s in read_line(line, lexicon)]
    told = [s.tokens for s in sentences if s.roles.isdisjoint(("not", "none"))]
    verbs = [token.action for token in named if token.action]
    # In `cancel_refund` the refund is the object; in `issue_refund` it is the deed.
    own = set(verbs if any("and" in token.roles for token in named) else verbs[:1])
    spoken = [token.action for tokens in told for token in tokens if token.action]
    things = {token.thing for token in named if token.thing}
    things = things or {token.thing for tokens in told for token in tokens if token.thing}
    return own or set(spoken[:1]), set(spoken) - set(verbs[1:]), things


def _written(source: Source, description: str, shown: list[Effect]) -> Iterator[Effect]:
    lexicon, fact = source.lexicon, source.fact
    own, spoken, things = purpose(fact.tool, description, lexicon)
    asked = {cents for cents in source.asked.amounts.values()}
    for action in (fact.tool, *own):
        yield Effect(
            fact.ref, action, True, source.ids, asked or _paid(source, action, shown), things
        )
    for action, causes in lexicon.follows.items():
        if action not in own and (action in spoken or own & causes):
            amounts = asked or _paid(source, action, shown)
            yield Effect(
                fact.ref,
                action,
                True,
                source.ids,
                amounts,
                expected=not (causes and action in spoken),
            )


def _paid(source: Source, action: str, shown: list[Effect]) -> set[int]:
    """The sum that a write moved, where its arguments give none."""
    lexicon = source.lexicon
    labelled = {cents for effect in shown if effect.action == action for cents in effect.amounts}
    for record in source.records:
        for key, cents in record.amounts.items():
            if any(w.action == action or w.thing == "money" for w in name_tokens(key, lexicon)):
                if record.parent is None or _names(record.key, action, lexicon):
                    labelled.add(cents)
    if labelled:
        return labelled
    asked = source.asked.ids_below
    parts = [r for r in source.records if r.parent and r.ids & asked and r.amounts]
    amounts = [cents for record in parts for cents in record.amounts.values()]
    return (
        totals(amounts)
        | {
            c
            for key in {r.key for r in parts}
            for c in totals([c for r in parts if r.key == key for c in r.amounts.values()])
        }
        or source.amounts
    )


def _names(key: str, action: str, lexicon: Lexicon) -> bool:
    return any(word.action == action for word in name_tokens(key, lexicon))


def _shown(source: Source) -> Iterator[Effect]:
    lexicon = source.lexicon
    for record in source.records:
        codes = list(coded(record, lexicon, "status", "kind"))
        unsettled = any(word.roles & {"unsettled", "not"} for _, value in codes for word in value)
        actions = set()
        for key, value in codes:
            entry = any("kind" in word.roles for word in key)
            finished = any("finished" in word.roles for word in value)
            if not any("not" in word.roles for word in value):
                actions |= {word.action for word in value if "done" in word.roles}
            if (finished or entry) and not unsettled:
                context = (
                    [*name_tokens(record.key, lexicon), *key]
                    if record.parent
                    else [*key, *name_tokens(source.fact.tool, lexicon)]
                )
                named = [w.action for w in value if w.action] or [
                    w.action for w in context if w.action and finished
                ]
                actions.update(named[:1])
        amounts = dict.fromkeys(actions, frozenset(record.amounts.values()))
        for name, value in record.fields.items():
            words = name_tokens(name, lexicon)
            for word in words:
                if word.action in actions and name in record.amounts:
                    amounts[word.action] = frozenset([record.amounts[name]])
                elif "done" in word.roles and word.action in lexicon.paying | {"cancel"}:
                    if value is True and len(words) < 3:
                        amounts.setdefault(word.action, frozenset(record.amounts.values()))
                    elif record.amounts.get(name):
                        amounts[word.action] = frozenset([record.amounts[name]])
        for action, paid in amounts.items():
            yield Effect(source.fact.ref, action, source.fact.write, record.ids_around, paid)


def coded(
    record: Record, lexicon: Lexicon, *roles: str
) -> Iterator[tuple[list[Token], list[Token]]]:
    """The name and the value of each field that holds a code, such as a status."""
    for key, value in record.fields.items():
        if isinstance(value, str) and len(value) <= _LONGEST_CODE:
            words = name_tokens(key, lexicon)
            if words and not words[-1].roles.isdisjoint(roles):
                yield words, name_tokens(value, lexicon)
