"""PDF and Word files, whose libraries come with the `documents` extra."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import mammoth  # type: ignore[import-untyped]
import pdfplumber
from lxml import etree  # type: ignore[import-untyped]

from surefoot.help_centre.pages import Page, from_fragment

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_HIDDEN_RUNS = (
    "//w:r[w:rPr/*[self::w:vanish or self::w:dstrike][not(@w:val='0' or @w:val='false')]]"
)
_STEPS = "//w:p/w:pPr[w:numPr[not(w:ilvl/@w:val > 0)] or w:pStyle/@w:val='ListNumber']"
_STYLES = "p[style-name='Title'] => h1:fresh\np[style-name='List Number'] => ol > li:fresh"
_STEP = re.compile("(<li>)?\ue000(\\d+)\ue000")
_ENTRY = re.compile(r"[-•●▪] |\d+[.)] ")
_LARGER, _SMALLER = 1.12, 0.87
"""A heading's size, and a superscript's, against that of the text."""


def from_word(path: Path) -> list[Page]:
    tidied = io.BytesIO()
    with ZipFile(path) as source, ZipFile(tidied, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            target.writestr(name, _as_shown(data) if name == "word/document.xml" else data)
    no_image = mammoth.images.img_element(lambda image: {})
    html = mammoth.convert_to_html(tidied, style_map=_STYLES, convert_image=no_image).value
    html = _STEP.sub(lambda step: f'<li value="{step[2]}">' if step[1] else "", html)
    return [from_fragment(html)]


def _as_shown(document: bytes) -> bytes:
    """Mammoth keeps hidden text, and starts a list again after a picture, so mend both first."""
    root, names = etree.fromstring(document, etree.XMLParser(resolve_entities=False)), {"w": _WORD}
    for run in root.xpath(_HIDDEN_RUNS, namespaces=names):
        run.getparent().remove(run)
    steps: Counter[str] = Counter()
    for style in root.xpath(_STEPS, namespaces=names):
        listed = style.xpath("concat(w:numPr/w:numId/@w:val, w:pStyle/@w:val)", namespaces=names)
        steps[listed] += 1
        style.addnext(etree.XML(f'<r xmlns="{_WORD}"><t>\ue000{steps[listed]}\ue000</t></r>'))
    return bytes(etree.tostring(root))


def from_pdf(path: Path) -> list[Page]:
    with pdfplumber.open(path) as pdf:
        sizes = Counter(round(char["size"], 1) for page in pdf.pages for char in page.chars)
        if not sizes:
            raise ValueError("it has no text: a scan needs OCR first")
        [(usual, _)] = sizes.most_common(1)
        ranks = sorted((size for size in sizes if size > usual * _LARGER), reverse=True)
        page = from_fragment("".join(html for p in pdf.pages for html in _pdf_page(p, ranks)))
        scans = (p.page_number for p in pdf.pages if p.images and not p.chars)
        page.gaps = [f"page {number} is a picture, which needs OCR" for number in scans]
    return [page]


def _pdf_page(page: Any, heading_sizes: list[float]) -> Iterator[str]:
    """A PDF has only characters at places, so its structure is told from sizes and gaps."""
    rules = [rule for rule in page.lines + page.rects if rule["height"] < 2]
    grounds = page.images + [s for s in page.rects + page.curves if s["fill"] and not _is_white(s)]
    links = page.hyperlinks

    def is_seen(one: dict[str, Any]) -> bool:
        if one["object_type"] != "char":
            return True
        is_blank = _is_white(one) and not any(_is_within(one, _box(g)) for g in grounds)
        return not (is_blank or _is_struck(one, rules))

    page = page.filter(is_seen)
    tables = [table for table in page.find_tables() if len(table.rows) > 1 < len(table.columns)]
    waiting, last_bottom, last_tag = list(tables), 0.0, ""
    words = page.extract_words(use_text_flow=True, keep_blank_chars=True, extra_attrs=["size"])
    for line in _lines(words):
        first = line[0]
        if table := next((table for table in tables if _is_within(first, table.bbox)), None):
            if table in waiting:
                waiting.remove(table)
                yield f"</{last_tag or 'p'}>{_pdf_table(table.extract())}"
                last_tag = ""
            continue
        size = round(max(word["size"] for word in line), 1)
        tag = f"h{min(heading_sizes.index(size) + 1, 6)}" if size in heading_sizes else "p"
        text = "".join(_pdf_words(line, size))
        for link in [one for one in links if one["top"] < _middle(first) < one["bottom"]]:
            text += f" ({escape(link['uri'])})" * (link["uri"] not in text)
        if tag != last_tag or first["top"] - last_bottom > 0.7 * size:
            yield f"</{last_tag or 'p'}><{tag}>"
        yield "<br>" * bool(_ENTRY.match(text) or " | " in text) + f"{text}\n"
        last_bottom, last_tag = max(word["bottom"] for word in line), tag
    yield f"</{last_tag or 'p'}>"


def _lines(words: list[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    numbers = [0]
    for before, word in pairwise(words):
        is_level = word["top"] < before["bottom"] - 2 and before["top"] < word["bottom"] - 2
        numbers.append(numbers[-1] + (not is_level))
    for _, line in groupby(zip(numbers, words, strict=False), key=lambda pair: pair[0]):
        yield [word for _, word in line]


def _pdf_words(line: list[dict[str, Any]], size: float) -> Iterator[str]:
    end = line[0]["x0"]
    for word in line:
        gap, text, end = word["x0"] - end, escape(word["text"]), word["x1"]
        yield " | " if gap > 2 * size else " " * (gap > 0.15 * size)
        yield f"<sup>{text}</sup>" if word["size"] < size * _SMALLER else text


def _pdf_table(rows: list[list[str | None]]) -> str:
    # A ruled table of two columns often has no header, and is clear without one.
    cells = ["th" if at == 0 and len(row) > 2 else "td" for at, row in enumerate(rows)]
    lines = (
        "<tr>" + "".join(f"<{cell}>{escape(text or '')}</{cell}>" for text in row) + "</tr>"
        for cell, row in zip(cells, rows, strict=True)
    )
    return f"<table>{''.join(lines)}</table>"


def _is_within(word: dict[str, Any], box: tuple[float, float, float, float]) -> bool:
    left, top, right, bottom = box
    return bool(left <= word["x0"] <= right and top <= _middle(word) <= bottom)


def _middle(word: dict[str, Any]) -> float:
    return float(word["top"] + word["bottom"]) / 2


def _box(shape: dict[str, Any]) -> tuple[float, float, float, float]:
    return shape["x0"], shape["top"], shape["x1"], shape["bottom"]


def _is_white(shape: dict[str, Any]) -> bool:
    return shape["non_stroking_color"] in (1, (1,), (1, 1, 1), (0, 0, 0, 0))


def _is_struck(char: dict[str, Any], rules: list[dict[str, Any]]) -> bool:
    middle, margin = (char["x0"] + char["x1"]) / 2, 0.3 * char["height"]
    return any(
        rule["x0"] < middle < rule["x1"]
        and char["top"] + margin < rule["top"] < char["bottom"] - margin
        for rule in rules
    )
