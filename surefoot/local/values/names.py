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
                meanings[parameter.name] = typed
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
    if leads.ending_at(text, opening) or (cue and assigns):
        return True
    looks_right = looks_like_a_name(message, start, end)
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
        # A name in lower case is believed only in a message with no other unknown words.
        is_alone = bool(WORD.match(text, start)) and len(runs) == 1
        return _is_filler_or_sum(message, around) and (looks_right or is_alone)
    is_correction = message.is_filler(around) and _is_corrected_to(message, parameter, opening, end)
    if message.asks_for("text"):
        is_correction &= message.is_mending
    return is_correction and (looks_right or (message.is_mending and bool(WORD.match(text, start))))


def _is_corrected_to(message: Utterance, parameter: Parameter, start: int, end: int) -> bool:
    """A word elsewhere in a correction is only an outcry, as in "Ah, not 50, I meant 55"."""
    talk, text, held = message.pack.talk, message.folded, message.filled.get(parameter.name)
    if not (message.corrects and held):
        return False
    if fold(str(held)).split()[0] in text or talk.mends.ending_at(text, start):
        return True
    is_led = any(
        message.is_filler(text[m.end() : start]) for m in talk.corrections.finditer(text[:start])
    )
    is_alone = not any(map(str.isdigit, text)) or bool(talk.additions.search(text[end:]))
    return is_alone and bool(is_led or message.pack.text.tails.starting_at(text, end))


def _is_filler_or_sum(message: Utterance, text: str) -> bool:
    """Whether nothing stands beside a name but filler and a sum."""
    return message.is_filler(re.sub("[0-9]", " ", words_for_money(message.pack).remove(text)))
