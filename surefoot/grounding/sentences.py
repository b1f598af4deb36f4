"""A reply as sentences and clauses, whether it came as plain text, Markdown or JSON."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from surefoot.grounding.tokens import Token, tokenize
from surefoot.grounding.words import Lexicon, script
from surefoot.jsonable import Json
from surefoot.text.folding import plain

BULLET = re.compile(r"\s*(?:[-*+•|]|\d{1,2}[.)、])\s+")
_MARKUP = re.compile(
    r"(?<!\*)\*{3,}+\w{0,8}@|</?[a-zA-Z]{1,10} ?/?>|(?<![a-zA-Z0-9])_{1,3}|_{1,3}(?![a-zA-Z0-9])"
)
_END = re.compile(r"""[。!?]+["')]?|\.(?<!\.[a-z]\.)["')]?\s""")
_TYPED_END = re.compile(r"""(?:[。!?！？]+["'”’)*_]*|\.(?<!\.[a-z]\.)["'”’)*_]*\s)\s*""")
# Of a reply's letters, at least this share is in words known to the pack of its language.
_KNOWN_SHARE = 0.3
# A reply of more words than this has one of its language's function words.
_TERSE = 6
_FUNCTION_WORDS = (
    "perfect", "is", "did", "did_after", "will", "may", "me", "you", "pronoun", "determiner", "ask",
    "preposition", "vague",
)  # fmt: skip
_BREAKS = frozenset(",;:—–|()")


@dataclass(slots=True, eq=False, repr=False)
class Sentence:
    text: str
    tokens: list[Token]
    lead: "Sentence | None" = None
    """The line that opens the list in which this one stands."""
    roles: set[str] = field(default_factory=set)
    clauses: list[list[Token]] = field(default_factory=list)
    """Each but the first starts with the mark or the conjunction that opens it."""

    @property
    def asks(self) -> bool:
        return self.text.endswith("?")

    def has(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)

    def words(self, token: Token) -> str:
        return self.text[token.start : token.end]


def read_reply(reply: str, lexicon: Lexicon) -> list[Sentence]:
    """A reply as sentences, each linked to the line that opens its list."""
    sentences: list[Sentence] = []
    lead = None
    for line in _unwrapped(reply).splitlines():
        bullet = BULLET.match(line)
        body = _MARKUP.sub(" ", line[bullet.end() :] if bullet else line)
        found = _read_line(html.unescape(body), lexicon)
        for sentence in found:
            sentence.lead = lead if bullet else None
            sentences.append(sentence)
        if found and not bullet:
            lead = None if found[-1].text.endswith((".", "!", "。")) else found[-1]
    return sentences


def as_typed(line: str) -> list[str]:
    """A line cut into its sentences, with every character kept."""
    start = bullet.end() if (bullet := BULLET.match(line)) else 0
    ends = [end.end() for end in _TYPED_END.finditer(line, start)]
    return [line[a:b] for a, b in pairwise([0, *ends, len(line)]) if a < b]


def is_readable(sentences: list[Sentence], lexicon: Lexicon) -> bool:
    """Whether the text is in a pack's language, and does not merely share a few words with it."""
    words = [t for s in sentences for t in s.tokens if t.kind == "word" and t.text[0].isalpha()]
    foreign = sum(script(word.text[0]) not in lexicon.scripts for word in words)
    known = sum(len(word.text) for word in words if word.roles or word.thing)
    if len(words) > _TERSE and not any(word.has(*_FUNCTION_WORDS) for word in words):
        return False
    return 10 * foreign < len(words) and known >= _KNOWN_SHARE * sum(len(w.text) for w in words)


def _read_line(line: str, lexicon: Lexicon) -> list[Sentence]:
    return [
        _sentence(text, lexicon)
        for part in _END.sub("\\g<0>\n", plain(line)).split("\n")
        if (text := part.strip())
    ]


def _sentence(text: str, lexicon: Lexicon) -> Sentence:
    tokens = tokenize(text, lexicon)
    sentence = Sentence(text, tokens)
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
