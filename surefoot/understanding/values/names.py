"""People's names, taken out of their sentences: "to Joe", "sorry, I meant Jo", `我叫林小满`."""

import re
from collections.abc import Iterator
from itertools import islice

from surefoot.text.folding import TAKEN, blank, fold
from surefoot.tools.slots import Parameter
from surefoot.understanding.values import dates
from surefoot.understanding.values.cues import name_words
from surefoot.understanding.values.currencies import words_for_money
from surefoot.understanding.values.labels import labels_of, read_label, terms_in
from surefoot.understanding.values.message import CLAUSE_END, NUMERIC, Message
from surefoot.understanding.values.numerals import DIGITS
from surefoot.understanding.values.wordlists import LETTERS, WORD

_OTHERS = {"recipient", "payee", "beneficiary", "receiver"}
_PEOPLE = _OTHERS | {
    "guest", "patient", "passenger", "holder", "cardholder", "customer", "contact", "driver",
    "traveller", "traveler", "person", "owner", "member", "attendee", "surname", "firstname",
    "lastname", "fullname",
}  # fmt: skip
_PARTS_OF_A_NAME = {"full", "first", "last", "middle", "given", "family", "legal", "new", "your"}
_TOKEN = re.compile(
    rf"(?<![0-9{LETTERS}@_.'-])[{LETTERS}]+(?:['-][{LETTERS}]+)*(?![0-9{LETTERS}@_]|\.?[a-z]*@|-[0-9])"
)
_UNSPACED = re.compile(rf"[^\W\d_{LETTERS}](?:·?[^\W\d_{LETTERS}])*")
_MOST_WORDS = 5
_MOST_CHARACTERS = 4
_LONGEST_MESSAGE = 600


def is_person(parameter: Parameter) -> bool:
    """Whether a slot holds a person's name, as `recipient` does and `company_name` does not."""
    *qualifiers, last = name_words(parameter.name) or [""]
    if last == "name":
        return not qualifiers or qualifiers[-1] in _PEOPLE | _PARTS_OF_A_NAME
    return last in _PEOPLE or parameter.name == "name_on_card"


def find(message: Message) -> None:
    """Take each run of words that looks like a name and stands where one is expected."""
    people = [p for p in message.wanting("text") if is_person(p) and p.name not in message.choices]
    if not people or len(message.text) > _LONGEST_MESSAGE:
        return
    text = _without_other_values(message)
    whole = _whole_answer(message, people, text)
    runs = (
        [whole] if whole else [*_spaced_runs(message, text), *_unspaced_runs(message, people, text)]
    )
    for start, end in sorted(runs):
        typed = message.text[start:end]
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


def _whole_answer(message: Message, people: list[Parameter], text: str) -> tuple[int, int] | None:
    """An answer with no everyday word in it is a name as it stands, be it "Acme 2000 plc"."""
    if not any(parameter.name == message.asked for parameter in people) or TAKEN in text:
        return None
    start, end = len(text) - len(text.lstrip()), len(text.rstrip(" \n.!。"))
    words = [
        token
        for token in _TOKEN.finditer(text)
        if not message.pack.names.particles.search(token[0])
    ]
    has_number = any(map(str.isdigit, text)) and (message.wanting(*NUMERIC, "id") or not words)
    if has_number or CLAUSE_END.search(text, start, end) or len(words) > _MOST_WORDS:
        return None
    # "Jen's account" holds a name and more, and so does a short run with no known surname.
    is_mixed = any(len(word[0]) > 3 and not _is_capital(message, word) for word in words[1:])
    if words and is_mixed and _is_capital(message, words[0]):
        return None
    if not words and end - start < _MOST_CHARACTERS and not _looks_like_a_name(message, start, end):
        return None
    lists = message.pack.names
    is_talk = any(_is_everyday(message, token) for token in words) or any(
        each.search(run[0])
        for run in _UNSPACED.finditer(text)
        for each in (message.pack.text.speech, lists.relations, lists.own, message.pack.talk.yes)
    )
    return None if is_talk or sum(map(str.isalpha, text)) < 2 else (start, end)


def _is_a_whole_name(
    message: Message, people: list[Parameter], meanings: dict[str, str], typed: str
) -> bool:
    """Whether "Ann Lee" is for a pair of slots such as `first_name` and `last_name`."""
    parts = [name_words(p.name)[0] for p in people]
    is_pair = parts in (["first", "last"], ["given", "family"], ["first", "surname"])
    return (
        is_pair
        and people[0].name in meanings
        and typed.count(" ") == 1
        and people[1].name not in message.filled
    )


