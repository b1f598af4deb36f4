"""Ids as people type them: in any case, with stray spaces, or by their digits alone."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from surefoot.local.values.labels import is_in_a_label
from surefoot.local.values.message import NUMERIC, Utterance
from surefoot.local.values.numerals import digits_of
from surefoot.local.values.quantities import is_quantity
from surefoot.state import Problem
from surefoot.text.folding import narrow
from surefoot.tools.slots import Parameter

_TOKEN = re.compile(r"#?[a-z0-9]+(?:[-_]+[a-z0-9]+)*")
_GAP = re.compile(r"[ #:./-]{1,3}")
_RUN = re.compile(r"[A-Za-z]+|[0-9]+")
_DIGIT = re.compile(r"[0-9]")
_DECIMALS = re.compile(r"[0-9][.,][0-9]")
_LITERAL_START = re.compile(r"(?:\(\?i\))?\^?((?:(?:[\w#/:-]|\\[^\w])(?![?*+{]))*)")
_WORD_START = re.compile(r"(?<![0-9A-Za-z])(?<![0-9][-./])\S")
_ANCHORED = re.compile(r"((?:\(\?[a-z]+\))?)\^?(.*?)(?:(?<!\\)\$)?", re.DOTALL)
_PLAIN_NUMBER = re.compile(r"#?[0-9]+(?:[.,][0-9]+)?")
_TIME_OR_SUM = re.compile(r"[0-9]+[:./][0-9]+")
_LONGEST = 80
_MOST_STARTS = 600
_MOST_TOKENS = 4
_FEWEST_DIGITS = 3  # A shorter number is no id, as in "order 2 lamps".
_LONG_NUMBER = 6


def find_well_formed(message: Utterance) -> None:
    """Ids that match a slot's pattern or one of its choices, and are more than digits."""
    _find_respelled(message)
    _find_as_typed(message)


def _find_as_typed(message: Utterance) -> None:
    """Matches of a pattern that are no plain token, such as `@ann`, `20-41-07` or `京A12345`."""
    patterns = {p.name: p.slot.pattern for p in message.wanting("id") if p.slot.pattern}
    text = narrow(message.text) if patterns else ""
    for start in (place.start() for place in islice(_WORD_START.finditer(text), _MOST_STARTS)):
        ends = {}
        for name, pattern in patterns.items():
            match = _unanchored(pattern).match(text[start : start + _LONGEST])
            if match and _is_distinctive(match[0], text):
                ends[name] = start + match.end()
        if ends and message.is_free(start, end := max(ends.values())):
            message.take(start, end, {name: text[start:end] for name in ends if ends[name] == end})


@lru_cache(maxsize=256)
def _unanchored(pattern: str) -> re.Pattern[str]:
    flags, body = _ANCHORED.fullmatch(pattern).groups()  # type: ignore[union-attr]
    return re.compile(f"{flags}(?:{body})(?![0-9A-Za-z]|[-./][0-9])")


def _is_distinctive(typed: str, text: str) -> bool:
    """Plain words and plain numbers match many a pattern by chance. Capitals among prose don't."""
    if _PLAIN_NUMBER.fullmatch(typed) or len(typed) < _FEWEST_DIGITS:
        return False
    if typed[0] in "@+$" or (_DIGIT.search(typed) and not re.search("[a-z]{2} ", typed)):
        return True
    return typed.isupper() and typed.isascii() and not text.isupper()


def _find_respelled(message: Utterance) -> None:
    """Tokens that are an id once their case and spacing are mended."""
    parameters = [p for p in message.wanting("id") if p.slot.pattern or p.name in message.choices]
    tokens = list(_TOKEN.finditer(message.rest)) if parameters else []
    known = {p.name: _known(message, p) for p in parameters}
    # Most tokens can be passed over by their first character. "" stands for any.
    initials = {key[0] for keys in known.values() for key in keys}
    initials |= {_key(_prefix(p.slot.pattern))[:1] for p in parameters if p.slot.pattern}
    for index, token in enumerate(tokens):
        if initials.isdisjoint(("", token[0].lstrip("#")[0])):
            continue
        start = token.start()
        for end in _ends(message, tokens[index : index + _MOST_TOKENS]):
            folded = message.folded[start:end]
            if not (_DIGIT.search(folded) or len(tokens) == 1):
                continue
            if folded.lstrip("#").isdigit() or not message.is_free(start, end):
                continue
            if _TIME_OR_SUM.fullmatch(folded) and not message.asks_for("id"):
                continue
            meanings = {
                p.name: value
                for p in parameters
                if (value := known[p.name].get(_key(folded)) or _by_pattern(message, p, start, end))
            }
            if meanings:
                message.take(start, end, meanings)
                break


def find_loose(message: Utterance) -> None:
    """Bare digits that stand for an id, and any other token shaped like one."""
    if not _DIGIT.search(message.rest):
        return
    for token in _TOKEN.finditer(message.rest):
        start, end = token.span()
        if not _DIGIT.search(token[0]):
            continue
        if token[0].lstrip("#").isdigit():
            _take_digits(message, start, end)
        elif not is_quantity(message, start, end):
            meanings = {p.name: _by_shape(message, p, start, end) for p in message.wanting("id")}
            message.take(start, end, {k: v for k, v in meanings.items() if v}, sure=False)


