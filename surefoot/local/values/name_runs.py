"""The runs of words in a message that could be a name, wherever they stand."""

import re
from collections.abc import Iterator
from itertools import islice

from surefoot.local.values import dates
from surefoot.local.values.currencies import words_for_money
from surefoot.local.values.labels import labels_of, read_label, terms_in
from surefoot.local.values.message import CLAUSE_END, NUMERIC, Utterance
from surefoot.local.values.numerals import DIGITS
from surefoot.local.values.text_kinds import is_person
from surefoot.local.values.wordlists import LETTERS, WORD
from surefoot.text.folding import TAKEN, blank
from surefoot.tools.slots import Parameter

_TOKEN = re.compile(
    rf"(?<![0-9{LETTERS}@_.'-])[{LETTERS}]+(?:['-][{LETTERS}]+)*(?![0-9{LETTERS}@_]|\.?[a-z]*@|-[0-9])"
)
_UNSPACED = re.compile(rf"[^\W\d_{LETTERS}](?:·?[^\W\d_{LETTERS}])*")
_MOST_WORDS = 5
_MOST_CHARACTERS = 4


def whole_answer(message: Utterance, people: list[Parameter], text: str) -> tuple[int, int] | None:
    """An answer with no everyday word in it is a name as it stands, be it "Acme 2000 plc"."""
    if not any(parameter.name == message.asked for parameter in people) or TAKEN in text:
        return None
    start, end = len(text) - len(text.lstrip()), len(text.rstrip(" \n.!。"))
    words = [token for token in _TOKEN.finditer(text) if not _is_particle(message, token)]
    has_number = any(map(str.isdigit, text)) and (message.wanting(*NUMERIC, "id") or not words)
    if has_number or CLAUSE_END.search(text, start, end) or len(words) > _MOST_WORDS:
        return None
    # "Jen's account" holds a name and more, and so does a short run with no known surname.
    cases = {_is_capital(message, word) for word in words if len(word[0]) > 3 or word is words[0]}
    if False in cases and any(_is_capital(message, word) for word in words):
        return None
    if not words and end - start < _MOST_CHARACTERS and not looks_like_a_name(message, start, end):
        return None
    lists = message.pack.names
    is_talk = any(_is_everyday(message, token) for token in words) or any(
        each.search(run[0])
        for run in _UNSPACED.finditer(text)
        for each in (message.pack.text.speech, lists.relations, lists.own, message.pack.talk.yes)
    )
    return None if is_talk or sum(map(str.isalpha, text)) < 2 else (start, end)


def looks_like_a_name(message: Utterance, start: int, end: int) -> bool:
    """A capital is a sign of a name, and so is a known surname in a script without capitals."""
    if WORD.match(message.folded, start):
        return message.text[start].isupper() and not message.text.isupper()
    shape = message.pack.names.shapes.starting_at(message.folded[start:end], 0)
    return shape is not None and shape.end() == end - start


def spaced_runs(message: Utterance, text: str) -> Iterator[tuple[int, int]]:
    """Runs of words that are not everyday ones, and that share their use of capitals."""
    run: list[re.Match[str]] = []
    for token in [*_TOKEN.finditer(text), None]:
        joint = message.text[run[-1].end() : token.start()] if run and token else ""
        goes_on = joint == " " or (joint in (".", ". ") and len(run[-1][0]) <= 3)
        if token and goes_on and _continues(message, run, token):
            run.append(token)
            continue
        while run and _is_particle(message, run[-1]) and not _is_capital(message, run[-1]):
            run.pop()
        if 0 < len(run) <= _MOST_WORDS and len(run[0][0]) + len(run) > 2:
            end = run[-1].end()
            yield run[0].start(), end - 2 * text.endswith("'s", 0, end)
        run = [token] if token and not _is_everyday(message, token) else []


def _continues(message: Utterance, run: list[re.Match[str]], token: re.Match[str]) -> bool:
    if _is_particle(message, token):
        return True
    opens_with_capital, is_capital = _is_capital(message, run[0]), _is_capital(message, token)
    if opens_with_capital and is_capital and not message.text.isupper():
        return token[0] != "i" and not (message.is_filler(token[0]) and len(token[0]) > 4)
    return opens_with_capital == is_capital and not _is_everyday(message, token)


def _is_particle(message: Utterance, token: re.Match[str]) -> bool:
    return message.pack.names.particles.search(token[0]) is not None


def _is_capital(message: Utterance, token: re.Match[str]) -> bool:
    return message.text[token.start()].isupper()


def _is_everyday(message: Utterance, token: re.Match[str]) -> bool:
    pack, word = message.pack, token[0]
    is_homonym = pack.names.homonyms.starting_at(message.folded, token.start())
    if is_homonym or _is_particle(message, token):
        return False
    lists = (
        pack.text.speech, pack.talk.denials, pack.talk.yes, pack.names.relations,
        pack.numbers.spelled, pack.numbers.currencies, pack.names.weak_own, pack.names.own,
        *message.cues.values(),
    )  # fmt: skip
    whole = (each.starting_at(word, 0) for each in lists)
    return any(m and word[m.end() :][:1] in ("", "'") for m in whole) or message.is_filler(word)


def without_other_values(message: Utterance) -> str:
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


def unspaced_runs(
    message: Utterance, people: list[Parameter], text: str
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
