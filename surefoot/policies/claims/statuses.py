"""Statuses: "it is delivered" must be what the newest record of that thing says."""

from collections.abc import Iterator

from surefoot.jsonable import clip
from surefoot.policies.claims.effects import coded
from surefoot.policies.claims.evidence import Claim, Verdict
from surefoot.policies.claims.known import Known, Record, Source, codes, name_tokens
from surefoot.policies.claims.mood import AUXILIARIES, Place, places
from surefoot.policies.claims.sentences import Sentence, read_line
from surefoot.policies.claims.tokens import Token

_SHORT = 300


def check_statuses(sentences: list[Sentence], known: Known) -> Iterator[Claim]:
    for sentence in sentences:
        if "general" in sentence.roles or not any(token.state for token in sentence.tokens):
            continue
        for place in places(sentence):
            # A state that is also an action, as "cancelled" is, is checked as that action.
            if place.token.state and not place.token.action and _is_stated(place, sentence):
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
    if sentence.lead and not sentence.lead.roles.isdisjoint(("example", "will", "if")):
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
    lead = sentence.lead.tokens if sentence.lead and "status" in sentence.roles else []
    return [token.text for token in lead if token.kind == "id"]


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
        if len(text) < _SHORT and codes(text).issuperset(ids[:1] if codes(text) else ()):
            if state in _told(text, known):
                return "supported", "host", f"the host gave the status {state}"
    return "unsupported", None, f"no tool returned the status {state} for this"


def _told(text: str, known: Known) -> set[str]:
    spoken = (place for sentence in read_line(text, known.lexicon) for place in places(sentence))
    return {place.token.state for place in spoken if place.mood == "stated"}


def _states(source: Source) -> list[tuple[set[str], set[str], str]]:
    """The ids, the states and the wording of each record that has a status."""
    key = (source.lexicon, "states", None)
    if key not in source.fact.derived:
        found = []
        for record in source.records:
            if values := _status_values(record, source):
                states = {
                    w.state for value in values if not _denies(value) for w in value if w.state
                }
                states = states.union(*(source.lexicon.implies.get(state, ()) for state in states))
                found.append((record.ids_around, states, " ".join(w.text for w in values[0])))
        source.fact.derived[key] = found
    cached: list[tuple[set[str], set[str], str]] = source.fact.derived[key]
    return cached


def _status_values(record: Record, source: Source) -> list[list[Token]]:
    lexicon = source.lexicon
    values = [value for _, value in coded(record, lexicon, "status")]
    for key, value in record.fields.items():
        if not key and isinstance(value, str) and len(value) < _SHORT:
            # The whole result is one line: "PO1001 is delivered".
            clauses = (
                clause for sentence in read_line(value, lexicon) for clause in sentence.clauses
            )
            values += [clause for clause in clauses if any(word.state for word in clause)]
        elif value and (words := name_tokens(key, lexicon)[:2]) and any(w.state for w in words):
            values.append(words)  # `delivered_at`, `is_active`
    if source.fact.write and record is source.root and not values:
        # A cancellation that returned nothing still ends "pending".
        verbs = [word for word in name_tokens(source.fact.tool, lexicon)[:1] if word.state]
        values += [verbs] if verbs else []
    return values


def _denies(value: list[Token]) -> bool:
    return any(not word.roles.isdisjoint(("not", "none", "will")) for word in value)
