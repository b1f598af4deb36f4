"""Reading a folder of Markdown, text and HTML articles into passages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from bs4 import BeautifulSoup, Tag
from markdown_it import MarkdownIt

from surefoot.errors import DefinitionError
from surefoot.text.files import BadFile, read_text
from surefoot.text.templates import show

_MARKDOWN, _HTML = (".md", ".markdown"), (".html", ".htm")
SUFFIXES = (*_MARKDOWN, ".txt", *_HTML)

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = ("p", "div", "section", "ul", "ol", "dl", "table", "pre", "blockquote", "details")
_LINES = ("li", "tr", "br", "dt", "dd", "summary")
_FURNITURE = ("head", "title", "script", "style", "template", "nav", "footer", "aside", "form")
# Marks of the layout, from Unicode's private area, while the text's own spacing is tidied.
_HEADING, _BREAK, _LINE = "\ue000", "\ue001", "\ue002"
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_SENTENCE = re.compile(r".+?(?:[.!?]\s+|[。！？\n]|\Z)", re.DOTALL)
_WRAPPED_HAN = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])")
_LONGEST_TITLE = 100
# A passage is quoted whole, so it must be short enough for a chat.
_LONGEST_PASSAGE = 700


@dataclass(frozen=True)
class Passage:
    path: str
    """The article's file, relative to the folder."""
    title: str
    heading: str
    text: str
    url: str
    """The address that the article gives for itself, if any."""
    keywords: str
    """Other words that the article is to be found by."""


def read_folder(folder: Path) -> list[Passage]:
    """Every passage of every article under the folder. Hidden files and other kinds are skipped."""
    if not folder.is_dir():
        raise DefinitionError(f"articles needs a folder or a retriever; {folder} is no folder")
    passages: list[Passage] = []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        is_hidden = any(part.startswith((".", "~$")) for part in name.parts)
        if path.is_file() and path.suffix.lower() in SUFFIXES and not is_hidden:
            try:
                passages += _read_article(path, name.as_posix())
            except (OSError, BadFile) as error:
                raise DefinitionError(f"can't read an article: {error}") from error
    if not passages:
        raise DefinitionError(f"{folder} has no article with text in it: {', '.join(SUFFIXES)}")
    return passages


def sentences_of(text: str) -> list[str]:
    return _SENTENCE.findall(text)


def _read_article(path: Path, name: str) -> Iterator[Passage]:
    text, about = read_text(path), {}
    if path.suffix.lower() in _MARKDOWN:
        if found := _FRONT_MATTER.match(text):
            text, about = text[found.end() :], _front_matter(found[1], path)
        blocks, _ = _from_html(MarkdownIt().enable("table").render(text))
    elif path.suffix.lower() in _HTML:
        blocks, about = _from_html(text)
    else:
        blocks = _from_text(text)
    title = str(about.get("title") or path.stem.replace("-", " ").replace("_", " "))
    if len(blocks) > 1 and blocks[0].startswith(_HEADING) and not about.get("title"):
        title = blocks.pop(0)[1:]
    url, keywords = show(about.get("url")), show(about.get("keywords"))
    for heading, body in _sections(blocks):
        for part in _cut(body):
            yield Passage(name, title, heading * (heading != title), part, url, keywords)


def _front_matter(text: str, path: Path) -> dict[str, Any]:
    try:
        fields = yaml.safe_load(text.replace("\N{NO-BREAK SPACE}", " "))
    except yaml.YAMLError as error:
        raise BadFile(path, 1, f"the front matter is not YAML: {error}") from error
    return {k: v for k, v in fields.items() if v} if isinstance(fields, dict) else {}


def _from_text(text: str) -> list[str]:
    """Paragraphs. A short first line is the title, and a line that opens a list entry is kept."""
    title, _, rest = text.strip().partition("\n")
    is_title = len(title) <= _LONGEST_TITLE and not title.rstrip().endswith((".", "。", ","))
    body = re.sub(r"\A\s*[=-]{3,}", "", rest) if is_title else text
    body = re.sub(r"\n\s*\n", _BREAK, body)
    body = re.sub(r"\n\s*(?=[-*•] |\d+[.)] )", _LINE, body)
    return _blocks(f"{_HEADING}{title}{_BREAK}" * is_title + body)


def _from_html(html: str) -> tuple[list[str], dict[str, Any]]:
    page, about = BeautifulSoup(html, "html.parser"), {}
    if page.title and not page.h1:
        about["title"] = " ".join(page.title.get_text().split())
    if canonical := page.select_one("link[rel=canonical][href]"):
        about["url"] = str(canonical["href"])
    if keywords := page.select_one("meta[name=keywords][content]"):
        about["keywords"] = str(keywords["content"])
    body = page.main or page.article or page
    for tag in [*body.find_all(_FURNITURE), *body.select("[hidden]")]:
        tag.extract()
    for tag in body.find_all():
        _mark(tag)
    return _blocks(body.get_text()), about


def _mark(tag: Tag) -> None:
    """Put a tag's share of the layout into its text."""
    if tag.name in (*_HEADINGS, *_BLOCKS):
        is_entry = tag.find_parent("li") is not None
        tag.insert_before(" " if is_entry else _BREAK + _HEADING * (tag.name in _HEADINGS))
        tag.insert_after(" " if is_entry else _BREAK)
    elif tag.name == "li" and tag.parent and tag.parent.name == "ol":
        tag.insert_before(f"{_LINE}{len(tag.find_previous_siblings('li')) + 1}. ")
    elif tag.name in _LINES:
        tag.insert_before(_LINE + "- " * (tag.name == "li"))
    elif tag.name in ("td", "th") and tag.find_previous_sibling():
        tag.insert_before(" | ")
    elif tag.name == "a" and (href := str(tag.get("href"))).startswith("http"):
        tag.insert_after(f" ({href})" * (href != tag.get_text()))


def _blocks(marked: str) -> list[str]:
    tidy = " ".join(_WRAPPED_HAN.sub("", marked).split())
    blocks = (
        "\n".join(filter(None, map(str.strip, block.split(_LINE)))) for block in tidy.split(_BREAK)
    )
    return [block.replace(f"{_HEADING} ", _HEADING) for block in blocks if block.strip(_HEADING)]


def _sections(blocks: list[str]) -> Iterator[tuple[str, str]]:
    sections: list[tuple[str, list[str]]] = [("", [])]
    for block in blocks:
        if block.startswith(_HEADING):
            sections.append((block[1:], []))
        else:
            sections[-1][1].append(block)
    return ((heading, "\n".join(body)) for heading, body in sections if body)


def _cut(text: str) -> list[str]:
    parts = [""]
    for sentence in sentences_of(text):
        if parts[-1] and len(parts[-1]) + len(sentence) > _LONGEST_PASSAGE:
            parts.append("")
        parts[-1] += sentence
    return [part.strip() for part in parts]
