"""Find where a reply says that something was done, or is being done."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal, TypeAlias

from surefoot.grounding.modality import AUXILIARIES, PlacedToken, places
from surefoot.grounding.sentences import Sentence
from surefoot.grounding.tokens import Token, has, terms
from surefoot.grounding.words import Lexicon

# In order, these forms are "I have booked it", "It has been booked" and "It was booked on 4 May".
Form: TypeAlias = Literal["own", "news", "record"]

# How far a verb looks, which keeps the work linear in the reply's length.
_REACH = 30
# A share, or a part of a date, a time or a sum with a decimal comma.
_IN_A_LARGER_FIGURE = re.compile(r"# ?%|#\W\d|\d[^\w\s]#")
_GRAMMAR = (
    *AUXILIARIES, "me", "you", "pronoun", "determiner", "definite", "preposition", "adverb", "and",
    "but", "vague", "ignored", "did_after", "finished", "past", "done", "currency",
)  # fmt: skip


@dataclass(frozen=True)
class ActionReport:
    sentence: Sentence
    form: Form
    action: str
    """A pack's name for it, or else the verb's stem. It is empty in "it is done"."""
    verb: Token
    nouns: set[str]
    """The terms for what was acted on."""
    ids: list[str]
    sums: list[Token]
    """The figures that plainly say how much money it was."""
    is_finished: bool
    """It says that the action has ended, and not merely that it has begun."""
    is_deed: bool
    """It is worded as "I rebooted" or "has been rebooted", with no verb of knowing or saying."""


def find_reports(sentences: list[Sentence], lexicon: Lexicon) -> Iterator[ActionReport]:
    """Each verb that is asserted in the form of a report."""
    for sentence in sentences:
        for place in places(sentence):
            if not (form := _form(place)) or _gives_terms(form, place, sentence):
                continue
            near = place.around(_REACH, _REACH)
            nouns = [t for t in near if t is not place.token and _is_noun(t)]
            compared = takewhile(lambda token: not token.has("like"), near)
            report = ActionReport(
                sentence,
                form,
                _action(place, nouns, lexicon),
                place.token,
                nouns=terms(nouns, lexicon),
                ids=[token.text for token in compared if token.kind == "id"],
                sums=list(_sums(near, sentence, lexicon)),
                is_finished=not has(place.around(3, 1), "ongoing", "underway", "being"),
                is_deed=bool(place.governor and place.governor.has("me", "perfect"))
                and (form == "own" or (form == "news" and not sentence.has("general")))
                and not place.token.has("harmless", "underway"),
            )
            yield report
            yield from (replace(report, ids=[code]) for code in _joined_ids(place, sentence))


def _joined_ids(place: PlacedToken, sentence: Sentence) -> Iterator[str]:
    """The ids that "and" alone joins to the clause, as in "I cancelled PO1 and PO2"."""
    number = place.clause_number
    joined = [c[1:] for c in sentence.clauses[number + 1 : number + 2] if c[0].has("and")]
    if number and place.clause[0].has("and"):
        joined.append(sentence.clauses[number - 1])
    for clause in joined:
        words = [t for t in clause[:_REACH] if t.text[0].isalnum() and not t.has("label")]
        if len(words) == 1 and words[0].kind == "id":
            yield words[0].text


def _form(place: PlacedToken) -> Form | None:
    token, governor = place.token, place.governor
    if not _is_done(place) or place.next_to(1, "describes", "if_after"):
        return None
    if place.next_to(-1, "determiner") and place.beside(1):
        return None  # The word only describes a thing, as in "the cancelled order".
    if governor and governor.has("you") and not governor.has("is") and not place.under("did"):
        return None  # The customer acted, as in "you booked".
    if governor and governor.has("harmless") and not governor.has("past", "me"):
        return None  # "I recommend transferring you."
    if place.mine:
        return "own"
    if place.under("did") or has(place.around(4, 2), "fresh") or place.next_to(-1, "being"):
        return "news"
    if place.next_to(1, "did_after"):
        return "news"
    is_last = not any(t.text[0].isalnum() and not t.has("adverb") for t in place.around(0, 3)[1:])
    if governor and governor.has("was"):
        return "news" if is_last and token.has("finished") else "record"
    is_news = is_last or token.has("underway") or (governor and governor.has("perfect"))
    return "news" if is_news else "record"


def _is_done(place: PlacedToken) -> bool:
    """Whether the word has the form of something done or under way."""
    token, governor = place.token, place.governor
    is_governed = bool(governor and governor.has("me", *AUXILIARIES))
    if token.has("weak"):  # It is no verb in "a luggage set", but is in "Booking made".
        return is_governed or (place.at == 1 and place.next_to(-1, "do"))
    if token.has("underway"):
        is_the_customers = any(t.has("you") and not t.has("determiner") for t in place.before(3))
        return bool(governor and governor.has("is")) and not is_the_customers
    if token.has("past", "done", "finished"):
        return True
    if token.has("moved") and (place.under("did") or (place.mine and not token.has("do"))):
        return _names_money(place.around(_REACH, _REACH))
    # A mark before or after the verb may say it, as "managed to", 已 and 了 do.
    marks = ("did_after", "not", "may", "will", "harmless", "do")
    is_closed = has([t for t in place.around(0, 6)[1:] if t.has(*marks)][:1], "did_after")
    is_looked_up = has(place.before(_REACH), "harmless")
    return token.has("do") and not is_looked_up and (place.under("did") or is_closed)


def _gives_terms(form: Form, place: PlacedToken, sentence: Sentence) -> bool:
    """Whether the words may tell what would happen, what happens as a rule, or what is amiss."""
    if has(place.before(4), "quote") and has(place.around(0, 4), "quote"):
        return True
    if form == "own" or (form == "news" and place.under("perfect", "did")):
        return False
    is_listed = sentence.lead is not None and sentence.lead.has("if", "will", "may", "offer")
    if is_listed or sentence.has("if", "if_after", "example", "general", "regret"):
        return True
    # "A fee is charged on arrival" speaks of no particular fee.
    subject = place.before(_REACH)
    is_particular = has(subject, "definite", "pronoun") or any(t.kind == "id" for t in subject)
    is_plain = form == "record" or has(subject, "determiner")
    return is_plain and place.under("is") and not (is_particular or place.next_to(-1, "being"))


def _action(place: PlacedToken, nouns: list[Token], lexicon: Lexicon) -> str:
    """A verb such as "issued" or "complete" takes its action from the noun: "the refund"."""
    token = place.token
    if not token.has("finished", "moved"):
        return token.action or lexicon.stem(token.text)
    named = [noun.action for noun in nouns if noun.action and not noun.has("tool")]
    if token.has("moved") and _names_money(place.around(_REACH, _REACH)):
        named.append("refund")
    if token.has("finished"):
        return next(iter(named), token.action)
    paid = (action for action in named if action in lexicon.paying)
    return next(paid, token.action or lexicon.stem(token.text))


def _names_money(tokens: list[Token]) -> bool:
    """A sum before a noun is only a price, as in "your $40 lamp has arrived"."""
    for at, token in enumerate(tokens):
        is_sum = token.kind == "number" and has(tokens[max(at - 1, 0) : at + 2], "currency")
        if token.thing == "money" or (is_sum and not any(map(_is_noun, tokens[at + 1 : at + 2]))):
            return True
    return False


def _sums(tokens: list[Token], sentence: Sentence, lexicon: Lexicon) -> Iterator[Token]:
    """Figures with a currency, and bare ones just after a word of paying, as in "refund of 40"."""
    for at, token in enumerate(tokens):
        around = sentence.text[max(token.start - 2, 0) : token.end + 2]
        if token.kind != "number" or _IN_A_LARGER_FIGURE.search(around.replace(token.text, "#")):
            continue
        before, after = tokens[max(at - 2, 0) : at], tokens[at + 1 : at + 2]
        is_bare_sum = any(t.action in lexicon.paying for t in before) and not any(
            _is_noun(t) or t.has("unit") for t in (*before[-1:], *after) if not t.action
        )
        if is_bare_sum or has([*before[-1:], *after], "currency"):
            yield token


def _is_noun(token: Token) -> bool:
    is_word = token.kind == "word" and token.text[0].isalpha()
    return bool(token.thing) or token.has("do") or (is_word and not token.has(*_GRAMMAR))
