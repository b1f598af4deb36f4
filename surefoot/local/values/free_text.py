"""Free text, such as an address: the answer to its question, or what a lead-in opens."""

import re
from collections.abc import Callable
from itertools import islice, pairwise

from surefoot.local.values import dates
from surefoot.local.values.currencies import words_for_money
from surefoot.local.values.message import CLAUSE_END, TEMPORAL, Utterance
from surefoot.local.values.shape import Topic
from surefoot.local.values.text_kinds import (
    NO_TOPIC,
    is_person,
    is_proper,
    kind_of,
    speech_in,
    takes_prose,
    topic_of,
)
from surefoot.text.folding import TAKEN, blank
from surefoot.text.writing import common_words
from surefoot.tools.slots import Parameter

_TRIM = " \n,;:，。、!?\"'“”「」"
_SENTENCE_END = re.compile(r"[!?。]|\n\n")
_ITEM_END = re.compile(r"[,;\n，、]")
_PROPER = re.compile(r"(?:(?: (?:of|del?|la|upon))? (?!I\b)[A-ZÀ-Þ][^\W\d]+)+")
POSTCODE = re.compile(r" ?(?:[a-z]{2} )?[0-9]{4,6}(?:-[0-9]{4})?")
_LOOK_AHEAD = 60
_MOST_LEADS = 8
_SHORTEST_UNSPACED = 5


def find(message: Utterance, is_aside: Callable[[str], bool]) -> None:
    """`is_aside` says whether a clause is plainly about another slot."""
    parameters = [p for p in message.wanting("text") if p.name not in message.choices]
    parameters = [parameter for parameter in parameters if not is_person(parameter)]
    starts = {p.name: start for p in parameters if (start := _led_in(message, p)) is not None}
    if asked := next((p for p in parameters if p.name == message.asked), None):
        starts = _with_first_claim(message, asked, starts, is_aside)
    # Last first, so that each value ends where the next one begins.
    for start in sorted(set(starts.values()), reverse=True):
        rivals = [p for p in parameters if starts.get(p.name) == start]
        end = _end(message, rivals[0], start, is_aside)
        for first, last in _items(message, start, end) if rivals[0].many else [(start, end)]:
            first, last = _trimmed(message, first, last)
            if any(map(str.isalnum, message.text[first:last])):
                message.take(first, last, {p.name: message.text[first:last] for p in rivals})


def is_common(message: Utterance, text: str) -> bool:
    """Whether the text is only a language's commonest words, which name no place."""
    words = set(text.strip(_TRIM + ".").split())
    return any(words <= common_words(language) for language in message.languages)


def _with_first_claim(
    message: Utterance, asked: Parameter, starts: dict[str, int], is_aside: Callable[[str], bool]
) -> dict[str, int]:
    """The whole message answers the question, unless it opens with a lead-in."""
    if asked.name in starts and is_proper(asked):
        return starts
    # A lead-in further on is part of the answer, as in "it broke because it fell".
    led_in = (p for p in message.parameters if p.name in starts)
    opened = [p for p in led_in if _opens(message, p, starts[p.name])]
    if asked in opened or (opened and message.corrects):
        return starts
    start = _answer(message, asked, is_aside)
    return {} if start is None else {asked.name: start}


def _opens(message: Utterance, parameter: Parameter, start: int) -> bool:
    """Whether nothing but a lead-in and filler comes before this slot's value."""
    before = topic_of(message, parameter).leads.remove(message.folded[:start])
    before = message.pack.text.assigns.remove(message.cues[parameter.name].remove(before))
    return message.is_filler(before)


def _led_in(message: Utterance, parameter: Parameter) -> int | None:
    """Where the value starts after a lead-in such as "send it to" or "the note is"."""
    words, text, topic = message.pack.text, message.folded, topic_of(message, parameter)
    leads = [match.span() for match in topic.leads.finditer(text)]
    if kind_of(parameter) == "place":
        leads += _before_proper_nouns(message, parameter)
    cues = list(islice(message.cues[parameter.name].finditer(text), _MOST_LEADS))
    for cue in cues:
        assigns = words.assigns.starting_at(text, cue.end())
        ahead = text[cue.end() : cue.end() + _LOOK_AHEAD]
        if assigns and not (topic.shape.root and words.disowned.search(ahead)):
            leads.append((cue.start(), assigns.end()))
    # "Make it ..." and "no, ..." could be about any slot, so the text has to show which.
    weak = [match.span() for match in islice(topic.weak_leads.finditer(text), _MOST_LEADS)]
    weak = [lead for lead in weak if not _follows_a_denial(message, lead[0])]
    is_in_play = parameter.name in message.filled or message.asked is not None
    has_no_lead = not (leads or weak or cues or "?" in text)
    if is_in_play and has_no_lead and message.asked != parameter.name:
        weak = [(0, _past_openers(message, 0))]
    on_topic = cues or message.asked == parameter.name
    leads += [
        lead
        for lead in weak
        if (on_topic and topic.shape.root) or topic.certain.search(_ahead(message, lead[1]))
    ]
    starts = [
        end
        for start, end in sorted(leads)[:_MOST_LEADS]
        if not (message.is_negated(start) or message.is_refused(start))
        and _could_be(message, topic, end)
    ]
    if not starts:
        return None
    # Of "it is 5 Old Street but should be 9 Elm Road", the last is the new one.
    return _past_openers(message, max(starts)) if topic.shape.root else min(starts)


