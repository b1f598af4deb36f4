"""Customer phrases with their intents, from CSV, JSON Lines or YAML."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from surefoot.errors import SurefootError
from surefoot.evaluation.files.documents import Document
from surefoot.evaluation.files.records import SUFFIXES, read_records
from surefoot.text.files import BadFile
from surefoot.text.tables import places_of

_TEXT = ("text", "phrase", "example", "utterance", "message", "sentence", "query", "文本", "例句")
_INTENT = ("intent", "tool", "label", "category", "意图", "标签")
_COLUMNS = {"text": _TEXT, "intent": _INTENT}
_KEYS = "an example needs the keys 'text' and 'intent'"


def load_examples(path: str | os.PathLike[str]) -> dict[str, list[str]]:
    """Phrases by intent, as in `@tool(examples=load_examples("intents.csv")["refund"])`.

    A row has a `text` and an `intent`. YAML may instead list the phrases under each intent.
    """
    file = Path(path)
    if file.suffix.lower() not in SUFFIXES:
        raise SurefootError(f"{file}: examples come in {', '.join(SUFFIXES)} files")
    found: dict[str, dict[str, None]] = {}
    spellings: dict[str, str] = {}
    for example, written_text, written_intent in _examples(file):
        text = _checked(example, "text", written_text)
        intent = unicodedata.normalize("NFKC", _checked(example, "intent", written_intent))
        first = spellings.setdefault("".join(filter(str.isalnum, intent.casefold())), intent)
        if first != intent:  # Two spellings would silently split one intent's phrases.
            raise example.error([], f"the intent {intent!r} is spelt {first!r} further up")
        found.setdefault(intent, {})[text] = None
    if not found:
        raise BadFile(file, 1, "the file holds no examples")
    return {intent: list(texts) for intent, texts in found.items()}


def _examples(file: Path) -> Iterator[tuple[Document, object, object]]:
    """Each example, with its text and its intent as they were written."""
    for document in read_records(file, _COLUMNS, required=_COLUMNS):
        if isinstance(document.value, dict):
            for intent in document.value:
                hint = f"list the phrases of {intent}, each after '- '"
                yield from ((one, one.value, intent) for one in document.part(intent).entries(hint))
            continue
        for record in document.entries(_KEYS):
            if not isinstance(record.value, dict):
                raise record.error([], _KEYS)
            values = list(record.value.values())
            fields = {name: values[at] for name, at in places_of(_COLUMNS, record.value).items()}
            yield record, fields.get("text"), fields.get("intent")


def _checked(example: Document, name: str, value: object) -> str:
    if not isinstance(value, str | None):
        raise example.error([], f"the {name} must be text: put it in double quotes")
    if not value or value.isspace():
        raise example.error([], f"the {name} is missing: {_KEYS}")
    return " ".join(value.split())
