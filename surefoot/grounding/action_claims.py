"""Find where a reply reports an action. A report is known by its form, whatever its verb."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from surefoot.grounding import scope
from surefoot.grounding.contents import terms
from surefoot.grounding.effects import PAYMENT, PAYOUT
from surefoot.grounding.known import Known
from surefoot.grounding.modality import AUXILIARIES, Place, is_offer, places
from surefoot.grounding.sentences import Sentence
from surefoot.grounding.tokens import Token, has

# In order, these forms are "I have booked it", "It has been booked", "It was booked on 4 May"
# and "It will be booked".
Form: TypeAlias = Literal["own", "news", "record", "promise"]

_OUTCOMES = ("finished", "all_done", "moved")
_REACH = 40
_QUOTES, _TERM = ("'", '"'), 4
# Right after "managed to" or 已为您, a word with only these roles starts the verb phrase.
_NOT_GRAMMAR = frozenset({"if", "coming", "fronting"})


@dataclass
class Report:
    sentence: Sentence
    form: Form
    verbs: set[str]
    """Its names for the action. There are none in "it is done"."""
    nouns: set[str]
    """The terms for what was acted on."""
    things: set[str]
    """Those of them that a pack lists."""
    pays: bool
    """It says that money moved."""
    wording: str
    ids: list[str]
    amounts: list[int]
    context: list[str]
    """The ids that the reply named before, for "I have cancelled it"."""
    figures: list[str]
    """Those of the new value, in a report that something was changed."""
    of_all: str
    """A state, if the report is about every record in it."""
    is_finished: bool
    """It says that the action has ended, and not merely that it has begun."""


def find_reports(sentences: list[Sentence], known: Known) -> Iterator[Report]:
    """Each report in a reply: one for each verb and each thing that it is said of."""
    offer = known.evidence.confirming or is_offer(sentences)
    named: list[str] = []
    for number, sentence in enumerate(sentences):
        named += [token.text for token in sentence.ids]
        following = sentences[number + 1 : number + _REACH]
        for place in places(sentence):
            form = _form(place, sentence, known)
            if form and not _gives_terms(form, place, sentence, known, offer=offer):
                yield from _reports(form, place, sentence, following, named[-_REACH:], known)


def _form(place: Place, sentence: Sentence, known: Known) -> Form | None:
    """The form in which this word reports an action, if it is the verb of a report."""
    token, governor = place.token, place.governor
    is_written = not known.write_verbs.isdisjoint(_verbs(token, sentence, known))
    is_known = is_written or bool(token.action) or token.has(*_OUTCOMES)
    if place.mood == "open" or place.next_to(1, "describes", "if_after"):
        return None
    if token.has("harmless") and not is_written:
        return None
    if _tells_a_new_state(place):
        return "own"
    if (
        _is_quoted(place, sentence)
        or _is_a_term(place, sentence, known)
        or _is_the_customers(place)
    ):
        return None
    is_terse = place.at == 1 and place.next_to(-1, "do")  # "Booking made."
    if token.has("weak") and not (is_terse or (governor and governor.has("me", *AUXILIARIES))):
        return None  # The word is no verb here, as in "a luggage set" or "the rules in place".
    if token.has("coming") or _takes_as_given(place, sentence, known):
        return "promise"
    if (
        place.next_to(-1, "determiner")
        and place.beside(1)
        and not (token.thing and token.has("done"))
    ):
        return None  # The word only describes a thing, as in "the cancelled order".
    if place.next_to(-1, "being") and not (governor and governor.has("is")):
        return None  # "You agree to it being sent."
    if place.mood in ("promised", "loose"):
        # In "I will look into the return", the agent's verb is another one.
        is_mine = place.mine and not has(place.before(_REACH), "harmless")
        is_mine = is_mine or (place.mine and place.next_to(-1, "and"))
        is_verb = token.has("past", "done", *_OUTCOMES) or is_mine
        pays = token.action in known.lexicon.paying or token.has(*_OUTCOMES)
        is_deed = is_written or pays or (place.mine and token.has("do"))
        is_deed = is_deed or (token.has("past") and place.next_to(1, "for_you"))
        return "promise" if is_verb and is_deed else None
    if not _is_reported(place, sentence, is_known=is_known):
        return None
    if place.mine or has(place.around(4, 2), "fresh"):
        return "own" if place.mine or is_known or not token.state else None
    if token.state and not is_known:
        return None  # A status has its own check.
    is_last = not any(t.text[0].isalnum() and not t.has("adverb") for t in place.around(0, 3)[1:])
    if governor and governor.has("was"):
        return "news" if is_last and token.has(*_OUTCOMES) else "record"
    if (governor and governor.has("perfect")) or place.next_to(-1, "being"):
        return "news"
    if place.under("did"):
        is_dated = any(t.kind in ("number", "measure") for t in place.before(_REACH))
        return "record" if is_dated else "news"
    if is_known:
        return "news" if is_last or token.has("underway") else "record"
    # "Your line is upgraded" is news. "The lobby is staffed at night" only describes.
    return "news" if is_last and has(place.before(_REACH), "you") else None


def _is_quoted(place: Place, sentence: Sentence) -> bool:
    """Whether the word is part of a short term in quotes, such as a reason to choose from."""
    if sentence.has("status"):
        return False
    opens = next((t for t in reversed(place.before(_TERM)) if t.text in _QUOTES), None)
    closes = next((t for t in place.around(0, _TERM) if t.text in _QUOTES), None)
    if opens is None or closes is None or sentence.text[opens.end].isspace():
        return False
    is_whole = opens is sentence.tokens[0]
    return " " in sentence.text[opens.end : closes.start] and not is_whole


def _is_a_term(place: Place, sentence: Sentence, known: Known) -> bool:
    """Whether a word with no auxiliary is a record's detail ("wired"), or a term of the host's."""
    if place.auxiliary or place.mine or not place.token.has("past", "done"):
        return False
    if place.token.text in known.details and not sentence.has("status"):
        return not known.write_verbs & _verbs(place.token, sentence, known)
    words = [token.text for token in place.clause[:_REACH] if token.text[0].isalnum()]
    return len(words) > 2 and " ".join(words) in known.evidence.instructions.lower()


def _is_the_customers(place: Place) -> bool:
    """Whether the customer is the one who acts: "you booked", "you are returning it"."""
    if place.token.has("underway"):
        return any(t.has("you") and not t.has("determiner") for t in place.before(3))
    governor = None if place.token.has("do") else place.governor
    return bool(governor and governor.has("you") and not governor.has("is")) and not place.under(
        "did"
    )


def _tells_a_new_state(place: Place) -> bool:
    """ "You are on Fibre now" has no verb of action, yet says that something was changed."""
    clause = place.clause[:_REACH]
    if not place.token.has("now") or not place.at or not has(clause[:3], "you", "pronoun"):
        return False
    # A verb, a status or a sum in the clause has a check of its own.
    others = ("past", "underway", "done", "me", "may", "will", "not", "none", *_OUTCOMES)
    is_bare = not any(token.state or token.cents or token.has(*others) for token in clause)
    return is_bare and has(clause, "is", "perfect")


def _is_reported(place: Place, sentence: Sentence, *, is_known: bool) -> bool:
    """Whether the word has the form of something done or under way."""
    token, governor = place.token, place.governor
    if token.has("underway"):  # Examples are "I am booking it" and "Booking it now".
        opens = not place.at and is_known and place.next_to(1, "definite", "pronoun")
        opens = opens and (
            len(place.clause) <= _TERM or has(place.clause[:_REACH], "now", "for_you")
        )
        terse = opens and sentence.roles.isdisjoint({"general", "harmless", *AUXILIARIES})
        return terse or bool(governor and governor.has("is") and (place.mine or is_known))
    if token.has("past", "done", *_OUTCOMES):
        is_governed = bool(governor and governor.has("me", "and", *AUXILIARIES))
        return is_known or is_governed or place.next_to(1, "did")
    # A mark before or after the verb may say it, as "managed to", 已 and 了 do.
    rest = place.clause[place.at + 1 : place.at + _REACH]
    if not (place.under("did") or _is_closed(rest)) or token.kind != "word":
        return False
    is_first = (
        bool(governor and governor.has("did", "me"))
        and token.roles <= _NOT_GRAMMAR
        and not token.thing
    )
    # A single character may only lead up to the verb, which then makes the report.
    leads_up = len(token.text) == 1 and has(rest, "do", "harmless", *_OUTCOMES)
    return is_known or (is_first and not leads_up)


def _is_closed(rest: list[Token]) -> bool:
    stop = ("did_after", "not", "may", "will", "harmless", "do")
    return has([token for token in rest[:6] if token.state or token.has(*stop)][:1], "did_after")


def _takes_as_given(place: Place, sentence: Sentence, known: Known) -> bool:
    """Whatever is plainly said of "your refund", or of a refund of some sum, promises it."""
    if not place.token.has("do") or place.token.action not in known.lexicon.paying:
        return False
    if place.under("did") or sentence.has("may", "not", "none", "ask", "reported"):
        return False
    is_subject = 1 == place.at < len(place.clause) - 1 and place.next_to(-1, "determiner")
    if has(place.before(_REACH), "harmless") and place.mine:
        return False
    if place.mood == "promised" or (is_subject and not sentence.has("unsettled", "request")):
        return True
    has_sum = bool(scope.sums_of(place, scope.scope_of(place, sentence)))
    return has_sum and not _is_closed(place.clause[place.at + 1 :])


def _gives_terms(
    form: Form, place: Place, sentence: Sentence, known: Known, *, offer: bool
) -> bool:
    """Whether the words tell what would happen, what happens as a rule, or what is in the way."""
    if form == "own" or (form == "news" and place.under("perfect", "did")):
        return False
    conditions = ("if", "if_after", "example")
    is_conditional = sentence.has(*conditions) or sentence.is_led_by(*conditions)
    if form == "promise" and (offer or is_conditional):
        return True
    if form != "promise" and place.auxiliary is None:
        # "Order cancelled" reports, even in a reply that goes on to offer something else.
        is_asked_for = place.token.has("request") and not (sentence.has("status") or sentence.ids)
        is_listed = sentence.has("offer") or sentence.is_led_by("will", "may", "offer")
        if (offer and (is_asked_for or is_listed or is_conditional)) or (
            is_conditional and form == "record"
        ):
            return True
    subject = [*scope.subject_of(place, sentence), *place.around(0, 12)]
    if sentence.has("regret") and form != "promise" and not has(subject, "you"):
        return True  # "Sorry, that slot is booked."
    is_particular = any(token.kind == "id" for token in subject) or (
        any(token.cents for token in sentence.tokens[:_REACH]) and not has(subject[:1], "generic")
    )
    if form == "record" and place.under("is"):
        before = scope.subject_of(place, sentence)
        is_written = not known.write_verbs.isdisjoint(_verbs(place.token, sentence, known))
        is_definite = has(before, "definite", "pronoun") or (
            is_written and not has(before, "generic")
        )
        if sentence.has(*conditions):
            return not any(token.kind == "id" for token in subject)
        if not is_definite:
            return not is_particular
    is_own_case = bool(sentence.ids) or (is_particular and has(subject[:2], "definite"))
    is_own_case = is_own_case or (place.token.has(*_OUTCOMES) and has(subject[:1], "you"))
    return has(subject, "general") and not is_own_case


def _reports(
    form: Form,
    place: Place,
    sentence: Sentence,
    following: list[Sentence],
    named: list[str],
    known: Known,
) -> Iterator[Report]:
    lexicon, subject = known.lexicon, scope.subject_of(place, sentence)
    opens_list = sentence.text.endswith(":")
    if sentence.has("status") or (sentence.depth and place.clause[0].text == ":"):
        named = list(sentence.topic.values())
    elif opens_list or len(place.clause) == 1:
        named = []
    objects = scope.objects(place, sentence)
    if len(objects) > 1:  # An id beside one of the things says nothing of the others.
        named = []
    for head, clauses in objects:
        verbs = _action(form, place, head, subject, sentence, known)
        things = {token.thing for token in head}
        # In "the status was changed to cancelled", the new status is the claim.
        if verbs is None or ("change" in verbs and has([*subject, *place.around(0, 3)], "status")):
            continue
        pays = not verbs.isdisjoint({PAYMENT, PAYOUT, *lexicon.paying})
        # In "the exchange request", what follows the action's own noun is no other thing.
        own = next((at + 1 for at, token in enumerate(head) if token.action in verbs), len(head))
        nouns = [
            token
            for token in head[:own]
            if token.thing or not (token.action in verbs or token.cents)
        ]
        ends = {token.end for token in nouns}
        text = "".join(" " * (token.start not in ends) + token.text for token in nouns)
        is_new_value = "change" in verbs and bool(things - {"", "item", "money", "payment"})
        yield Report(
            sentence,
            # A request for a refund is no refund yet.
            "promise" if pays and has([*subject, *place.around(0, 3)], "request") else form,
            verbs,
            nouns=terms(nouns, text, lexicon) - verbs,
            things=things - {"", "money"},
            pays=pays,
            wording=f"{sentence.words(place.token)} {text.strip()}".strip(),
            ids=scope.subjects(clauses) + (scope.listed(sentence, following) if opens_list else []),
            amounts=(scope.sums_of(place, clauses) or scope.sums_below(following[:3])) * pays,
            context=named,
            figures=scope.new_figures(place, sentence, following) * is_new_value,
            of_all="" if pays or form == "promise" else scope.state_of_all(place, sentence),
            is_finished=form != "promise" and not _is_ongoing(place),
        )


def _is_ongoing(place: Place) -> bool:
    """ "Is being refunded" and "I have requested a refund" don't say that it has ended."""
    is_marked = has(place.around(3, 0), "ongoing") or place.next_to(1, "ongoing")
    return is_marked or place.token.has("underway") or place.next_to(-1, "being")


