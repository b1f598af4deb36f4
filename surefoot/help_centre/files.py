"""Reading a folder into articles, and saying what became of every file."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from html import escape
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urljoin

from surefoot.errors import DefinitionError
from surefoot.help_centre.faq import from_csv, from_json
from surefoot.help_centre.layout import Block, Layout
from surefoot.help_centre.markdown import from_markdown, front_matter
from surefoot.help_centre.pages import Page, from_fragment, from_page
from surefoot.help_centre.passages import Article, passages_of
from surefoot.help_centre.publishing import (
    next_change,
    why_section_is_unpublished,
    why_unpublished,
    withheld_by_mkdocs,
)
from surefoot.text.files import read_text
from surefoot.text.tables import key_of
from surefoot.text.templates import show

_FAQS = (".csv", ".tsv", ".json", ".jsonl")
_ASSETS = (
    ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico", ".mp4", ".webm", ".css",
    ".js", ".map", ".woff", ".woff2", ".ttf",
)  # fmt: skip
# Hidden files, drafts, partials, menus, built copies, and what a browser saves beside a page.
_NOT_ARTICLES = re.compile(
    r"(\.|~\$).*|(_?drafts|_includes|_layouts|_partials|_snippets|_site|node_modules)/|"
    r"(?!_index\.)_[^/]*\.mdx?|SUMMARY\.md|404\.\w+"
)
_LONGEST_TITLE = 100
_LARGEST_FILE = 50_000_000


@dataclass
class FileReport:
    """What became of one file."""

    articles: list[Article] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Why it, or a part of it, can't be used."""
    left_out: list[str] = field(default_factory=list)
    """Why it, or a part of it, is not meant for customers."""
    stamp: tuple[int, ...] = ()
    changes: list[datetime] = field(default_factory=list)
    """The moments at which it is due to be published or to expire."""


class Folder:
    def __init__(self, root: Path, link: str) -> None:
        if not root.is_dir():
            raise DefinitionError(f"articles needs a folder or a retriever; {root} is no folder")
        self.root, self._link = Path(os.path.normpath(root.absolute())), link
        self._is_gitbook = any((root / name).exists() for name in ("SUMMARY.md", ".gitbook"))
        self.files: dict[str, FileReport] = {}
        try:
            self._link_to("a.md")
        except (LookupError, ValueError, AttributeError) as error:
            raise DefinitionError(f"link {link!r} may use only {{path}} and {{slug}}") from error

    @property
    def articles(self) -> list[Article]:
        return [article for report in self.files.values() for article in report.articles]

    def read(self) -> dict[str, FileReport]:
        """Read what has changed since the last time, and return the reports of those files."""
        before, now = self.files, datetime.now(UTC)
        files, is_withheld = {}, withheld_by_mkdocs(self.root)
        for name, stamp, reason in self._walk(str(self.root), "", frozenset()):
            if is_withheld(f"{self.root}{os.sep}{name}"):
                stamp, reason = (), "mkdocs.yml lists it as a draft, or excludes it"
            report = before.get(name)
            if not report or report.stamp != stamp or any(at <= now for at in report.changes):
                report = FileReport(left_out=[reason]) if reason else self._read_file(name)
                report.stamp = stamp
            files[name] = report
        self.files = files
        return {name: report for name, report in files.items() if report is not before.get(name)}

    def _walk(
        self, folder: str, prefix: str, above: frozenset[str]
    ) -> Iterator[tuple[str, tuple[int, ...], str]]:
        """Each file's name, a stamp that changes with it, and any reason to leave it unread."""
        above |= {os.path.realpath(folder)}
        entries = {entry.name: entry for entry in os.scandir(folder)}
        if "_index.md" in entries and (
            why := why_section_is_unpublished(Path(folder, "_index.md"))
        ):
            yield prefix or "./", (), why
            return
        for name, entry in sorted(entries.items()):
            name += "/" * entry.is_dir()
            is_saved_beside = name.endswith("_files/") and any(
                name.removesuffix("_files/") + suffix in entries for suffix in (".html", ".htm")
            )
            if is_saved_beside or _NOT_ARTICLES.fullmatch(name):
                yield prefix + name, (), "by its name, it is not a published article"
            elif name.lower().endswith(_ASSETS):
                yield prefix + name, (), "it is a picture or another part of a site"
            else:
                try:
                    if not entry.is_dir():
                        stat = entry.stat()
                        yield prefix + name, (stat.st_ctime_ns, stat.st_mtime_ns, stat.st_size), ""
                    elif os.path.realpath(entry) not in above:
                        yield from self._walk(entry.path, prefix + name, above)
                except OSError:  # Reading it will name the cause.
                    yield prefix + name, (), ""

    def _read_file(self, name: str) -> FileReport:
        path, report = self.root / name, FileReport()
        try:
            for page in _pages(path):
                self._add(page, name, report)
        except RecursionError:
            return FileReport(problems=["it is nested too deeply"])
        except Exception as error:  # The parsers' errors share no narrower class.
            cause = " ".join(str(error).removeprefix(f"{path}, ").split()) or repr(error)
            return FileReport(problems=[cause])
        if not (report.articles or report.problems or report.left_out):
            report.problems.append("it has no entries")
        return report

    def _add(self, page: Page, name: str, report: FileReport) -> None:
        fields = {key_of(str(key)): value for key, value in page.fields.items()}
        title = " ".join(show(fields.get("title")).split())
        is_entry = name.lower().endswith(_FAQS)
        which = f"{title!r}: " * is_entry
        report.changes += next_change(fields)
        if reason := why_unpublished(fields):
            report.left_out.append(which + reason)
            return
        own = show(fields.get("url")).strip()
        link = own or ("" if is_entry else self._link_to(name))
        blocks = list(Layout(partial(self._address, name, own)).blocks([page.body]))
        if blocks and blocks[0].level and not is_entry:
            is_title = blocks[0].level == 1 or all(b.level != blocks[0].level for b in blocks[1:])
            if blocks[0].text == title or (is_title and not (title and blocks[0].level > 1)):
                heading = blocks.pop(0).text
                title = title or heading
        elif not title and (first := next((b for b in blocks if b.level == 1), None)):
            blocks.remove(first)
            title = first.text
        if self._is_gitbook and not is_entry and (summary := show(fields.get("description"))):
            blocks.insert(0, Block(summary.strip()))  # GitBook shows it under the title.
        file = PurePosixPath(name)
        stem = file.parent.name if file.stem in ("index", "_index", "README") else file.stem
        title = title or re.sub("[-_]", " ", stem or file.stem)
        report.problems += dict.fromkeys(page.gaps)
        if passages := tuple(passages_of(blocks)):
            report.articles.append(Article(title, link, show(fields.get("keywords")), passages))
        else:
            lack = "it lacks a question or an answer" if is_entry else "it has no text to quote"
            report.problems.append(which + lack)

    def _link_to(self, name: str) -> str:
        path = quote(name)
        return self._link.format(path=path, slug=path.removesuffix(PurePosixPath(path).suffix))

    def _address(self, name: str, own: str, target: str) -> str:
        """Where a link in the named file leads. `own` is the address that the file gives itself."""
        scheme, _, rest = (target := target.strip()).partition(":")
        if scheme.lower() in ("mailto", "tel", "sms"):
            return unquote(rest.partition("?")[0])
        if not target or target.startswith("#") or scheme.lower() in ("javascript", "data"):
            return ""
        path, mark, anchor = target.partition("#")
        if not rest and not path.startswith("/") and path.endswith((".md", ".mdx")):
            other = posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(path)))
            return self._link and self._link_to(other) + mark + anchor
        try:
            return urljoin(own or self._link_to(name), target)
        except ValueError:
            return target


