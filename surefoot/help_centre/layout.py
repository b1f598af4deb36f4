"""Laying HTML out as the plain text of a chat.

Converters to Markdown leave marks that a chat would show, and run a superscript into its figure.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from bs4.element import NavigableString, PageElement, Tag

from surefoot.help_centre.pages import opens_a_panel
from surefoot.text.punctuation import PUNCTUATION, asks

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_QUESTION = 7
"""The level of a heading that is one only by its looks, such as the summary of a panel."""
_BLOCKS = frozenset({
    *_HEADINGS, "html", "body", "main", "article", "section", "header", "footer", "aside", "div",
    "form", "fieldset", "p", "blockquote", "address", "center", "figure", "figcaption", "hr",
    "details", "summary", "ul", "ol", "li", "dl", "dt", "dd", "pre", "table", "tr", "td", "th",
})  # fmt: skip
_HEADS_A_SECTION = ("h2", "h3", "h4", "details", "button")
_LINE_BREAK = "\0"
_WIDE = f"[\u3040-\u9fff{PUNCTUATION.wide_marks}]"
_WRAPPED_WIDE = re.compile(rf"(?<={_WIDE})\n(?={_WIDE})")
_WHOLE_PRICE = re.compile(r"[$£€¥] ?\d+(,\d{3})*\.?$")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_FILE_NAME = re.compile(r".*\.(png|jpe?g|gif|svg|webp)|image", re.I)
_WIDEST_SPAN = 100


@dataclass(frozen=True)
class Block:
    """A paragraph, a list, a table or a piece of code."""

    text: str
    level: int = 0
    """Above 0 for a heading. A heading with no text ends the section of the one before."""


@dataclass(frozen=True)
class Layout:
    address_of: Callable[[str], str]
    """Makes a link's target into an address that a customer can follow."""

    def blocks(self, nodes: Iterable[PageElement]) -> Iterator[Block]:
        run: list[PageElement] = []
        for node in nodes:
            if isinstance(node, Tag) and _is_block(node):
                yield from self._paragraph(run)
                yield from self._block(node)
                run = []
            else:
                run.append(node)
        yield from self._paragraph(run)

    def _paragraph(self, run: list[PageElement]) -> Iterator[Block]:
        text = " ".join(_WRAPPED_WIDE.sub("", self._inline(run)).split())
        if text := "\n".join(filter(None, map(str.strip, text.split(_LINE_BREAK)))):
            parts = [node for node in run if node.get_text().strip()]
            is_bold = len(parts) == 1 and getattr(parts[0], "name", "") in ("b", "strong")
            yield Block(text, _QUESTION * (is_bold and asks(text[-1])))

    def _block(self, tag: Tag) -> Iterator[Block]:
        if tag.name in _HEADINGS or tag.name in ("summary", "dt", "button"):
            blocks = [Block(self._line(tag), _HEADINGS.get(tag.name, _QUESTION))]
        elif tag.name == "pre":
            for line_break in tag.find_all("br"):
                line_break.replace_with("\n")
            blocks = [Block(tag.get_text().strip("\n").rstrip())]
        elif tag.name == "ol" or (tag.name == "ul" and not tag.find(_HEADS_A_SECTION)):
            blocks = [Block("\n".join(self._entries(tag)))]
        elif tag.name == "table" and not tag.find(["table", "h1", "h2"]):
            blocks = [Block("\n".join(self._rows(tag)))]
        else:
            blocks = list(self.blocks(tag.children))
            is_label = opens_a_panel(tag) or "admonition-title" in tag.get_attribute_list("class")
            if len(blocks) == 1 and is_label and asks(blocks[0].text[-1:]):
                blocks = [Block(blocks[0].text, _QUESTION)]
            elif len(blocks) > 1 and blocks[0].level == _QUESTION:
                blocks.append(Block("", _QUESTION))
        yield from (block for block in blocks if block.text or block.level == _QUESTION)

    def _text(self, tag: Tag) -> str:
        return "\n".join(block.text for block in self.blocks(tag.children) if block.text)

    def _line(self, tag: Tag) -> str:
        return " ".join(self._text(tag).split())

    def _entries(self, tag: Tag) -> Iterator[str]:
        number = _number(tag, "start", 1)
        for entry in tag.children:
            if isinstance(entry, Tag) and entry.name == "li":
                number = _number(entry, "value", number)
                if text := self._text(entry):
                    yield f"{_marker(tag, number)} " + text.replace("\n", "\n   ")
                    number += 1
            else:  # Editors put a sublist beside its entry, and not inside it.
                yield from ("   " + b.text.replace("\n", "\n   ") for b in self.blocks([entry]))

    def _rows(self, table: Tag) -> Iterator[str]:
        """Each cell goes with its column's header, since a chat can't line columns up."""
        if table.caption:
            yield self._line(table.caption)
        headers: dict[int, str] = {}
        grid: dict[int, dict[int, str]] = {}
        rows, is_head = table.find_all("tr"), True
        for at, row in enumerate(rows):
            cells, texts, column = row.find_all(["td", "th"]), grid.setdefault(at, {}), 0
            for cell in cells:
                while column in texts:
                    column += 1
                text, width = self._line(cell), min(_number(cell, "colspan", 1), _WIDEST_SPAN)
                for below in range(min(_number(cell, "rowspan", 1), _WIDEST_SPAN) or 1):
                    covered = dict.fromkeys(range(column, column + (width or 1)), text)
                    grid.setdefault(at + below, {}).update(covered)
            is_head = is_head and at < len(rows) - 1 and all(_is_header(c, at) for c in cells)
            if is_head:
                for column, text in texts.items():
                    above = headers.get(column, "")
                    headers[column] = text if above == text else f"{above} {text}".strip()
            elif any(texts.values()):
                yield " | ".join(
                    f"{headers[column]}: {text}" if headers.get(column) else text
                    for column, text in sorted(texts.items())
                    if text or not headers
                )

    def _inline(self, nodes: Iterable[PageElement]) -> str:
        parts = [""]
        for node in nodes:
            if isinstance(node, Tag):
                parts.append(self._marked_up(node, "".join(parts[-4:])[-20:]))
            elif type(node) is NavigableString:  # Comments are of its subclasses.
                parts.append(node)
        return "".join(parts)

    def _marked_up(self, tag: Tag, before: str) -> str:
        text = self._inline(tag.children)
        if tag.name == "br":
            return _LINE_BREAK
        if tag.name == "iframe":
            return f" {self.address_of(str(tag.get('src', '')))} "
        if tag.name == "img":
            described = str(tag.get("alt", ""))
            return "" if _FILE_NAME.fullmatch(described) else described
        if tag.name == "button" and tag.parent and tag.parent.name in ("div", "body", "main"):
            return ""
        if tag.name == "a" and (address := self.address_of(str(tag.get("href", "")))):
            return text if address == text.strip() or not text.strip() else f"{text} ({address})"
        if tag.name == "sup" and text.strip()[:1].isdigit():
            if str(tag.next_sibling).startswith(("/", "\N{FRACTION SLASH}")):
                return f" {text}"
            return _superscript(text.strip(), before, is_link=tag.a is not None)
        if tag.name == "sub" and text[:1].isdigit() and before[-1:].isdigit():
            return f"_{text}"
        return text