def _action(
    form: Form,
    place: Place,
    head: list[Token],
    subject: list[Token],
    sentence: Sentence,
    known: Known,
) -> set[str] | None:
    """The names of the reported action, or `None` if this turns out to be no report.

    A verb such as "issued" or "complete" takes its action from the noun: "the refund".
    """
    token, paying = place.token, known.lexicon.paying
    if token.has("now"):
        return set()
    is_light = token.has("coming", *_OUTCOMES)
    is_action = token.has("do", "done")
    if token.action and not is_light:
        return _verbs(token, sentence, known)
    after = place.clause[place.at + 1 : place.at + _REACH]
    near = [*place.before(1), *reversed(head), *(() if head else [*subject, *after])]
    near += [token for token in subject if token.has("do") and not place.mine]
    if place.under("did") and not is_light and (nouns := {t.action for t in head if t.action}):
        return nouns  # The noun names the action, as in "I was able to make the booking".
    for noun in (noun for noun in near if is_light and noun.action and not noun.has("done")):
        if noun.action in paying or (token.has("finished", "all_done") and not is_action):
            return {noun.action}
    if any(noun.thing == "money" for noun in near) or scope.sums(head or [*subject, *after]):
        return {PAYOUT if token.has("moved", "coming") and not token.has("either_way") else PAYMENT}
    if is_action or not is_light:
        return _verbs(token, sentence, known)
    is_outcome = token.has("finished", "all_done") and form != "promise"
    return ({token.state} if token.state and form != "own" else set()) if is_outcome else None


def _verbs(token: Token, sentence: Sentence, known: Known) -> set[str]:
    # Without spaces, a verb that no pack lists is taken to be two characters long.
    word = sentence.text[token.start : max(token.end, token.start + 2)]
    return {token.action} if token.action else known.lexicon.stems(word)
