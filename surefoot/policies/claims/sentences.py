"""A reply as sentences and clauses, whether it came as plain text, Markdown or JSON."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from surefoot.jsonable import Json
from surefoot.policies.claims.tokens import Token, mark_figures, plain, tokenize
from surefoot.policies.claims.words import Lexicon

_BULLET = re.compile(r"\s*(?:[-*+•|]|\d{1,2}[.)、])\s+")
_MARKUP = re.compile(
    r"(?<!\*)\*{3,}+\w{0,8}@|</?[a-zA-Z]{1,10} ?/?>|(?<![a-zA-Z0-9])_{1,3}|_{1,3}(?![a-zA-Z0-9])"
)
_END = re.compile(r"(?<=[。!?])(?![\"')])|(?<=[.!?])(?<!\.[a-z]\.)\s|(?<=[.!?][\"')])\s")
_BREAKS = frozenset(",;:—–|()")


@dataclass(slots=True, eq=False, repr=False)
class Sentence:
    text: str
    tokens: list[Token]
    lead: "Sentence | None" = None
    """The line that opens the list in which this one stands."""
    previous: "Sentence | None" = None
    roles: set[str] = field(default_factory=set)
    clauses: list[list[Token]] = field(default_factory=list)
    """Each but the first starts with the mark or the conjunction that opens it."""

    @property
    def asks(self) -> bool:
        return self.text.endswith("?")

    def words(self, token: Token) -> str:
        return self.text[token.start : token.end]


def read_reply(reply: str, lexicon: Lexicon) -> list[Sentence]:
    sentences: list[Sentence] = []
    lead = None
    for line in _unwrapped(reply).splitlines():
        bullet = _BULLET.match(line)
        body = line[bullet.end() :] if bullet else line
        found = read_line(_MARKUP.sub(" ", html.unescape(body)), lexicon)
        for sentence in found:
            sentence.lead = lead if bullet else None
            sentence.previous = sentences[-1] if sentences else None
            sentences.append(sentence)
        if found and not bullet:
            lead = found[-1]
    return sentences


def read_line(line: str, lexicon: Lexicon) -> list[Sentence]:
    line = plain(line)
    if any(map(str.isdigit, line)):
        line = lexicon.glued_currency.sub(r" \g<0> ", line)
    return [_sentence(text, lexicon) for part in _END.split(line) if (text := part.strip())]


def _sentence(text: str, lexicon: Lexicon) -> Sentence:
    tokens = tokenize(text, lexicon)
    mark_figures(tokens)
    sentence = Sentence(text, tokens, clauses=[[]])
    for token in tokens:
        roles = token.roles
        sentence.roles |= roles
        opens = token.text in _BREAKS or "and" in roles or "but" in roles
        dash = token.text == "-" and text[token.start - 1 : token.end + 1] == " - "
        if (opens or dash) and sentence.clauses[-1]:
            sentence.clauses.append([])
        sentence.clauses[-1].append(token)
    return sentence


def _unwrapped(reply: str) -> str:
    body = reply.strip().removeprefix("```json").strip("`").strip()
    if not body.startswith(("{", "[", '"')):
        return reply
    try:
        return "\n".join(_lines(json.loads(body, strict=False, parse_float=str), ""))
    except (ValueError, RecursionError):
        return reply.replace("\\n", "\n").replace('\\"', '"')


def _lines(value: Json, key: str) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _lines(item, name.replace("_", " "))
    elif isinstance(value, list):
        for item in value:
            yield from _lines(item, key)
    elif isinstance(value, str) and (len(value) > 40 or not key):
        yield value
    elif value is True:
        yield key
    elif value:
        yield f"{key}: {value}"
