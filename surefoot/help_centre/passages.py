"""Cutting an article into passages, each of which is searched in parts and quoted whole."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from surefoot.help_centre.layout import Block
from surefoot.text.punctuation import PUNCTUATION, asks

_SENTENCE = re.compile(r".+?(?:[.!?]\s+|[。！？\n]|\Z)", re.DOTALL)
_STEP = re.compile(r"\D{0,8}(\d{1,2})(?!\d)")
_ENTRY_START = re.compile(r"\n(?=\S)")
_LONGEST_PART = 700
# Three answers of this length fit in what a model is shown of a result.
_LONGEST_ANSWER = 2400
_LONGEST_LEAD_IN = 300
_MORE = "[…]"


@dataclass(frozen=True)
class Passage:
    heading: str
    text: str
    """What is searched."""
    answer: str
    """What is quoted: the text, and all that goes with it."""


@dataclass(frozen=True, eq=False)
class Article:
    title: str
    link: str
    keywords: str
    """Other words that it is to be found by."""
    passages: tuple[Passage, ...]

    def quote(self, passage: Passage) -> str:
        heading = ": ".join(filter(None, [self.title, passage.heading]))
        return "\n".join(filter(None, [heading, passage.answer, self.link]))


@dataclass
class _Section:
    heading: str = ""
    level: int = 0
    blocks: list[str] = field(default_factory=list)
    above: "_Section | None" = None

    @property
    def step(self) -> int | None:
        found = _STEP.match(self.heading)
        return int(found[1]) if found and not asks(self.heading) else None

    @property
    def path(self) -> str:
        """Its heading, after those above it that say what it is about."""
        return ": ".join(filter(None, [self.above.path if self.above else "", self.heading]))


def sentences_of(text: str) -> list[str]:
    return _SENTENCE.findall(text)


def passages_of(blocks: Iterable[Block]) -> Iterator[Passage]:
    sections = _joined_steps(_sections(blocks))
    for at, section in enumerate(sections):
        answers = _answers(section.blocks)
        for number, (text, answer) in enumerate(answers, 1):
            if number == len(answers):
                answer = _with_what_it_announces(answer, sections, at)
            for part in _packed(sentences_of(text), _LONGEST_PART, ""):
                yield Passage(section.path, part.strip(), answer)


def _sections(blocks: Iterable[Block]) -> list[_Section]:
    sections = [current := _Section()]
    for block in blocks:
        if not block.level:
            current.blocks.append(block.text)
            continue
        while current.above and current.level >= block.level:
            current = current.above
        if block.text:
            sections.append(current := _Section(block.text, block.level, [], current))
    return sections


def _joined_steps(sections: list[_Section]) -> list[_Section]:
    """Headings that count up from 1 are the steps of the section above them."""
    joined, counted = sections[:1], 0
    for at, section in enumerate(sections[1:], 1):
        following = sections[at + 1].step if at + 1 < len(sections) else None
        is_first = section.step == 1 and following == 2 and section.above is joined[-1]
        if is_first or (counted and section.step == counted + 1):
            joined[-1].blocks += [section.heading, *section.blocks]
            counted = section.step or 0
        else:
            joined.append(section)
            counted = 0
    return joined


def _with_what_it_announces(answer: str, sections: list[_Section], at: int) -> str:
    """A lead-in is no answer alone, so the sections that it leads to are quoted with it."""
    lead_in, is_announcing = sections[at], _leads_in(answer)
    for following in range(at + 1, len(sections)):
        section = sections[following]
        text = "\n".join([section.heading, *section.blocks])
        if following == at + 1:
            is_steps = any(block.startswith("1. ") for block in section.blocks[:2])
            is_steps = is_steps and len(answer) <= _LONGEST_LEAD_IN
            if not (is_announcing or (is_steps and section.above is lead_in)):
                break
        elif section.level <= lead_in.level:
            break
        if len(answer) + len(text) > _LONGEST_ANSWER:
            room = max(_LONGEST_ANSWER - len(answer), _LONGEST_PART)
            start, *rest = _packed(_pieces(text), room, "\n")
            more = rest or following + 1 < len(sections)
            return f"{answer}\n{start}" + f"\n{_MORE}" * bool(more)
        answer += f"\n{text}"
    return answer


def _answers(blocks: list[str]) -> list[tuple[str, str]]:
    """A section's text, and how it is quoted. One that is too long for a chat is cut up."""
    whole = "\n".join(blocks)
    if len(whole) <= _LONGEST_ANSWER:
        return [(whole, whole)] if whole else []
    units: list[list[str]] = []
    for block in blocks:
        is_list = re.match(r"(\d+\.|-) ", block)
        if units and (is_list or _leads_in(units[-1][-1])):
            units[-1].append(block)
        else:
            units.append([block])
    answers = []
    for text in _packed(("\n".join(unit) for unit in units), _LONGEST_ANSWER, "\n"):
        first, *rest = _packed(_pieces(text), _LONGEST_ANSWER, "\n")
        # The first line is a list's lead-in or a table's header, which every part needs.
        opening = first.partition("\n")[0]
        opening = f"{opening}\n" * (len(opening) <= _LONGEST_LEAD_IN) + f"{_MORE}\n"
        for number, part in enumerate([first, *rest]):
            answers.append(
                (part, opening * (number > 0) + part + f"\n{_MORE}" * (number < len(rest)))
            )
    return answers


def _leads_in(text: str) -> bool:
    return text[-1] in PUNCTUATION.colons


def _pieces(text: str) -> Iterator[str]:
    """Entries, rows and paragraphs. Only one that is too long is cut, between its sentences."""
    for entry in _ENTRY_START.split(text):
        yield from map(str.rstrip, _packed(sentences_of(entry), _LONGEST_ANSWER, ""))


def _packed(pieces: Iterable[str], longest: int, joint: str) -> list[str]:
    parts: list[str] = []
    for piece in pieces:
        if parts and len(parts[-1]) + len(piece) <= longest:
            parts[-1] += joint + piece
        else:
            parts.append(piece)
    return parts
