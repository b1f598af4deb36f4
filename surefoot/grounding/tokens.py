"""Text as tokens: the lexicon's phrases, ids, figures, links and other words."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from decimal import Decimal

from surefoot.grounding.words import LETTER, UNSPACED, WORD, Lexicon, Meaning
from surefoot.text.phrases import longest_at

_TOKEN = re.compile(
    r"[A-Za-z]++(?![\w@:'+-]|\.\w)|[,:()]|"  # Most tokens, and quick to tell.
    rf"(?P<url>(?i:https?://|www\.)[^\s<>\"'()\[\]。、{UNSPACED}]*[a-zA-Z0-9/=_])"
    r"|(?P<email>[a-zA-Z0-9][a-zA-Z0-9_.+-]{0,63}@[a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)+)"
    r"|(?P<number>\d{1,3}(?:,\d{3}){1,6}(?:\.\d+)?(?!\d)|\d{1,30}\.\d+)"
    rf"|(?P<code>#?(?:[A-Za-z]{{1,8}}-){{0,3}}[a-zA-Z_]*+\d{LETTER}*(?:-[a-zA-Z0-9]+)*)"
    rf"|{WORD}"
)
# "256GB", "15-inch", "5-7" and dates have digits too.
_MEASURE = re.compile(
    r"\d{1,5}(?:-?[a-z]{1,12}|x\d+[a-z]*|-\d{1,4}[a-z]*)(?:-[a-z]+)*|\d{4}-\d\d-\d\d(?:t\d\d)?"
)
DIGITS = re.compile(r"\d+")
_NOTHING = Meaning()


@dataclass(slots=True)
class Token:
    text: str
    """In lower case."""
    start: int
    end: int
    kind: str
    """One of word, number, id, measure and url."""
    roles: Set[str]
    action: str = ""
    thing: str = ""
    state: str = ""
    cents: int | None = None
    """Set on a figure that is an amount of money."""

    def has(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)


def has(tokens: Iterable[Token], *roles: str) -> bool:
    """Whether any of the tokens has any of the roles."""
    for token in tokens:  # noqa: SIM110 - much quicker than `any`, and asked of every clause
        if not token.roles.isdisjoint(roles):
            return True
    return False


def shape(code: str) -> str:
    """What ids of one kind have in common."""
    return str(len(code)) if code.isdecimal() else DIGITS.sub("#", code)


def to_cents(figure: str) -> int:
    return round(abs(Decimal(figure.replace(",", ""))) * 100)


def tokenize(text: str, lexicon: Lexicon) -> list[Token]:
    """Cut a text into tokens. The longest phrase of the lexicon at each place is one token."""
    found = list(_TOKEN.finditer(text))
    words = [match[0].lower() for match in found]
    tokens, at = [], 0
    while at < len(found):
        first, word = found[at], words[at]
        if first.lastgroup:
            kind = _kind(first.lastgroup, first[0])
            tokens.append(Token(word.lstrip("#"), *first.span(), kind, _NOTHING.roles))
            at += 1
            continue
        end = at + 1
        if phrase := longest_at(words, at, lexicon.books):
            end, word = phrase.end, " ".join(words[at : phrase.end])
        meaning, span = lexicon.meaning(word), (first.start(), found[end - 1].end())
        tokens.append(
            Token(word, *span, "word", meaning.roles, meaning.action, meaning.thing, meaning.state)
        )
        at = end
    is_spelled = not lexicon.numerals.keys().isdisjoint(words)
    return _with_spelled_numbers(tokens, lexicon) if is_spelled else tokens


def _kind(group: str, written: str) -> str:
    word = written.lower()
    if group != "code":
        return "id" if group == "email" else group
    if word.isdecimal():
        return "number" if len(word) < 16 else "id"
    # Nothing but zeros is a placeholder, and many parts make a field's name.
    if word.count("_") > 3 or ("0000" in word and set(DIGITS.findall(word)[0]) == {"0"}):
        return "measure"
    if word.startswith("#"):
        return "id" if len(word) > 3 else "measure"
    # A booking code such as "XQ4BLM" may have a single digit.
    is_code = sum(map(str.isdigit, word)) > 1 or (written.isupper() and written.isalnum())
    return "id" if len(word) > 4 and is_code and not _MEASURE.fullmatch(word) else "measure"


def _with_spelled_numbers(tokens: list[Token], lexicon: Lexicon) -> list[Token]:
    """Turn a run of numerals into one figure. A lone "one" is too often a pronoun."""
    numerals = lexicon.numerals
    merged, at = [], 0
    while at < len(tokens):
        values: list[int] = []
        end = at
        for ahead in range(at, min(at + 16, len(tokens))):
            token = tokens[ahead]
            joins = values and (token.text == "-" or ("and" in token.roles and values[-1] > 99))
            if token.text in numerals:
                values.append(numerals[token.text])
                end = ahead + 1
            elif not joins:
                break
        priced = end < len(tokens) and "currency" in tokens[end].roles
        if len(values) > 1 or (values and (priced or values[0] > 9)):
            span = tokens[at].start, tokens[end - 1].end
            merged.append(Token(str(_value(values)), *span, "number", _NOTHING.roles))
            at = end
        else:
            merged.append(tokens[at])
            at += 1
    return merged


def _value(numerals: list[int]) -> int:
    """A power of ten multiplies the smaller parts before it, and the rest add up."""
    parts: list[int] = []
    for value in numerals:
        smaller = 0
        while value >= 10 and str(value).rstrip("0") == "1" and parts and parts[-1] < value:
            smaller += parts.pop()
        parts.append(value * (smaller or 1))
    return sum(parts)


def mark_figures(tokens: list[Token]) -> None:
    """Decide from its neighbours whether each figure is money, an id or neither."""
    for at, token in enumerate(tokens):
        if token.kind != "number":
            continue
        before = [t for t in tokens[max(at - 5, 0) : at] if t.text not in (":", '"', "(", "-")]
        after = tokens[at + 1 : at + 6]
        left = before[-1].roles if before else _NOTHING.roles
        right = after[0].roles if after else _NOTHING.roles
        whole = token.text.isdecimal()
        if "currency" in left or "currency" in right:
            token.cents = to_cents(token.text)
        elif "unit" in right or _joined(tokens, at):
            token.kind = "measure"
        elif whole and (len(token.text) > 4 and "money" not in left):
            token.kind = "id"
        elif whole and left & {"label", "ending"}:
            token.kind = "id" if len(token.text) > 2 else "measure"
        elif token.text[-3:-2] == "." or has(before[-3:], "money"):
            token.cents = to_cents(token.text) if len(token.text) > 1 else None


def _joined(tokens: list[Token], at: int) -> bool:
    """Whether a figure is part of a date, a time or a range such as "5 to 7 days"."""
    for left, mark, right in (tokens[i : i + 3] for i in (at - 2, at) if 0 <= i < len(tokens) - 2):
        tight = left.end == mark.start and mark.end == right.start
        if tight and mark.text in "/:." and left.text.isdecimal() and right.text.isdecimal():
            return True
    ahead = tokens[at + 1 : at + 4]
    return len(ahead) == 3 and "range" in ahead[0].roles and "unit" in ahead[2].roles
