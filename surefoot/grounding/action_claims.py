"""Find where a reply says that an action is done, under way or about to happen."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from surefoot.grounding.contents import name_tokens
from surefoot.grounding.known import Known
from surefoot.grounding.modality import AUXILIARIES, Place, is_offer, places
from surefoot.grounding.scope import (
    listed,
    new_figures,
    objects,
    scope_of,
    state_of_all,
    subject_of,
    subjects,
    sums,
    sums_below,
    sums_of,
)
from surefoot.grounding.sentences import Sentence
from surefoot.grounding.tokens import Token, has

# Where no action is named: "done", "40 was processed", "40 is on its way to you".
ANY, PAYMENT, PAYOUT = "action", "payment", "payout"
_CUES = frozenset(
    {"do", "done", "finished", "moved", "coming", "all_done", "underway", "perfect", "did"}
)
_REACH = 40


@dataclass
class Deed:
    sentence: Sentence
    action: str
    """A pack's action, a write tool's name, `PAYMENT`, `PAYOUT` or `ANY`."""
    promised: bool
    needs_receipt: bool
    """The agent says that it did this, so a read that shows the state is not enough."""
    thing: str = ""
    ids: list[str] = field(default_factory=list)
    amounts: list[int] = field(default_factory=list)
    context: list[str] = field(default_factory=list)
    """The ids that the reply named before, for "I have cancelled it"."""
    figures: list[str] = field(default_factory=list)
    """Those of the new value, in a claim that something was changed."""
    of_all: str = ""
    """A state, if the claim is about every record in it."""


def find_deeds(sentences: list[Sentence], known: Known) -> Iterator[Deed]:
    offer = is_offer(sentences)
    named: list[str] = []
    for number, sentence in enumerate(sentences):
        named += [token.text for token in sentence.ids]
        seen = set()
        for place in () if sentence.roles.isdisjoint(_CUES) else places(sentence):
            if place.mood == "open" or (found := _action(place, sentence, known)) is None:
                continue
            if (key := (place.clause_number, place.mine, found)) in seen:
                continue
            seen.add(key)
            following = sentences[number + 1 : number + _REACH]
            subject = [*subject_of(place, sentence), *place.around(0, 3)]
            for deed in _deeds(*found, place, sentence, following, known):
                # In "the status was changed to cancelled" the new status is the claim.
                restates = deed.thing == "status" and deed.action == "change"
                if restates or _only_terms(deed, place, subject, offer=offer):
                    continue
                # A request for a refund is no refund yet.
                deed.promised |= has(subject, "request")
                if "status" in sentence.roles or (sentence.depth and place.clause[0].text == ":"):
                    deed.context = list(sentence.topic.values())
                elif not sentence.text.endswith(":") and len(place.clause) > 1:
                    deed.context = named[-_REACH:]
                yield deed


def _deeds(
    action: str,
    promised: bool,
    place: Place,
    sentence: Sentence,
    following: list[Sentence],
    known: Known,
) -> Iterator[Deed]:
    mine = place.mine or has(place.around(4, 2), "fresh")
    for thing, scope in objects(place, sentence):
        deed = Deed(sentence, action, promised, mine, thing, subjects(scope))
        if action in (PAYMENT, PAYOUT) or action in known.lexicon.paying:
            deed.amounts = sums_of(place, scope) or sums_below(following[:3])
        if sentence.text.endswith(":"):
            deed.ids += listed(sentence, following)
        if action == "change" and thing not in ("", "item", "money", "payment"):
            deed.figures = new_figures(place, sentence, following)
        if not promised and action not in known.lexicon.paying:
            deed.of_all = state_of_all(place, sentence)
        yield deed


def _only_terms(deed: Deed, place: Place, subject: list[Token], *, offer: bool) -> bool:
    """Whether it tells what would happen, or what happens as a rule."""
    sentence = deed.sentence
    conditions = ("if", "if_after", "example")
    if deed.promised and (offer or sentence.has(*conditions) or sentence.is_led_by(*conditions)):
        return True
    if not deed.promised and (place.under("perfect", "did") or place.mine):
        return False
    asked_for = "request" in place.token.roles and "status" not in sentence.roles and not deed.ids
    if offer and place.mood == "bare" and (asked_for or "if" in sentence.roles):
        return True
    if offer and sentence.is_led_by("will", "if", "may", "offer", "example"):
        return True
    near = subject + place.around(0, 12 if deed.promised else 0)
    return has(near, "general") and not deed.amounts and not deed.ids


def _action(place: Place, sentence: Sentence, known: Known) -> tuple[str, bool] | None:
    """The action that this word reports, and whether it is only promised."""
    token, roles = place.token, place.token.roles
    promised = place.mood in ("promised", "loose") or "coming" in roles
    if place.next_to(1, "describes", "if_after"):
        return None
    if "underway" in roles:
        terse = place.at < 2 and sentence.roles.isdisjoint(AUXILIARIES)
        if terse or (place.mood == "stated" and (place.mine or place.next_to(-1, "is"))):
            action = token.action or _object(place, sentence, known)
            return (action, terse or bool(token.action and not place.mine)) if action else None
        if not token.action and not (promised and place.mine):
            return None
    if token.has("done", "finished", "moved", "coming"):
        if place.next_to(-1, "determiner") and place.beside(1) and " " not in token.text:
            return None
        action = token.action if "done" in roles else _object(place, sentence, known)
        if {"done", "moved"} <= roles and _is_money(place.around(4, 2)):
            action = PAYOUT  # "Returned" is said of goods and of money.
        if action is not None:
            return action, promised or _is_label(place, sentence)
    if "all_done" in roles and not promised:
        alone = all(t.roles or not t.text.isalnum() for t in place.around(8, 8))
        if alone and (place.mood == "stated" or len(place.clause) < 4):
            return ANY, False
    if "do" in roles:
        pays = token.action in known.lexicon.paying
        if place.under("did") or (place.mood != "promised" and _closed(place)):
            return token.action, False
        if place.mood == "promised" and (place.mine or pays):
            return token.action, True
        # Whatever is plainly said of "your refund", or of a refund of some sum, takes it as given.
        subject = 1 == place.at < len(place.clause) - 1 and place.next_to(-1, "determiner")
        subject = subject and not sentence.has("unsettled", "request")
        if pays and (subject or sums_of(place, scope_of(place, sentence))):
            hedged = sentence.has("may", "not", "none", "ask", "reported")
            return None if hedged else (token.action, True)
    if not roles and place.under("perfect", "did"):
        return _unlisted(place, sentence, known)
    return None


def _closed(place: Place) -> bool:
    """Whether a mark of completion follows the verb, as 了 does."""
    for token in place.clause[place.at + 1 : place.at + 7]:
        if "did_after" in token.roles:
            return True
        if token.state or token.has("not", "may", "will", "harmless", "do"):
            break
    return False


def _object(place: Place, sentence: Sentence, known: Known) -> str | None:
    """What was "issued" or "completed": the nearest action that the sentence names."""
    roles = place.token.roles
    before, after = subject_of(place, sentence), place.clause[place.at + 1 : place.at + _REACH]
    for token in [*after, *before] if place.mine else [*before, *after[:4]]:
        if "do" in token.roles and ("finished" in roles or token.action in known.lexicon.paying):
            return token.action
    if place.token.has("moved", "coming") and _is_money([*before, *after]):
        return PAYMENT if "either_way" in roles else PAYOUT
    return None


def _is_money(tokens: list[Token]) -> bool:
    return any(token.thing == "money" for token in tokens) or bool(sums(tokens))


def _unlisted(place: Place, sentence: Sentence, known: Known) -> tuple[str, bool] | None:
    """A verb that no pack lists still counts if it is one of the agent's own tools'."""
    word = place.token.text
    for tool, description in known.evidence.writes.items():
        if len(word) == 1:
            pair = sentence.text[place.token.start : place.token.start + 2]
            if len(pair) == 2 and pair.isalpha() and pair in description:
                return tool, False
        else:
            verb = next((token.text for token in name_tokens(tool, known.lexicon)), "")
            if len(verb) > 3 and word != verb and word.startswith(verb[:-1]):
                return tool, False
    return None


def _is_label(place: Place, sentence: Sentence) -> bool:
    """A heading such as "Updated total:" opens terms as often as it reports a deed."""
    following = sentence.clauses[place.clause_number + 1 : place.clause_number + 2]
    heads = not following or following[0][0].text == ":"
    short = 1 < len(place.clause) < 5 and all(token.kind == "word" for token in place.clause)
    ended = not following and not place.clause[-1].text.isalnum()
    qualifies = place.mood == "bare" and not place.mine and place.beside(1) is not None
    return qualifies and short and heads and not ended
