"""Statuses: "it is delivered" must be what the newest record of that thing says."""

from collections.abc import Iterator

from surefoot.grounding.contents import codes
from surefoot.grounding.evidence import Claim, Verdict
from surefoot.grounding.known import Known
from surefoot.grounding.modality import AUXILIARIES, Place, places
from surefoot.grounding.records import Status
from surefoot.grounding.sentences import Sentence, read_line
from surefoot.grounding.tokens import has
from surefoot.jsonable import clip

_SHORT = 300


def check_statuses(sentences: list[Sentence], known: Known) -> Iterator[Claim]:
    """A claim for each status that the reply states, held against the evidence."""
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


def _newest(known: Known) -> list[Status]:
    newest: dict[object, Status] = {}
    for source in known.sources:
        for status in source.statuses:
            newest.setdefault(status.own_id or id(status), status)
    return list(newest.values())


def _judge(state: str, ids: list[str], known: Known) -> tuple[Verdict, str | None, str]:
    newest = _newest(known)
    # An id that is a record's own says more than one that many records share, as a user's is.
    about = [status for status in newest if not status.own_id.isdisjoint(ids)]
    about = about or [status for status in newest if not status.ids.isdisjoint(ids)]
    unnamed = all(code.isdecimal() for code in ids)
    for status in about or (newest if unnamed else ()):
        if state in status.states or any(state in _named(text, known) for text in status.beside):
            return "supported", status.ref, f"{status.ref} shows the status {status.wording}"
    for text in known.evidence.from_host:
        # A rule's refusal is short and about this case. Long instructions name every status.
        same = len(text) < _SHORT and (not codes(text) or codes(text).issuperset(ids[:1]))
        if same and not about and state in _told(text, known):
            return "supported", "host", f"the host gave the status {state}"
    if about:
        return "contradicted", about[0].ref, f"the status is {about[0].wording}, not {state}"
    return "unsupported", None, f"no tool returned the status {state} for this"


def _named(text: str, known: Known) -> set[str]:
    affirmed = (line for line in read_line(text, known.lexicon) if not line.has("not", "none"))
    return {token.state for line in affirmed for token in line.tokens}


def _told(text: str, known: Known) -> set[str]:
    spoken = (place for sentence in read_line(text, known.lexicon) for place in places(sentence))
    return {place.token.state for place in spoken if place.mood == "stated"}