def _pages(path: Path) -> list[Page]:
    if (reader := _READERS.get(path.suffix.lower())) is None and not path.is_dir():
        raise ValueError(f"it is none of the kinds that are read: {', '.join(_READERS)}")
    if path.stat().st_size > _LARGEST_FILE:
        raise ValueError(f"it is larger than {_LARGEST_FILE // 1_000_000} MB")
    if reader is None or not path.is_file():
        raise ValueError("it can't be opened")
    return reader(path)


def _markdown(path: Path) -> list[Page]:
    return [from_markdown(read_text(path), is_mdx=path.suffix.lower() == ".mdx")]


def _html(path: Path) -> list[Page]:
    fields, html = front_matter(read_text(path))
    page = from_page(html)
    return [Page(page.body, page.fields | fields)]


def _text(path: Path) -> list[Page]:
    """Paragraphs. A short first line is the title, and a line that opens a list entry is kept."""
    fields, text = front_matter(read_text(path))
    title, _, rest = (text := escape(text.strip())).partition("\n")
    if rest and len(title) <= _LONGEST_TITLE and not title.rstrip().endswith((".", "。", ",")):
        text = f"<h1>{title}</h1>" + re.sub(r"\A\s*[=-]{3,}", "", rest)
    text = re.sub(r"\n[^\S\n]*(?=[-*•]\s|\d+[.)]\s)", "<br>", re.sub(r"\n\s*\n", "<p>", text))
    return [Page(from_fragment(text).body, fields)]


def _document(path: Path) -> list[Page]:
    try:
        from surefoot.help_centre.documents import from_pdf, from_word
    except ImportError as error:
        raise ValueError("PDF and Word need: pip install 'surefoot[documents]'") from error
    try:
        return from_pdf(path) if path.suffix.lower() == ".pdf" else from_word(path)
    except Exception as error:
        raise ValueError(f"it can't be read as a {path.suffix} file: {error!r}") from error


_READERS: dict[str, Callable[[Path], list[Page]]] = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), _markdown),
    **dict.fromkeys((".html", ".htm"), _html),
    ".txt": _text,
    **dict.fromkeys((".csv", ".tsv"), from_csv),
    **dict.fromkeys((".json", ".jsonl"), from_json),
    **dict.fromkeys((".pdf", ".docx"), _document),
}