def _with_held_part(message: Message, parameter: Parameter, typed: str) -> str:
    """After "Ann", the message "surname Lee" gives the rest of the same name."""
    held = message.filled.get(parameter.name)
    adds = message.pack.text.topics.get("name")
    if (
        isinstance(held, str)
        and " " not in held + typed
        and adds
        and adds.parts.search(message.rest)
    ):
        return f"{held} {typed}"
    return typed


def _is_expected(
    message: Message, parameter: Parameter, start: int, end: int, runs: list[tuple[int, int]]
) -> bool:
    words, text = message.pack.names, message.folded
    is_other = not _OTHERS.isdisjoint(name_words(parameter.name))
    leads, weak_leads = (
        (words.others, words.weak_others) if is_other else (words.own, words.weak_own)
    )
    relation = words.relations.ending_at(text, start)
    opening = relation.start() if relation else start
    assigns = message.pack.text.assigns.ending_at(text, opening)
    cue = message.cues[parameter.name].ending_at(text, assigns.start() if assigns else opening)
    topic = message.pack.text.topics.get("name")
    is_a_part = topic and topic.parts.ending_at(text, assigns.start() if assigns else opening)
    if leads.ending_at(text, opening) or (cue and assigns) or is_a_part:
        return True
    looks_right = _looks_like_a_name(message, start, end)
    if is_other and _follows_a_sum(message, opening) and message.ends_at(end):
        looks_right = looks_right or message.text[1:].islower()
    if _is_assigned(message, parameter, opening) and message.ends_at(end):
        return True
    is_led = bool(weak_leads.ending_at(text, opening) or message.is_cued(parameter, opening))
    if (
        is_led
        and looks_right
        and (message.asked in (None, parameter.name) or not message.asks_for("text"))
    ):
        return True
    first, last = message.clause_around(start, end)
    around = blank(message.rest, [*runs, (opening, start)], " ")[first:last]
    # After "I am", a word with no capital is more likely a mood than a name.
    leading = [weak_leads] if looks_right or is_other else []
    for known in (
        *leading,
        words.after,
        message.cues[parameter.name],
        message.pack.talk.negations,
    ):
        around = known.remove(around)
    if message.asked == parameter.name:
        is_spaced = bool(WORD.match(text, start))
        return _is_small_talk(message, around) and (
            looks_right or (is_spaced and _is_most_of(message, runs))
        )
    is_correction = (
        message.corrects and parameter.name in message.filled and message.is_filler(around)
    )
    if message.asks_for("text"):
        is_correction &= message.is_mending
    return is_correction and (looks_right or (message.is_mending and bool(WORD.match(text, start))))


def _follows_a_sum(message: Message, start: int) -> bool:
    """In "send 40 to joe", the "to" can't open a verb, so a name needs no capital."""
    lead = message.pack.names.payee.ending_at(message.folded, start)
    before = words_for_money(message.pack).remove(message.folded[: lead.start() if lead else 0])
    return before.rstrip()[-1:].isdigit()


def _is_assigned(message: Message, parameter: Parameter, start: int) -> bool:
    """As in "change the recipient to joe"."""
    link = message.pack.talk.links.ending_at(message.folded, start)
    return bool(
        link
        and message.filled
        and message.cues[parameter.name].ending_at(message.folded, link.start())
    )


def _is_small_talk(message: Message, text: str) -> bool:
    """Whether nothing stands beside a name but filler and a sum."""
    return message.is_filler(re.sub("[0-9]", " ", words_for_money(message.pack).remove(text)))


def _is_most_of(message: Message, runs: list[tuple[int, int]]) -> bool:
    """A name in lower case is believed only in a message with no other unknown words."""
    return len(runs) == 1 or (len(runs) == 2 and any(message.is_negated(at) for at, _ in runs))


def _looks_like_a_name(message: Message, start: int, end: int) -> bool:
    """A capital is a sign of a name, and so is a known surname in a script without capitals."""
    if WORD.match(message.folded, start):
        return message.text[start].isupper() and not message.text.isupper()
    shape = message.pack.names.shapes.starting_at(message.folded[start:end], 0)
    return shape is not None and shape.end() == end - start


