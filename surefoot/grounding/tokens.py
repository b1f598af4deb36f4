"""Text as tokens: the lexicon's phrases, ids, figures, links and other words."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass

from surefoot.grounding.words import LETTER, UNSPACED, WORD, Lexicon, Sense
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
    r"|\d\d?-\w{1,9}-\d{2,4}|\d\d?h\d\d|\d\d?[ap]m-\w+"
)
_DIGITS = re.compile(r"\d+")
_NOTHING = Sense()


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

    def has(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)


def has(tokens: Iterable[Token], *roles: str) -> bool:
    """Whether any of the tokens has any of the roles."""
    for token in tokens:  # noqa: SIM110 - much quicker than `any`, and asked of every clause
        if not token.roles.isdisjoint(roles):
            return True
    return False


def terms(tokens: Iterable[Token], lexicon: Lexicon) -> set[str]:
    """What words are compared by: their stems, and the packs' names for actions and things."""
    words = (token for token in tokens if token.text[0].isalpha())
    return {term for t in words for term in (t.action, t.thing, lexicon.stem(t.text)) if term}


def shape(code: str) -> str:
    """What ids of one kind have in common."""
    return str(len(code)) if code.isdecimal() else _DIGITS.sub("#", code)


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
        tokens.append(Token(word, *span, "word", meaning.roles, meaning.action, meaning.thing))
        at = end
    for at, token in enumerate(tokens):
        if token.kind == "number" and _is_an_id(tokens, at):
            token.kind = "id"
        elif (
            token.kind == "id" and "currency" in lexicon.meaning(_DIGITS.sub("", token.text)).roles
        ):
            token.kind = "measure"  # "USD40" is a sum.
    return tokens


def _kind(group: str, written: str) -> str:
    word = written.lower()
    if group != "code":
        return "id" if group == "email" else group
    if word.isdecimal():
        return "number" if len(word) < 16 else "id"
    # Nothing but zeros is a placeholder, and many parts make a field's name.
    if word.count("_") > 3 or ("0000" in word and set(_DIGITS.findall(word)[0]) == {"0"}):
        return "measure"
    if word.startswith("#"):
        return "id" if len(word) > 3 else "measure"
    # A booking code such as "XQ4BLM" may have a single digit.
    is_code = sum(map(str.isdigit, word)) > 2 or (written.isupper() and written.isalnum())
    return "id" if len(word) > 4 and is_code and not _MEASURE.fullmatch(word) else "measure"


def _is_an_id(tokens: list[Token], at: int) -> bool:
    """Whether a bare figure is surely no sum and no count: it is very long, or has a label."""
    figure, before = tokens[at].text, tokens[max(at - 4, 0) : at]
    if not figure.isdecimal() or has([*before[-1:], *tokens[at + 1 : at + 2]], "currency", "unit"):
        return False
    # Some words may stand between a long figure and its label, as in "your ticket is 48213".
    words = [t for t in before if t.text[0].isalnum() and not (len(figure) > 4 and t.has("is"))]
    return len(figure) > 8 or (len(figure) > 3 and has(words[-1:], "label", "ending"))
