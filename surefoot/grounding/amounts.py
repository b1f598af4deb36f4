"""Amounts: each must be known, or a total or a difference of amounts that belong together."""

from collections.abc import Iterator

from surefoot.grounding.arithmetic import origins_of
from surefoot.grounding.contents import name_roles
from surefoot.grounding.evidence import Claim, Verdict
from surefoot.grounding.known import Known
from surefoot.grounding.sentences import Sentence
from surefoot.grounding.tokens import Token, has

_NOT_PLAIN = ("will", "may", "if", "not", "do", "done", "difference", "reported")


def check_amounts(sentences: list[Sentence], known: Known) -> Iterator[Claim]:
    """A claim for each sum of money in the reply, held against the evidence."""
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
    compares = any(sentence.has("comparing", "difference") for sentence in sentences)
    origins = origins_of([cents for *_, cents in stated], named, known, compares=compares)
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
        holders = (source for source in known.sources if ids[0] in source.ids)
        priced = [(s, record) for s in holders for record in s.records[1:] if record.amounts]
        own = [(source, record) for source, record in priced if ids[0] in record.ids]
        if own and not any(cents in record.amounts.values() for _, record in own):
            keys = {key for _, record in own for key in record.amounts}
            if any(record.amounts.get(key) == cents for _, record in priced for key in keys):
                return own[0][0].fact.ref, f"the {min(keys)} of {ids[0].upper()}"
    if has(clause, "balance") and sentence.roles.isdisjoint(_NOT_PLAIN):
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


def _rounded(token: Token, sentence: Sentence, origins: dict[int, str], known: Known) -> str | None:
    """ "About 50" may stand for 49.60."""
    if token.cents is None or token.cents % 100 or "about" not in sentence.roles:
        return None
    near = range(token.cents - 99, token.cents + 100)
    refs = (source.fact.ref for source in known.sources if not source.amounts.isdisjoint(near))
    return next(refs, None) or next((origins[cents] for cents in near if cents in origins), None)


def _vouches(sentence: Sentence, clause: list[Token]) -> bool:
    """Whether the reply gives a figure as what the customer has or has paid."""
    hedged = sentence.asks or sentence.has("reported", "if", "if_after")
    held = has(clause, "held") or ("held" in sentence.roles and clause[0].text == ":")
    return held and not hedged and not has(clause, "not", "none", "about")


def _is_example(token: Token, sentence: Sentence) -> bool:
    return any("example" in t.roles and t.start < token.start for t in sentence.tokens)