def _follows_a_denial(message: Utterance, start: int) -> bool:
    first, _ = message.clause_around(start, start)
    before = message.pack.talk.corrections.remove(message.folded[first:start])
    return message.pack.talk.denials.search(before) is not None


def _before_proper_nouns(message: Utterance, parameter: Parameter) -> list[tuple[int, int]]:
    """The "to" of "I'm flying to Lisbon". With two places to fill, it must be the slot's own."""
    is_alone = sum(kind_of(p) == "place" for p in message.wanting("text")) == 1
    words = topic_of(message, parameter).weak_leads if is_alone else message.cues[parameter.name]
    others = {dated.start for dated in dates.scan(message.folded, message.pack)}
    others |= {match.start() for match in message.pack.text.speech.finditer(message.folded)}
    spans = [match.span() for match in islice(words.finditer(message.folded), _MOST_LEADS)]

    return [(a, b) for a, b in spans if _PROPER.match(message.text, b) and b + 1 not in others]


def _ahead(message: Utterance, start: int) -> str:
    return _SENTENCE_END.split(message.folded[start : start + _LOOK_AHEAD].lstrip(_TRIM))[0]


def _could_be(message: Utterance, topic: Topic, start: int) -> bool:
    ahead = _ahead(message, start)
    if not ahead or message.pack.text.not_values.starting_at(ahead, 0):
        return False
    return not topic.shape.root or bool(topic.shape.search(ahead))


def _answer(
    message: Utterance, parameter: Parameter, is_aside: Callable[[str], bool]
) -> int | None:
    text, topic = message.folded, topic_of(message, parameter)
    start = 0
    if topic.certain.starting_at(text, 0):
        return _past_openers(message, start)
    if len(text) <= _LOOK_AHEAD and _may_stand_aside(message) and is_aside(message.text):
        return None
    first = CLAUSE_END.search(text, 0, _LOOK_AHEAD)
    if first and text[first.end() :].strip(_TRIM) and is_aside(message.text[: first.start()]):
        start = first.end()
    start = _past_openers(message, start)
    if is_proper(parameter):
        return _past_speech(message, parameter, start)
    # A bare yes answers no such question, and only prose can be nothing but everyday words.
    talk = message.pack.talk
    words = (
        [talk.yes] if takes_prose(parameter) else [message.pack.text.speech, talk.yes, talk.denials]
    )
    left = blank(text, (match.span() for each in words for match in each.finditer(text)), " ")
    return start if left == text or not message.is_filler(left) else None


def _past_speech(message: Utterance, parameter: Parameter, start: int) -> int | None:
    """Where an address or a place begins in its sentence, or `None` if it is all talk."""
    text, topic = message.folded, topic_of(message, parameter)
    if shape := topic.shape.search(text[start:]):
        talk = speech_in(message, start, start + shape.start())
        if not talk:
            return start
        later = range(talk[-1][1], start + shape.start() + 1)
        certain = (at for at in later if topic.certain.starting_at(text[at:], 0))
        at = next(certain, None)
        has_lost_a_name = _PROPER.search(message.text[talk[-1][1] : at])
        return None if message.is_refused(talk[-1][1]) or has_lost_a_name else at
    if not topic.shape.root and (leads := list(topic.weak_leads.finditer(text[start:]))):
        is_led = leads[0].start() == 0 or speech_in(message, start, start + leads[0].start())
        start += leads[-1].end() if is_led else 0
    tail = message.pack.text.tails.search(text[start:])
    end = start + tail.start() if tail and tail.start() else len(text)
    rest = blank(
        text[start:end], ((d.start, d.end) for d in dates.scan(text[start:end], message.pack))
    )
    words = message.pack.numbers.spelled.remove(words_for_money(message.pack).remove(rest))
    is_empty = not any(map(str.isalpha, words)) or message.is_filler(words)
    cue = message.cues[parameter.name].search(text[start:])
    # A place's name may hold its slot's, as "12 High Street" and "Kansas City" do.
    if cue and kind_of(parameter) == "place" and not message.is_filler(text[start:][: cue.start()]):
        cue = None
    is_talk = "?" in text or message.corrects or cue or is_common(message, text[start:end])
    if topic.shape.root and not _may_be_an_address(message.text[start:end].strip(_TRIM + ".")):
        return None
    if is_empty or is_talk or speech_in(message, start, end):
        return None
    return None if message.pack.text.not_values.starting_at(text, start) else start


