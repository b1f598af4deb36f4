"""Statuses: "it is delivered" must be what the newest record of that thing says."""

from collections.abc import Iterator

from surefoot.jsonable import clip
from surefoot.policies.claims.effects import coded
from surefoot.policies.claims.evidence import Claim, Verdict
from surefoot.policies.claims.known import Known, Source, codes, name_tokens
from surefoot.policies.claims.mood import AUXILIARIES, Place, places
from surefoot.policies.claims.sentences import Sentence, read_line


def check_statuses(sentences: list[Sentence], known: Known) -> Iterator[Claim]:
    for sentence in sentences:
        if "general" in sentence.roles or not any(token.state for token in sentence.tokens):
            continue
        for place in places(sentence):
            if place.token.state and _is_stated(place, sentence):
                verdict, ref, why = _judge(place.token.state, _subjects(place, sentence), known)
                text = clip(sentence.text, 300)
                yield Claim(kind="status", text=text, verdict=verdict, evidence=ref, why=why)


def _is_stated(place: Place, sentence: Sentence) -> bool:
    if place.next_to(-1, "determiner") or place.next_to(1, "describes", "label"):
        return False
    if "finished" in place.token.roles and "status" not in sentence.roles:
        return False  # "Your return is processed" is a claim about an action.
    if any("do" in token.roles for token in place.clause[max(place.at - 8, 0) : place.at]):
        return False
    if place.mood == "stated":
        return any(token is place.auxiliary for token in place.clause[max(place.at - 4, 0) :][:5])
    labelled = not sentence.roles.isdisjoint(("status", "did_after")) or any(
        t.kind == "id" for t in sentence.tokens
    )
    terse = len(place.clause) < 5 and sentence.roles.isdisjoint(("will", "may", "if", "not"))
    return place.mood == "bare" and labelled and terse


def _subjects(place: Place, sentence: Sentence) -> list[str]:
    """The ids in the word's own clause, or else in the nearest one before it."""
    for clause in reversed(
        sentence.clauses[max(place.clause_number - 3, 0) : place.clause_number + 1]
    ):
        if clause is not place.clause and any(t.state or t.roles & AUXILIARIES for t in clause):
            break
        if ids := [token.text for token in clause if token.kind == "id"]:
            return ids
    return []


def _judge(state: str, ids: list[str], known: Known) -> tuple[Verdict, str | None, str]:
    records = [(source.fact.ref, *entry) for source in known.sources for entry in _states(source)]
    for code in ids:
        about = [(ref, states, text) for ref, held, states, text in records if code in held]
        newest = [(states, text) for ref, states, text in about if ref == about[0][0]]
        if newest and not any(state in states for states, _ in newest):
            return "contradicted", about[0][0], f"{code.upper()} is {newest[0][1]}, not {state}"
        if newest:
            return "supported", about[0][0], f"{code.upper()} is {newest[0][1]}"
    for ref, held, states, _ in records:
        elsewhere = any(code not in held and not code.isdecimal() for code in ids)
        if state in states and not elsewhere:
            return "supported", ref, f"{ref} shows the status {state}"
    for text in known.evidence.given:
        # A rule's refusal is short and about this case. Long instructions name every status.
        if len(text) < 300 and codes(text).issuperset(ids[:1] if codes(text) else ()):
            if state in _told(text, known.sources, known):
                return "supported", "host", f"the host gave the status {state}"
    return "unsupported", None, f"no tool returned the status {state} for this"


def _told(text: str, sources: list[Source], known: Known) -> set[str]:
    spoken = (place for sentence in read_line(text, known.lexicon) for place in places(sentence))
    return {place.token.state for place in spoken if place.mood == "stated"}


def _states(source: Source) -> list[tuple[set[str], set[str], str]]:
    """The ids, the states and the wording of each record that has a status."""
    lexicon = source.lexicon
    if (lexicon, "states", None) not in source.fact.derived:
        found = []
        for record in source.records:
            values = [value for _, value in coded(record, lexicon, "status")]
            if isinstance(whole := record.fields.get(""), str) and len(whole) < 300:
                values.append([t for s in read_line(whole, lexicon) for t in s.tokens])
                values = [value for value in values if any(word.state for word in value)]
            values += [
                words
                for key, value in record.fields.items()
                if value
                and not record.amounts.get(key)
                and (words := name_tokens(key, lexicon)[:1])
                and words[0].state
            ]
            if values:
                words = [
                    w for value in values if not any("not" in w.roles for w in value) for w in value
                ]
                states = {word.state for word in words if word.state}
                states = states.union(*(lexicon.implies.get(state, ()) for state in states))
                found.append((record.ids_around, states, " ".join(w.text for w in values[0])))
        source.fact.derived[lexicon, "states", None] = found
    cached: list[tuple[set[str], set[str], str]] = source.fact.derived[lexicon, "states", None]
    return cached
