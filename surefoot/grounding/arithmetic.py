"""Where an amount may come from: a fact, or a total or a difference of amounts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations

from surefoot.grounding.contents import MOST_TERMS, figures, instruction_figures, totals
from surefoot.grounding.known import Known

# The wider the search, the likelier that a wrong figure is some sum by chance.
_MOST_OPERANDS = 12
_MOST_SWAPS = 200


def origins_of(
    stated: list[int], named: set[str], known: Known, *, compares: bool
) -> dict[int, str]:
    """The origin of each of these amounts that has one. The plainest explanation is tried first."""
    origins: dict[int, str] = {}
    wanted = set(stated)

    def accept(amounts: Iterable[int], origin: str) -> None:
        for cents in wanted.intersection(amounts):
            origins[cents] = origin
            wanted.remove(cents)

    for source in known.sources:
        accept(source.amounts, source.fact.ref)
    if wanted:
        accept(instruction_figures(known.evidence.instructions, known.lexicon), "host")
    for text in known.evidence.given if wanted else ():
        accept(figures(text, known.lexicon), "host")
    if wanted:
        for amounts, ref in _natural(known, set(stated)):
            accept(amounts, ref)
    for source in known.sources if wanted and compares else ():
        for group in (group for group in source.groups if len(group) <= MOST_TERMS):
            accept((abs(one - other) for one, other in combinations(group, 2)), source.fact.ref)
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
            for new in stated.intersection(group).difference(shared):
                if len(net) < _MOST_SWAPS:
                    net |= {total + new - old for total in net for old in shared}
            yield map(abs, net - {0}), ref
        if len(group) == 1:
            whole.append(group[0])
    for (some, ref), (others, _) in combinations(swaps[:MOST_TERMS], 2):
        if len(some) * len(others) <= _MOST_SWAPS:
            yield (abs(one + other) for one in some for other in others), ref
    writes = [source for source in known.sources if source.fact.write]
    if writes:
        moved = [sum(source.asked.amounts.values() or source.chosen) for source in writes]
        yield totals([cents for cents in moved if cents]), writes[0].fact.ref
    if groups:
        yield totals(whole[-MOST_TERMS:]), groups[0][1]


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
