"""An FAQ, or a help desk's export, as CSV or JSON. Each entry is an article."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from surefoot.help_centre.markdown import from_cell
from surefoot.help_centre.pages import Page, from_fragment
from surefoot.help_centre.publishing import FIELDS, why_unpublished
from surefoot.text.files import read_text
from surefoot.text.punctuation import asks
from surefoot.text.tables import key_of, read_table

_COLUMNS = {
    "question": ("question", "questions", "q", "title", "name", "问题", "질문"),
    "answer": (
        "answer", "answers", "a", "acceptedanswer", "body", "content", "response", "text",
        "description", "答案", "回答", "답변",
    ),
    "url": ("html_url", "url", "link"),
    "keywords": ("keywords", "label_names"),
    **{name: (name,) for name in FIELDS},
}  # fmt: skip


def from_csv(path: Path) -> list[Page]:
    return [_page(row) for _, row in read_table(path, _COLUMNS, ["question", "answer"])]


def from_json(path: Path) -> list[Page]:
    text = read_text(path)
    sources = filter(str.strip, text.split("\n")) if path.suffix.lower() == ".jsonl" else [text]
    try:
        # Numbers stay as they were written, so 4.50 keeps its zero.
        data = [json.loads(source, parse_int=str, parse_float=str) for source in sources]
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON: {error}") from error
    if not (pages := [_page(entry) for entry in _entries(data, {})]):
        raise ValueError("no entry has a 'question' and an 'answer', or a 'title' and a 'body'")
    return pages


def _entries(data: Any, inherited: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The entries at any depth. Those of an unpublished category are unpublished too."""
    if isinstance(data, list):
        for item in data:
            yield from _entries(item, inherited)
    elif isinstance(data, dict):
        given = {key_of(key): value for key, value in data.items()}
        entry = {
            column: given[name]
            for column, names in _COLUMNS.items()
            for name in reversed(names)
            if name in given
        } | inherited
        if why_unpublished(entry):
            inherited = {name: entry[name] for name in FIELDS if name in entry}
        inner = [found for value in data.values() for found in _entries(value, inherited)]
        yield from inner
        is_half = given.keys() & {"question", "answer", "q", "a", "body"}
        if not inner and (is_half or entry.keys() >= {"question", "answer"}):
            yield entry
        for key, value in data.items():
            if asks(key) and isinstance(value, str):
                yield {"question": key, "answer": value, **inherited}


def _page(entry: dict[str, Any]) -> Page:
    question, answer = _text(entry.get("question")), _text(entry.get("answer"))
    page = from_cell(answer.strip()) if question.strip() else from_fragment("")
    return Page(page.body, entry | {"title": question.strip() or answer[:40]})


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(_text, value))
    # This is how schema.org's FAQPage gives an answer.
    return _text(value.get("text")) if isinstance(value, dict) else str(value or "")
