"""A reply as sentences and clauses, whether it came as plain text, Markdown or JSON."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from surefoot.grounding.tokens import Token, mark_figures, shape, tokenize
from surefoot.grounding.words import Lexicon
from surefoot.jsonable import Json
from surefoot.text.folding import plain

BULLET = re.compile(r"\s*(?:[-*+•|]|\d{1,2}[.)、])\s+")
_MARKUP = re.compile(
    r"(?<!\*)\*{3,}+\w{0,8}@|</?[a-zA-Z]{1,10} ?/?>|(?<![a-zA-Z0-9])_{1,3}|_{1,3}(?![a-zA-Z0-9])"
)
_END = re.compile(r"""[。!?]+["')]?|\.(?<!\.[a-z]\.)["')]?\s""")
_TYPED_END = re.compile(r"""(?:[。!?！？]+["'”’)*_]*|\.(?<!\.[a-z]\.)["'”’)*_]*\s)\s*""")
_TOPICS = 8
_BREAKS = frozenset(",;:—–|()")


@dataclass(slots=True, eq=False, repr=False)
class Sentence:
    text: str
    tokens: list[Token]
    lead: "Sentence | None" = None
    """The line that opens the list in which this one stands."""
    previous: "Sentence | None" = None
    topic: dict[str, str] = field(default_factory=dict)
    """The id of each kind that the reply has named last, here or before."""
    ids: list[Token] = field(default_factory=list)
    depth: int = 0
    """How deep in a list it stands."""
    roles: set[str] = field(default_factory=set)
    clauses: list[list[Token]] = field(default_factory=list)
    """Each but the first starts with the mark or the conjunction that opens it."""

    @property
    def asks(self) -> bool:
        return self.text.endswith("?")

    def has(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)

    def is_led_by(self, *roles: str) -> bool:
        return self.lead is not None and self.lead.has(*roles)

    def words(self, token: Token) -> str:
        return self.text[token.start : token.end]


def read_reply(reply: str, lexicon: Lexicon) -> list[Sentence]:
    """A reply as sentences, each linked to the one before and to its list's lead."""
    sentences: list[Sentence] = []
    lead = None
    for line in _unwrapped(reply).splitlines():
        bullet = BULLET.match(line)
        body = _MARKUP.sub(" ", line[bullet.end() :] if bullet else line)
        found = read_line(html.unescape(body), lexicon)
        for sentence in found:
            sentence.lead = lead if bullet else None
            sentence.previous = sentences[-1] if sentences else None
            sentence.topic = _topic(sentence)
            sentence.depth = len(line) - len(line.lstrip()) + bool(bullet)
            sentences.append(sentence)
        if found and not bullet:
            lead = None if found[-1].text.endswith((".", "!", "。")) else found[-1]
    return sentences


def as_typed(line: str) -> list[str]:
    """A line cut into its sentences, with every character kept."""
    start = bullet.end() if (bullet := BULLET.match(line)) else 0
    ends = [end.end() for end in _TYPED_END.finditer(line, start)]
    return [line[a:b] for a, b in pairwise([0, *ends, len(line)]) if a < b]


def only_asks(reply: str) -> bool:
    """Whether the reply is questions alone, each of one clause, which can hide no statement."""
    parts = [plain(part).strip() for line in reply.splitlines() for part in as_typed(line)]
    return all(part.endswith("?") and _BREAKS.isdisjoint(part) for part in parts if part)


def read_line(line: str, lexicon: Lexicon) -> list[Sentence]:
    line = lexicon.glued_currency.sub(r" \g<0> ", plain(line))
    return [
        _sentence(text, lexicon)
        for part in _END.sub("\\g<0>\n", line).split("\n")
        if (text := part.strip())
    ]


def _sentence(text: str, lexicon: Lexicon) -> Sentence:
    tokens = tokenize(text, lexicon)
    mark_figures(tokens)
    sentence = Sentence(text, tokens, ids=[token for token in tokens if token.kind == "id"])
    sentence.roles.update(*[token.roles for token in tokens if token.roles])
    opens = [
        at
        for at, token in enumerate(tokens)
        if not at
        or token.text in _BREAKS
        or (token.roles and token.has("and", "but"))
        or (token.text == "-" and text[token.start - 1 : token.end + 1] == " - ")
    ]
    sentence.clauses = [tokens[start:end] for start, end in pairwise([*opens, len(tokens)])]
    return sentence


def _topic(sentence: Sentence) -> dict[str, str]:
    topic = sentence.previous.topic if sentence.previous else {}
    if not sentence.ids:
        return topic
    end = next((t.start for t in sentence.tokens if "like" in t.roles), len(sentence.text))
    named = {shape(token.text): token.text for token in sentence.ids if token.start < end}
    return dict(list((topic | named).items())[-_TOPICS:])


def _unwrapped(reply: str) -> str:
    body = reply.strip().removeprefix("```json").strip("`").strip()
    if not body.startswith(("{", "[", '"')):
        return reply
    try:
        return "\n".join(_lines(json.loads(body, strict=False, parse_float=str), ""))
    except (ValueError, RecursionError):
        return reply.replace("\\n", "\n").replace('\\"', '"')


def _lines(value: Json, key: str) -> Iterator[str]:
    if isinstance(value, dict | list):
        if key and value:
            yield f"{key}:"
        for name, item in value.items() if isinstance(value, dict) else (("", v) for v in value):
            yield from (" " * bool(key) + line for line in _lines(item, name.replace("_", " ")))
    elif isinstance(value, str) and (len(value) > 40 or not key):
        yield from value.replace("\\n", "\n").splitlines()
    elif value is True:
        yield key
    elif value:
        yield f"{key}: {value}"