def _spaced_runs(message: Message, text: str) -> Iterator[tuple[int, int]]:
    """Runs of words that are not everyday ones, and that share their use of capitals."""
    run: list[re.Match[str]] = []
    for token in [*_TOKEN.finditer(text), None]:
        joint = message.text[run[-1].end() : token.start()] if run and token else ""
        goes_on = joint == " " or (joint in (".", ". ") and len(run[-1][0]) <= 3)
        if token and goes_on and _continues(message, run, token):
            run.append(token)
            continue
        while (
            run
            and message.pack.names.particles.search(run[-1][0])
            and not _is_capital(message, run[-1])
        ):
            run.pop()
        if 0 < len(run) <= _MOST_WORDS and len(run[0][0]) + len(run) > 2:
            end = run[-1].end()
            yield run[0].start(), end - 2 * text.endswith("'s", 0, end)
        run = [token] if token and not _is_everyday(message, token) else []


def _continues(message: Message, run: list[re.Match[str]], token: re.Match[str]) -> bool:
    if message.pack.names.particles.search(token[0]):
        return True
    if _is_capital(message, run[0]) and _is_capital(message, token) and not message.text.isupper():
        return token[0] != "i" and not (message.is_filler(token[0]) and len(token[0]) > 4)
    return _is_capital(message, run[0]) == _is_capital(message, token) and not _is_everyday(
        message, token
    )


def _is_capital(message: Message, token: re.Match[str]) -> bool:
    return message.text[token.start()].isupper()


def _is_everyday(message: Message, token: re.Match[str]) -> bool:
    pack, word = message.pack, token[0]
    if pack.names.particles.search(word) or pack.names.homonyms.starting_at(
        message.folded, token.start()
    ):
        return False
    lists = (
        pack.text.speech, pack.talk.denials, pack.talk.yes, pack.names.relations,
        pack.numbers.spelled, pack.numbers.currencies, pack.names.weak_own, pack.names.own,
        *message.cues.values(),
    )  # fmt: skip
    whole = (each.starting_at(word, 0) for each in lists)
    return any(m and word[m.end() :][:1] in ("", "'") for m in whole) or message.is_filler(word)


def _without_other_values(message: Message) -> str:
    """The text less its dates and the words of choices. "June" alone may still be a name."""
    pack, text = message.pack, message.rest
    is_answer = any(p.name == message.asked and is_person(p) for p in message.wanting("text"))
    spans = [
        (dated.start, dated.end)
        for dated in dates.scan(text, pack)
        if dated.parts.keys() != {"month_name"}
        or not (is_answer or WORD.match(text, dated.end + 1))
    ]
    money = words_for_money(pack)
    numerals = [*DIGITS.finditer(text), *pack.numbers.spelled.finditer(text)]
    spans += [unit.span() for n in numerals if (unit := money.starting_at(text, n.end()))]
    labels = (label for p in message.parameters for label in labels_of(message, p).values())
    terms = {term for label in labels for term in read_label(label, pack, message.today).terms}
    if not is_answer or message.corrects:
        spans += [(start, end) for term, start, end in terms_in(text, pack) if term in terms]
    return blank(text, spans)


def _unspaced_runs(
    message: Message, people: list[Parameter], text: str
) -> Iterator[tuple[int, int]]:
    """In a script without spaces, what stands between a lead-in and a word that ends a name."""
    pack = message.pack
    words, talk = pack.names, pack.talk
    openers = (
        words.own, words.others, words.weak_own, words.weak_others, words.relations, talk.negations,
        talk.corrections, pack.text.assigns, *(message.cues[p.name] for p in people),
    )  # fmt: skip
    sums = pack.numbers.spelled.finditer(text)
    text = blank(text, (match.span() for match in sums if len(match[0]) > 1))
    for stretch in _UNSPACED.finditer(text):
        offset, run = stretch.start(), stretch[0]
        starts = sorted({0, *(m.end() for each in openers for m in islice(each.finditer(run), 8))})
        reached = 0
        for start in starts:
            ends = [m.start() for m in words.after.finditer(run) if m.start() > start + 1]
            name = run[start : min(ends, default=len(run))]
            is_short = 2 <= len(name) <= _MOST_CHARACTERS or "·" in name
            is_talk = pack.text.speech.search(name) or any(
                each.starting_at(name, 0) for each in openers
            )
            if start >= reached and is_short and not is_talk:
                reached = start + len(name)
                yield offset + start, offset + reached
