"""Statuses: "it is delivered" must be what the newest record of that thing says."""

from collections.abc import Iterator
from typing import NamedTuple

from surefoot.jsonable import clip
from surefoot.policies.claims.contents import codes, name_tokens
from surefoot.policies.claims.evidence import Claim, Verdict
from surefoot.policies.claims.known import Known
from surefoot.policies.claims.mood import AUXILIARIES, Place, places
from surefoot.policies.claims.records import Record, Source
from surefoot.policies.claims.sentences import Sentence, read_line
from surefoot.policies.claims.tokens import Token, has

_SHORT = 300


class _Status(NamedTuple):
    ref: str
    own_id: frozenset[str]
    ids: set[str]
    states: set[str]
    wording: str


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
    if has(place.before(8), "do"):
        return False
    if sentence.is_led_by("example", "will", "if"):
        return False
    if place.mood == "stated":
        return any(token is place.auxiliary for token in place.clause[max(place.at - 4, 0) :][:5])
    labelled = sentence.has("status", "did_after") or bool(sentence.ids)
    terse = len(place.clause) < 5 and not sentence.has("will", "may", "if", "not")
    return place.mood == "bare" and labelled and terse


def _subjects(place: Place, sentence: Sentence) -> list[str]:
    """The ids in the word's own clause, or else in the nearest one before it."""
    number = place.clause_number
    for clause in reversed(sentence.clauses[max(number - 3, 0) : number + 1]):
        if clause is not place.clause and any(t.state or t.has(*AUXILIARIES) for t in clause):
            break
        if ids := [token.text for token in clause if token.kind == "id"]:
            return ids
    # "Status: delivered" is said of whatever was named last.
    topic = [token.text for token in sentence.ids] or list(sentence.topic.values())
    return topic if "status" in sentence.roles else []


def ids_in_state(state: str, known: Known) -> list[frozenset[str]]:
    """The id, in each of its spellings, of every record that was last seen in this state."""
    return [status.own_id for status in _newest(known) if status.own_id and state in status.states]


def _newest(known: Known) -> list[_Status]:
    newest: dict[object, _Status] = {}
    for source in known.sources:
        for status in _statuses(source):
            newest.setdefault(status.own_id or id(status), status)
    return list(newest.values())


def _judge(state: str, ids: list[str], known: Known) -> tuple[Verdict, str | None, str]:
    newest = _newest(known)
    # An id that is a record's own says more than one that many records share, as a user's is.
    about = [status for status in newest if not status.own_id.isdisjoint(ids)]
    about = about or [status for status in newest if not status.ids.isdisjoint(ids)]
    unnamed = all(code.isdecimal() for code in ids)
    for status in about or (newest if unnamed else ()):
        if state in status.states:
            return "supported", status.ref, f"{status.ref} shows the status {status.wording}"
    for text in known.evidence.given:
        # A rule's refusal is short and about this case. Long instructions name every status.
        same = len(text) < _SHORT and (not codes(text) or codes(text).issuperset(ids[:1]))
        if same and not about and state in _told(text, known):
            return "supported", "host", f"the host gave the status {state}"
    if about:
        return "contradicted", about[0].ref, f"the status is {about[0].wording}, not {state}"
    return "unsupported", None, f"no tool returned the status {state} for this"


def _told(text: str, known: Known) -> set[str]:
    spoken = (place for sentence in read_line(text, known.lexicon) for place in places(sentence))
    return {place.token.state for place in spoken if place.mood == "stated"}


def _statuses(source: Source) -> list[_Status]:
    key = (source.lexicon, _Status)
    if key not in source.fact.derived:
        statuses = (_status(record, source) for record in source.records)
        source.fact.derived[key] = [status for status in statuses if status]
    cached: list[_Status] = source.fact.derived[key]
    return cached


def _status(record: Record, source: Source) -> _Status | None:
    if not (values := _status_values(record, source)):
        return None
    affirmed = (value for value in values if not has(value, "not", "none", "will"))
    states = {word.state for value in affirmed for word in value if word.state}
    states = states.union(*(source.lexicon.implies.get(state, ()) for state in states))
    wording = " ".join(word.text for word in values[0])
    own_id = record.own_id or (frozenset() if record.parent else source.asked.own_id)
    return _Status(source.fact.ref, own_id, record.ids_around, states, wording)


def _status_values(record: Record, source: Source) -> list[list[Token]]:
    lexicon = source.lexicon
    values = [value for _, value in source.coded(record, "status")]
    for key, value in record.fields.items():
        if not key and isinstance(value, str) and len(value) < _SHORT:
            # The whole result is one line: "PO1001 is delivered".
            clauses = (clause for line in read_line(value, lexicon) for clause in line.clauses)
            values += [clause for clause in clauses if any(word.state for word in clause)]
        elif value and (words := name_tokens(key, lexicon)[:2]) and any(w.state for w in words):
            values.append(words)  # `delivered_at`, `is_active`
    if source.fact.write and record is source.root and not values:
        # A cancellation that returned nothing still ends "pending".
        verbs = [word for word in name_tokens(source.fact.tool, lexicon)[:1] if word.state]
        values += [verbs] if verbs else []
    return values