def _ends(message: Utterance, tokens: list[re.Match[str]]) -> Iterator[int]:
    """Where an id that begins with the first token may end, nearest first."""
    previous = None
    for token in tokens:
        if token.end() - tokens[0].start() > _LONGEST:
            return
        if previous and not _GAP.fullmatch(message.rest, previous.end(), token.start()):
            return
        yield token.end()
        previous = token


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def _known(message: Utterance, parameter: Parameter) -> dict[str, str]:
    values = message.choices.get(parameter.name, ())
    return {_key(value): value for value in values if _DIGIT.search(value) and not value.isdigit()}


@lru_cache(maxsize=256)
def _prefix(pattern: str) -> str:
    """The literal text with which every match begins."""
    literal = _LITERAL_START.match(pattern)
    branches = "|" in re.sub(r"\([^()]*\)", "", pattern)
    return literal[1].replace("\\", "") if literal and not branches else ""


def _by_pattern(message: Utterance, parameter: Parameter, start: int, end: int) -> str | None:
    if not (pattern := parameter.slot.pattern):
        return None
    typed, prefix = narrow(message.text[start:end]), _prefix(pattern)
    letters = _key(prefix)
    if not _key(typed).startswith(letters):
        return None
    if not _DIGIT.search(typed):
        # Any word could pass for an id of letters once its case is changed.
        return typed if message.asked == parameter.name and re.fullmatch(pattern, typed) else None
    # "is 40" and "a 40" are not IS40 and A40.
    doubtful = " " in typed and len(letters) < 2 and not typed.isupper()
    is_the_answer = message.asked == parameter.name and len(message.text.strip()) == len(typed)
    if doubtful and not is_the_answer:
        return None
    bare, runs = typed.lstrip("#"), _RUN.findall(typed)
    forms = [typed, bare, *(joint.join(runs) for joint in ("", "-", "_"))]
    forms += [bare.replace(" ", "-"), f"#{''.join(runs)}"]
    for spelling in (cased for form in forms for cased in (form, form.upper(), form.lower())):
        if re.fullmatch(pattern, spelling):
            return spelling
    completed = prefix + _key(typed)[len(letters) :].upper()
    return completed if letters and re.fullmatch(pattern, completed) else None


def _by_shape(
    message: Utterance, parameter: Parameter, start: int, end: int
) -> str | Problem | None:
    typed = narrow(message.text[start:end]).lstrip("#")
    answers = message.answers(parameter, start, end)
    meant = answers or _is_introduced(message, start, end) or message.is_cued(parameter, start)
    if parameter.slot.pattern:
        letters = _key(_prefix(parameter.slot.pattern))
        if meant or (len(letters) > 1 and _key(typed).startswith(letters)):
            return message.invalid(parameter, start, end, "bad_id")
        return None
    if meant:
        return typed
    is_long = len(digits_of(typed)) >= _FEWEST_DIGITS
    return typed if is_long and parameter.name not in message.choices else None


def _is_introduced(message: Utterance, start: int, end: int) -> bool:
    words = message.pack.ids
    return bool(
        message.folded[start] == "#"
        or words.before.ending_at(message.folded, start)
        or words.after.starting_at(message.folded, end)
    )


def _take_digits(message: Utterance, start: int, end: int) -> None:
    folded = message.folded
    digits = folded[start:end].lstrip("#")
    around = (folded[max(0, start - 2) : start + 1], folded[end - 1 : end + 2])
    if any(map(_DECIMALS.match, around)) and len(digits) <= _FEWEST_DIGITS:
        return
    if is_quantity(message, start, end):
        return
    long_enough = len(digits) >= _FEWEST_DIGITS or folded[start] == "#"
    introduced = long_enough and _is_introduced(message, start, end)
    if not introduced and message.asks_for(*NUMERIC):
        return
    meanings: dict[str, object] = {}
    for parameter in message.wanting("id"):
        known = message.choices.get(parameter.name, {})
        answers = message.answers(parameter, start, end)
        meant = introduced or answers or (long_enough and message.is_cued(parameter, start))
        at_hand = (*known, message.filled.get(parameter.name))
        own = [value for value in at_hand if digits_of(str(value)) == digits]
        if not own and is_in_a_label(message, digits):
            return
        if parameter.fixed_choices and not any(map(_DIGIT.search, known)):
            continue
        if meant:
            meanings[parameter.name] = _completed(parameter, digits, list(known))
        elif own and len(digits) > _FEWEST_DIGITS:
            meanings[parameter.name] = own[0]
        elif _can_only_be(message, parameter, digits):
            meanings[parameter.name] = digits
    if meanings or introduced:
        message.take(start, end, meanings, sure=introduced)


def _can_only_be(message: Utterance, parameter: Parameter, digits: str) -> bool:
    """Digits that nothing introduces are an id if they are too many, or no slot wants a number."""
    pattern = parameter.slot.pattern
    is_unrivalled = pattern and len(digits) >= _FEWEST_DIGITS and not message.wanting(*NUMERIC)
    return bool(
        (len(digits) >= _LONG_NUMBER or is_unrivalled) and re.fullmatch(pattern or ".+", digits)
    )


def _completed(parameter: Parameter, digits: str, known: list[str]) -> str | Problem:
    fits = [value for value in known if digits_of(value) == digits]
    if not fits and len(digits) >= _FEWEST_DIGITS:
        fits = [value for value in known if value.endswith(digits)]
    if len(fits) > 1:
        return Problem(parameter.name, "several", digits, tuple(fits))
    if fits:
        return fits[0]
    pattern = parameter.slot.pattern
    return digits if not pattern or re.fullmatch(pattern, digits) else _prefix(pattern) + digits
