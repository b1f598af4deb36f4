"""People's names, taken out of their sentences: "to Joe", "sorry, I meant Jo", `我叫林小满`."""

import re

from surefoot.local.values.cues import name_words
from surefoot.local.values.currencies import words_for_money
from surefoot.local.values.message import Utterance
from surefoot.local.values.name_runs import (
    looks_like_a_name,
    spaced_runs,
    unspaced_runs,
    whole_answer,
    without_other_values,
)
from surefoot.local.values.text_kinds import PAYEES, is_person
from surefoot.local.values.wordlists import WORD
from surefoot.text.folding import blank, fold
from surefoot.tools.slots import Parameter

_LONGEST_MESSAGE = 600


def find(message: Utterance) -> None:
    """Take each run of words that looks like a name and stands where one is expected."""
    people = [p for p in message.wanting("text") if is_person(p) and p.name not in message.choices]
    if not people or len(message.text) > _LONGEST_MESSAGE:
        return
    text = without_other_values(message)
    whole = whole_answer(message, people, text)
    runs = (
        [whole] if whole else [*spaced_runs(message, text), *unspaced_runs(message, people, text)]
    )
    for start, end in sorted(runs):
        typed = message.text[start:end]
        if typed.islower() and any(first == end + 1 for first, _ in runs):
            # Skip a word that leads up to a name, as "spelled" does in "it is spelled Anne".
            continue
        meanings = {}
        for parameter in people:
            held = str(message.filled.get(parameter.name, ""))
            is_old = fold(typed) in (fold(held), *fold(held).split())
            if is_old and message.asked != parameter.name:
                meanings[parameter.name] = held
            elif (whole and message.asked == parameter.name) or _is_expected(
                message, parameter, start, end, runs
            ):
                meanings[parameter.name] = _with_held_part(message, parameter, typed)
        if _is_a_whole_name(message, people, meanings, typed):
            first, _, last = typed.rpartition(" ")
            message.take(start, start + len(first), {people[0].name: first})
            message.take(end - len(last), end, {people[1].name: last})
        elif meanings:
            message.take(start, end, meanings)
        if meanings and (lead := message.pack.names.weak_own.ending_at(message.rest, start)):
            message.take(*lead.span())  # The "under" of "under Ann Lee" is accounted for.


def _is_a_whole_name(
    message: Utterance, people: list[Parameter], meanings: dict[str, str], typed: str
) -> bool:
    """Whether "Ann Lee" is for a pair of slots such as `first_name` and `last_name`."""
    parts = [name_words(p.name)[0] for p in people]
    is_pair = parts in (["first", "last"], ["given", "family"], ["first", "surname"])
    is_open = is_pair and people[0].name in meanings and people[1].name not in message.filled
    return is_open and typed.count(" ") == 1


def _with_held_part(message: Utterance, parameter: Parameter, typed: str) -> str:
    """After "Ann", the message "surname Lee" gives the rest of the same name."""
    held = message.filled.get(parameter.name)
    adds = message.pack.text.topics.get("name")
    is_added = isinstance(held, str) and adds and adds.parts.search(message.rest)
    return f"{held} {typed}" if is_added and " " not in f"{held}{typed}" else typed


def _is_expected(
    message: Utterance, parameter: Parameter, start: int, end: int, runs: list[tuple[int, int]]
) -> bool:
    words, text, cues = message.pack.names, message.folded, message.cues[parameter.name]
    is_other = not PAYEES.isdisjoint(name_words(parameter.name))
    leads = words.others if is_other else words.own
    weak_leads = words.weak_others if is_other else words.weak_own
    relation = words.relations.ending_at(text, start)
    opening = relation.start() if relation else start
    assigns = message.pack.text.assigns.ending_at(text, opening)
    cue = cues.ending_at(text, assigns.start() if assigns else opening)
    topic = message.pack.text.topics.get("name")
    is_a_part = topic and topic.parts.ending_at(text, assigns.start() if assigns else opening)
    if leads.ending_at(text, opening) or (cue and assigns) or is_a_part:
        return True
    looks_right = looks_like_a_name(message, start, end)
    if is_other and _follows_a_sum(message, opening) and message.ends_at(end):
        looks_right = looks_right or message.text[1:].islower()
    if _is_assigned(message, parameter, opening) and message.ends_at(end):
        return True
    is_led = bool(weak_leads.ending_at(text, opening) or message.is_cued(parameter, opening))
    is_free = message.asked in (None, parameter.name) or not message.asks_for("text")
    if is_led and looks_right and is_free:
        return True
    first, last = message.clause_around(start, end)
    around = blank(message.rest, [*runs, (opening, start)], " ")[first:last]
    # After "I am", a word with no capital is more likely a mood than a name.
    leading = [weak_leads] if looks_right or is_other else []
    for known in (*leading, words.after, cues, message.pack.talk.negations):
        around = known.remove(around)
    if message.asked == parameter.name:
        is_spaced = bool(WORD.match(text, start))
        return _is_filler_or_sum(message, around) and (
            looks_right or (is_spaced and _is_most_of(message, runs))
        )
    is_correction = (
        message.corrects and parameter.name in message.filled and message.is_filler(around)
    )
    if message.asks_for("text"):
        is_correction &= message.is_mending
    return is_correction and (looks_right or (message.is_mending and bool(WORD.match(text, start))))


def _follows_a_sum(message: Utterance, start: int) -> bool:
    """In "send 40 to joe", the "to" can't open a verb, so a name needs no capital."""
    lead = message.pack.names.payee.ending_at(message.folded, start)
    before = words_for_money(message.pack).remove(message.folded[: lead.start() if lead else 0])
    return before.rstrip()[-1:].isdigit()


def _is_assigned(message: Utterance, parameter: Parameter, start: int) -> bool:
    """As in "change the recipient to joe"."""
    link = message.pack.talk.links.ending_at(message.folded, start)
    cues = message.cues[parameter.name]
    return bool(link and message.filled and cues.ending_at(message.folded, link.start()))


def _is_filler_or_sum(message: Utterance, text: str) -> bool:
    """Whether nothing stands beside a name but filler and a sum."""
    return message.is_filler(re.sub("[0-9]", " ", words_for_money(message.pack).remove(text)))


def _is_most_of(message: Utterance, runs: list[tuple[int, int]]) -> bool:
    """A name in lower case is believed only in a message with no other unknown words."""
    return len(runs) == 1 or (len(runs) == 2 and any(message.is_negated(at) for at, _ in runs))