def _superscript(text: str, before: str, *, is_link: bool) -> str:
    """Cents, a footnote or a power. None of them may become more digits of the figure before."""
    if is_link:
        return f"[{text}]"
    if re.fullmatch(r"\d\d", text) and _WHOLE_PRICE.search(before):
        return text if before.endswith(".") else f".{text}"
    return f"^{text}" if before[-1:].isdigit() else text.translate(_RAISED)


def _is_block(tag: Tag) -> bool:
    if tag.name == "button":
        return opens_a_panel(tag) and tag.parent is not None and tag.parent.name != "p"
    return tag.name in _BLOCKS or (tag.name != "a" and tag.find(_is_named_a_block) is not None)


def _is_named_a_block(tag: Tag) -> bool:
    return tag.name in _BLOCKS


def _is_header(cell: Tag, row: int) -> bool:
    """A header cell or, in the first row, one that is all bold."""
    if cell.name == "th" or cell.find_parent("thead"):
        return True
    bold = "".join(part.get_text(strip=True) for part in cell.find_all(["b", "strong"]))
    return row == 0 and bold == cell.get_text(strip=True)


def _marker(tag: Tag, number: int) -> str:
    if (kind := str(tag.get("type"))) in ("a", "A") and 0 < number <= 26:
        return f"{chr(ord(kind) + number - 1)}."
    return f"{number}." if tag.name == "ol" else "-"


def _number(tag: Tag, attribute: str, default: int) -> int:
    given = str(tag.get(attribute, "")).strip()
    return int(given) if given.isdecimal() else default
