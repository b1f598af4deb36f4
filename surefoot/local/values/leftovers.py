"""Accounting for the whole message: the words that no reader took, and what they put in doubt."""

import re

from surefoot.local.values.currencies import words_for_money
from surefoot.local.values.message import NUMERIC, TEMPORAL, Mention, Utterance
from surefoot.local.values.numerals import DIGITS
from surefoot.local.values.text_kinds import is_proper
from surefoot.local.values.wordlists import WORD, Wordlist
from surefoot.text.acts import read_cues
from surefoot.text.folding import TAKEN, blank
from surefoot.text.writing import split_words
from surefoot.tools.slots import Parameter

_SENTENCE_END = re.compile(rf"[;!?\n。{TAKEN}]|\.(?: |$)")
_REACH = 40
_MOST_UNREAD = 5


def is_denied(message: Utterance, start: int, end: int) -> bool:
    """Whether the value's clause holds a negation that nothing explains, or only asks about it."""
    first, last = message.clause_around(start, end)
    is_reply = bool(message.asked or message.filled)
    asks = is_reply and _found(message.pack.talk.queries, message.rest, first, last)
    return bool(asks or _denials(message, first, last))


def doubt_about(
    message: Utterance, parameter: Parameter, mention: Mention
) -> tuple[int, int] | None:
    """The value together with the words beside it that may change its meaning, if there are any."""
    if parameter.kind not in (*NUMERIC, *TEMPORAL) and not mention.is_timed:
        return None
    start, end = mention.start, mention.end
    pack, rest = message.pack, _without_slot_names(message)
    is_temporal = parameter.kind not in NUMERIC
    first, last = _reach(message, start, end)
    clause = message.clause_around(start, end)
    date_words = [pack.dates.words, pack.dates.ordinals.phrases] if is_temporal else []
    words = [pack.numbers.words, *date_words]
    spans = [span for each in words for span in _found(each, rest, first, last)]
    spans += _found(pack.talk.qualifiers, rest, *clause)
    spans += [span for span in _numerals(message, first, last) if not _counts(message, span[1])]
    if parameter.name in message.choices:  # The "one" of "the Monday one" is no number.
        spans = [(a, b) for a, b in spans if not message.is_filler(rest[a:b])]
    doubts = [
        (left, right)
        for left, right in spans
        if message.is_filler(rest[right:start] if right <= start else rest[end:left])
    ]
    if is_temporal:
        doubts += _found(pack.dates.words, rest, *clause)
        doubts += _modifier(message, parameter, start)
    if message.asked == parameter.name and not is_temporal:
        doubts += [n for n in _numerals(message, 0, len(rest)) if not _counts(message, n[1])]
    if (
        message.asked == parameter.name
        and _is_buried(message)
        and not message.is_clause(start, end)
    ):
        doubts.append(clause)
    edges = [edge for span in doubts for edge in span]
    return (min(start, *edges), max(end, *edges)) if doubts else None


def could_matter(message: Utterance, taken: list[Parameter]) -> bool:
    """Whether a number, a date word or a negation is left that these slots might depend on."""
    rest, size = _without_slot_names(message), len(message.rest)
    if not message.languages[0].has("values") and any(map(is_proper, taken)):
        return True  # With no words for this language, a name can't be told from talk.
    if message.wanting(*NUMERIC) and any(
        not _counts(message, end) for _, end in _numerals(message, 0, size)
    ):
        return True
    if message.wanting(*TEMPORAL) and message.pack.dates.words.search(rest):
        return True
    # "It has not come" says nothing about which order is meant, but may about any other value.
    return any(not p.is_id for p in taken) and bool(_denials(message, 0, size))


def _is_buried(message: Utterance) -> bool:
    """Whether most of an answer is unread and asks for nothing, as an absence note's is."""
    words = split_words(message.pack.talk.filler.remove(message.rest), message.languages).words
    unread = sum(1 if word.isascii() else 0.5 for word in words if word.isalpha())
    return unread > _MOST_UNREAD and not read_cues(message.text, message.languages).request


def _without_slot_names(message: Utterance) -> str:
    """To a tool with a slot for weeks, the "weeks" of "3 weeks" is not left over."""
    rest = message.rest
    names = (match.span() for cues in message.cues.values() for match in cues.finditer(rest))
    return blank(rest, names, " ")


def _denials(message: Utterance, first: int, last: int) -> list[int]:
    """Where negating words stand, but for those of "30, not 40" and of an opening "no"."""
    talk, text = message.pack.talk, message.folded
    places = [start for start, _ in _found(talk.denials, message.rest, first, last)]
    if not places:
        return []
    explained = [talk.negations.ending_at(text, mention.start) for mention in message.mentions]
    explained += [talk.refusals.ending_at(text, mention.start) for mention in message.mentions]
    if opening := talk.corrections.starting_at(text, 0):
        explained.append(opening if message.filled else None)
    spans = [match.span() for match in explained if match]
    return [at for at in places if not any(start <= at < end for start, end in spans)]


def _reach(message: Utterance, start: int, end: int) -> tuple[int, int]:
    """How far a value's neighbourhood goes: to the end of its sentence, or to another value."""
    first = max(0, start - _REACH)
    ends = list(_SENTENCE_END.finditer(message.rest, first, start))
    after = _SENTENCE_END.search(message.rest, end, end + _REACH)
    return ends[-1].end() if ends else first, after.start() if after else end + _REACH


def _found(words: Wordlist, text: str, first: int, last: int) -> list[tuple[int, int]]:
    # A margin keeps a word that the window cuts from passing for a shorter one.
    origin = max(0, first - _REACH)
    spans = (match.span() for match in words.finditer(text[origin : last + _REACH]))
    return [(origin + a, origin + b) for a, b in spans if first <= origin + a < last]


def _numerals(message: Utterance, first: int, last: int) -> list[tuple[int, int]]:
    words = message.pack.numbers
    text = message.rest
    if never := _found(words.never, text, first, last):
        text = blank(text, never)
    spelled = _found(words.spelled, text, first, last)
    return [*(match.span() for match in DIGITS.finditer(text, first, last)), *spelled]


def _counts(message: Utterance, end: int) -> bool:
    """Whether the number that ends here is explained by its noun, as in "2 lamps"."""
    words, text = message.pack.numbers, message.folded
    if words.counters.starting_at(text, end) or words.measures.starting_at(text, end):
        return not message.pack.dates.words.starting_at(text, end) or not message.wanting(*TEMPORAL)
    noun = WORD.match(text, end + 1) if text.startswith(" ", end) else None
    if noun is None or message.is_filler(noun[0]):
        return False
    lists = (words.words, words.spelled, words_for_money(message.pack), words.fractions.phrases)
    return not any(each.starting_at(text, end) for each in lists)


def _modifier(message: Utterance, parameter: Parameter, start: int) -> list[tuple[int, int]]:
    """In an answer, an unknown word before a weekday or a month changes it: "Easter Monday"."""
    dates, text = message.pack.dates, message.folded
    named = any(each.phrases.starting_at(text, start) for each in (dates.weekdays, dates.months))
    before = list(WORD.finditer(message.rest, max(0, start - _REACH), start))
    if message.asked != parameter.name or message.shown or not (named and before):
        return []
    word = before[-1]
    if message.rest[word.end() : start] != " " or message.is_filler(word[0]):
        return []
    known = (dates.before, message.cues[parameter.name], message.pack.talk.links)
    return [] if any(each.ending_at(text, start) for each in known) else [word.span()]
