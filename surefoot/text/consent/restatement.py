"""What a reply may repeat of the write that waits, without making it another write."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from surefoot.jsonable import Json, leaves
from surefoot.text.language import Language
from surefoot.text.phrases import Phrases, Span, has, literal, merge, segment
from surefoot.text.writing import MARKS, is_number, split_words

ACTION, THING, CURRENCY = "action:", "thing:", "currency:"
CANCEL = ACTION + "cancel"

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_GROUPING = re.compile(r",(?=\d{3}(?!\d))")
_IDENTIFIES = re.compile(r"([a-z]{4,})_(?:id|name)")


@dataclass(frozen=True)
class Offer:
    """The write on the customer's screen, in the packs' terms."""

    action: frozenset[str]
    """What it does, such as `action:refund`."""
    verb: str
    """The first word of the tool's name."""
    target: frozenset[str]
    """What the tool's name says it is done to."""
    things: frozenset[str]
    """Everything that the tool, its arguments or the question name."""
    currencies: frozenset[str]
    mentioned: frozenset[str]
    """Every action that the tool or the question names."""
    screen: str
    """The words of the question and of the values, as `holds` searches them."""
    shown: frozenset[str]
    """The words of the question."""
    value_words: frozenset[str]
    """The words of its values, ids aside."""
    prefixes: frozenset[str]
    """The letters that its ids start with."""
    phrases: Phrases
    """Its values, as `value`, and where no pack knows them, the words of the tool's name (`own`),
    the question's `verb` and the "room" of an argument `room_id` (`subject`)."""

    def holds(self, words: Sequence[str]) -> bool:
        """Whether the question or a value has these words in a row."""
        return _in_a_row(words) in self.screen


def named(spans: Sequence[Span], family: str) -> frozenset[str]:
    """The kinds of these spans that belong to one family."""
    return frozenset(kind for span in spans for kind in span.kinds if kind.startswith(family))


def describe(
    question: str,
    args: Mapping[str, Json],
    tool: str,
    languages: Sequence[Language],
    books: Sequence[Phrases],
) -> Offer:
    """What a confirmation proposes, in the terms that an answer is held against."""
    shown = split_words(question, languages).words
    name = split_words(_HUMP.sub(" ", tool), languages).words
    in_question, in_name = segment(shown, books), segment(name, books)
    in_args = segment(split_words(_HUMP.sub(" ", " ".join(args)), languages).words, books)
    # Only the first verb counts: `cancel_refund` does not refund.
    actions = (named([span], ACTION) for span in (*in_name, *in_question))
    given = (leaf for leaf in leaves(dict(args)) if not isinstance(leaf, bool | None))
    values = [words for leaf in given if (words := split_words(str(leaf), languages).words)]
    own_words = [literal(name[s.start : s.end], "own") for s in in_name if not s.kinds]
    unknown = (noun for noun in _subjects(args) if not segment([noun], books)[0].kinds)
    own_words += [literal([noun], "subject") for noun in unknown]
    action = next(filter(None, actions), frozenset())
    if not action:
        own_words += _offered_verb(shown, in_question)
    own_words += _opening_verb(shown, in_question)
    own_words += [literal(name[:1], "verb")] if name and has(in_name[:1], "no", "doubt") else []
    return Offer(
        action=action,
        verb=name[0] if name else "",
        target=named(in_name, THING),
        things=named([*in_name, *in_args, *in_question], THING),
        currencies=named(in_question, CURRENCY),
        mentioned=named([*in_name, *in_question], ACTION),
        screen="".join(map(_in_a_row, [shown, *values])),
        shown=frozenset(shown),
        value_words=frozenset(word for value in values if _shape(value) != "id" for word in value),
        prefixes=frozenset(value[0] for value in values if _shape(value) == "id"),
        phrases=merge([*_value_phrases(values, shown), *own_words]),
    )


def _in_a_row(words: Sequence[str]) -> str:
    # A difference of -1,016.63 is a refund of 1016.63.
    plain = (_GROUPING.sub("", word).lstrip("-") for word in words)
    return f" {' '.join(plain)} "


def _offered_verb(shown: list[str], spans: list[Span]) -> list[Phrases]:
    """The "freeze" of "shall I freeze the card?", if the question offers only one thing."""
    verbs = [span for before, span in pairwise(spans) if before.any_of("offer")]
    if len(verbs) != 1 or verbs[0].kinds or not shown[verbs[0].start].isalpha():
        return []
    return [literal([shown[verbs[0].start]], "verb")]


def _opening_verb(shown: list[str], spans: list[Span]) -> list[Phrases]:
    """The "move" of "Move you to Plus?", known as a verb by the object that follows it."""
    is_verb = bool(spans) and not spans[0].kinds and has(spans[1:2], "object")
    return [literal(shown[:1], "verb")] if is_verb else []


def _subjects(args: Mapping[str, Json]) -> Iterator[str]:
    """What the arguments identify. Other names, such as `express`, may be options left off."""
    for key, value in args.items():
        if isinstance(value, dict):
            yield from _subjects(value)
        elif value and (found := _IDENTIFIES.fullmatch(key)):
            yield found[1]


def _value_phrases(values: list[list[str]], shown: list[str]) -> Iterator[Phrases]:
    shapes = Counter(map(_shape, values))
    for value in values:
        if shapes[_shape(value)] == 1:
            yield literal(value, "value")
            continue
        # Two values of one shape could be swapped, so each needs the word that led up to it.
        for start in range(1, len(shown)):
            if shown[start : start + len(value)] == value and shown[start - 1] not in MARKS:
                yield literal([shown[start - 1], *value], "value")


def _shape(value: list[str]) -> str:
    if len(value) <= 2 and is_number(value[-1]):
        return "id" if len(value) == 2 else "number"
    return "text"