def _may_be_an_address(typed: str) -> bool:
    """With no street in it, an address is a number, a list of places, or some proper nouns."""
    if _ITEM_END.search(typed) or any(map(str.isdigit, typed)):
        return True
    if typed.lower() == typed.upper():  # The script has no capitals.
        return len(typed) >= _SHORTEST_UNSPACED
    return " " in typed and _PROPER.fullmatch(f" {typed}") is not None


def _may_stand_aside(message: Utterance) -> bool:
    """A whole answer goes to another slot only as a correction or as an id."""
    has_digits = any(map(str.isdigit, message.folded))
    return message.corrects or (has_digits and bool(message.wanting("id")))


def _past_openers(message: Utterance, start: int) -> int:
    text = message.folded
    for _ in range(_MOST_LEADS):
        start = len(text) - len(text[start:].lstrip(_TRIM))
        opener = message.pack.text.openers.starting_at(text, start)
        if not opener or not text[opener.end() :].strip(_TRIM + "."):
            break
        start = opener.end()
    return start


def _end(
    message: Utterance, parameter: Parameter, start: int, is_aside: Callable[[str], bool]
) -> int:
    text = message.rest[start:].partition(TAKEN)[0]
    topic = topic_of(message, parameter)
    answers = message.asked == parameter.name
    ends: list[re.Match[str] | None] = []
    if is_proper(parameter) or not answers:
        ends += [message.pack.text.tails.search(text), _SENTENCE_END.search(text)]
    if topic is NO_TOPIC and not answers and not parameter.many:
        ends.append(CLAUSE_END.search(text))
    end = start + min((match.start() for match in ends if match), default=len(text))
    if is_proper(parameter):
        end = _before_other_words(message, parameter, start, end)
    window = max(start, end - _LOOK_AHEAD)
    for joint in list(CLAUSE_END.finditer(message.folded, window, end))[-2:]:
        if joint.end() < end and is_aside(message.text[joint.end() : end]):
            return joint.start()
    return end


def _before_other_words(message: Utterance, parameter: Parameter, start: int, end: int) -> int:
    """An address or a place ends before a clause of speech, or before a date."""
    text = message.folded
    if kind_of(parameter) == "place" and (
        proper := _PROPER.match(f" {message.text[start:].lstrip()}")
    ):
        begins = len(text) - len(text[start:].lstrip())
        if start or message.asked != parameter.name:
            return min(end, begins + proper.end() - 1)
    joints = [joint.span() for joint in islice(CLAUSE_END.finditer(text, start, end), _MOST_LEADS)]
    for (first, last), (following, _) in pairwise([*joints, (end, end)]):
        if speech_in(message, last, following) and not POSTCODE.fullmatch(text, last, following):
            end = min(end, first)
    for dated in dates.scan(text[start:end], message.pack):
        first, pack = start + dated.start, message.pack
        link = pack.talk.links.ending_at(text, first) or pack.dates.since.ending_at(text, first)
        # "5 May Street" and "8号" are no dates here, for nothing sets them apart.
        is_apart = message.wanting(*TEMPORAL) and (
            link or text[first - 2 : first].strip() in (",", "，")
        )
        is_relative = "unit" in dated.parts or (
            "named_day" in dated.parts and start + dated.end == end
        )
        if dated.start and (is_apart or is_relative):
            return link.start() if link else first
    return end


def _items(message: Utterance, start: int, end: int) -> list[tuple[int, int]]:
    text = message.folded[start:end]
    joints = [*_ITEM_END.finditer(text), *message.pack.talk.conjunctions.finditer(text)]
    edges = [0, *(at for span in sorted(m.span() for m in joints) for at in span), len(text)]
    return [(start + a, start + b) for a, b in zip(edges[::2], edges[1::2], strict=True)]


def _trimmed(message: Utterance, start: int, end: int) -> tuple[int, int]:
    text = message.folded[start:end]
    return end - len(text.lstrip(_TRIM)), start + len(text.rstrip(_TRIM + "."))
