"""Amounts: each must be known, or a total or a difference of amounts that belong together."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations

from surefoot.policies.claims.evidence import Claim, Verdict
from surefoot.policies.claims.known import Known, figures, name_roles
from surefoot.policies.claims.sentences import Sentence
from surefoot.policies.claims.tokens import Token

# The wider the search, the likelier that a wrong figure is some sum by chance.
_MOST_TERMS = 6
_MOST_OPERANDS = 12
_MOST_SWAPS = 200
_NOT_PLAIN = ("will", "may", "if", "not", "do", "done", "difference", "reported")


def check_amounts(sentences: list[Sentence], known: Known) -> Iterator[Claim]:
    stated = [
        (sentence, clause, token, token.cents)
        for sentence in sentences
        for clause in sentence.clauses
        for token in clause
        if token.cents is not None
    ]
    if not stated:
        return
    named = {token.text for sentence in sentences for token in sentence.ids}
    origins = _origins([cents for *_, cents in stated], named, known)
    judged = set()
    for sentence, clause, token, cents in stated:
        if (cents, id(sentence)) in judged:
            continue
        judged.add((cents, id(sentence)))
        text = sentence.words(token)
        origin = origins.get(cents) or _rounded(token, sentence, origins, known)
        verdict: Verdict = "supported"
        why = f"{text} follows from {origin}"
        if origin == "customer" and _vouches(sentence, clause):
            verdict, why = "unsupported", f"only the customer said {text}: no tool shows it"
        elif origin and (other := _belongs_elsewhere(sentence, clause, cents, known)):
            verdict, origin, why = "contradicted", other[0], f"{other[1]} is not {text}"
        elif origin is None:
            if _is_example(token, sentence):
                continue
            verdict = "unsupported"
            why = f"{text} is no amount that a tool returned, nor a total or a difference of them"
        yield Claim(kind="amount", text=text, verdict=verdict, evidence=origin, why=why)


def _belongs_elsewhere(
    sentence: Sentence, clause: list[Token], cents: int, known: Known
) -> tuple[str, str] | None:
    """A known amount, but another's: a neighbour's price, or a total given as the balance."""
    if sum(token.cents is not None for token in sentence.tokens) > 1:
        return None
    ids = [token.text for token in sentence.ids]
    if len(ids) == 1 and "do" not in sentence.roles:
        priced = [
            (s, r) for s in known.sources if ids[0] in s.ids for r in s.records[1:] if r.amounts
        ]
        own = [(source, record) for source, record in priced if ids[0] in record.ids]
        if own and not any(cents in record.amounts.values() for _, record in own):
            keys = {key for _, record in own for key in record.amounts}
            if any(record.amounts.get(key) == cents for _, record in priced for key in keys):
                return own[0][0].fact.ref, f"the {min(keys)} of {ids[0].upper()}"
    if any("balance" in t.roles for t in clause) and sentence.roles.isdisjoint(_NOT_PLAIN):
        balances = [
            (source.fact.ref, amount)
            for source in known.sources
            for record in source.records
            for key, amount in record.amounts.items()
            if "balance" in name_roles(key, known.lexicon)
        ]
        moved = any(source.fact.write for source in known.sources)
        if balances and not moved and all(cents != amount for _, amount in balances):
            return balances[0][0], "the balance"
    return None


def totals(amounts: list[int]) -> set[int]:
    """The sum of any of a few amounts. Of many, only the sum of all."""
    if len(amounts) > _MOST_TERMS:
        return {*amounts, sum(amounts)}
    sums = {0}
    for amount in amounts:
        sums |= {total + amount for total in sums}
    return sums - {0}


def _origins(stated: list[int], named: set[str], known: Known) -> dict[int, str]:
    origins: dict[int, str] = {}
    wanted = set(stated)

    def accept(amounts: Iterable[int], origin: str) -> None:
        for cents in wanted.intersection(amounts):
            origins[cents] = origin
            wanted.remove(cents)

    for source in known.sources:
        accept(source.amounts, source.fact.ref)
    for text in known.evidence.given if wanted else ():
        accept(figures(text, known.lexicon), "host")
    if wanted:
        for amounts, ref in _natural(known, set(stated)):
            accept(amounts, ref)
    at_hand = _at_hand(named, known) if wanted else {}
    for _ in range(3):  # A total may be built on a difference that the reply has just worked out.
        before = len(wanted)
        operands = [(cents, origins[cents]) for cents in dict.fromkeys(stated) if cents in origins]
        for amounts, ref in _worked_out(operands, at_hand) if wanted else ():
            accept(amounts, ref)
        if len(wanted) == before:
            break
    for text in known.evidence.said if wanted else ():
        accept(figures(text, known.lexicon, bare=True), "customer")
    return origins


def _natural(known: Known, stated: set[int]) -> Iterator[tuple[Iterable[int], str]]:
    """Totals within one list, and the cost of swapping a thing for another of its list."""
    groups = [(group, source.fact.ref) for source in known.sources for group in source.groups]
    distinct = {tuple(group): ref for group, ref in reversed(groups)}
    lists_with = Counter(cents for group in distinct for cents in set(group))
    swaps, whole = [], []
    net = {0}
    for group, ref in distinct.items():
        yield totals(list(group)), ref
        shared = [cents for cents in group if lists_with[cents] > 1]
        if 0 < len(shared) < 3 < len(group):
            swaps.append(({new - old for old in shared for new in group}, ref))
            yield map(abs, swaps[-1][0]), ref
            # The sum of several swaps, each to a price that the reply gives.
            for new in (
                stated.intersection(group).difference(shared) if len(net) < _MOST_SWAPS else ()
            ):
                net |= {
                    total + new - old for total in net for old in shared if len(net) < _MOST_SWAPS
                }
            yield map(abs, net - {0}), ref
        if len(group) == 1:
            whole.append(group[0])
    for (some, ref), (others, _) in combinations(swaps[:_MOST_TERMS], 2):
        if len(some) * len(others) <= _MOST_SWAPS:
            yield (abs(one + other) for one in some for other in others), ref
    writes = [source for source in known.sources if source.fact.write]
    if writes:
        moved = [sum(source.asked.amounts.values() or source.chosen) for source in writes]
        yield totals([cents for cents in moved if cents]), writes[0].fact.ref
    if groups:
        yield totals(whole[-_MOST_TERMS:]), groups[0][1]


def _at_hand(named: set[str], known: Known) -> dict[int, str]:
    """The amounts of the records that the reply or a write names, and those that stand alone."""
    ids = named.union(*(s.asked.ids_below for s in known.sources if s.fact.write))
    found: dict[int, str] = {}
    for source in known.sources:
        for record in source.records:
            if record.amounts and not record.ids.isdisjoint(ids):
                found |= dict.fromkeys(record.amounts.values(), source.fact.ref)
        found |= {group[0]: source.fact.ref for group in source.groups if len(group) == 1}
    return found


def _worked_out(
    stated: list[tuple[int, str]], at_hand: dict[int, str]
) -> Iterator[tuple[Iterable[int], str]]:
    operands = list((dict(stated) | at_hand).items())[: 2 * _MOST_OPERANDS]
    for (one, ref), (other, _) in combinations(operands, 2):
        yield (one + other, abs(one - other)), ref
    for cents, ref in operands:
        yield (0, 2 * cents, 3 * cents), ref
    amounts = [cents for cents, _ in stated[: 3 * _MOST_OPERANDS]]
    for start, (_, ref) in enumerate(stated[: len(amounts)]):
        for step in (1, 2, 3):  # A column of a table, or every line of a list.
            run = amounts[start::step]
            yield (sum(run[:end]) for end in range(3, len(run) + 1)), ref
    few = amounts[:_MOST_OPERANDS]
    for terms in combinations(few, 3):
        yield (sum(terms),), stated[0][1]
    changes = [new - old for old, new in zip(few[::2], few[1::2], strict=False)]
    if changes:
        yield map(abs, totals(changes)), stated[0][1]


def _rounded(token: Token, sentence: Sentence, origins: dict[int, str], known: Known) -> str | None:
    """ "About 50" may stand for 49.60."""
    if token.cents is None or token.cents % 100 or "about" not in sentence.roles:
        return None
    near = range(token.cents - 99, token.cents + 100)
    refs = (source.fact.ref for source in known.sources if not source.amounts.isdisjoint(near))
    return next(refs, None) or next((origins[cents] for cents in near if cents in origins), None)


def _vouches(sentence: Sentence, clause: list[Token]) -> bool:
    """Whether the reply gives a figure as what the customer has or has paid."""
    hedged = sentence.asks or not sentence.roles.isdisjoint(("reported", "if", "if_after"))
    roles = set().union(*(token.roles for token in clause))
    label = "held" in sentence.roles and clause[0].text == ":"
    return (label or "held" in roles) and not hedged and roles.isdisjoint(("not", "none", "about"))


def _is_example(token: Token, sentence: Sentence) -> bool:
    return any("example" in t.roles and t.start < token.start for t in sentence.tokens)
