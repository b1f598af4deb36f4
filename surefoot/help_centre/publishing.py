"""Whether an article is for customers, by what site generators and help desks say of it."""

import os
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from dateutil.parser import isoparse
from pathspec import GitIgnoreSpec

from surefoot.errors import DefinitionError
from surefoot.help_centre.markdown import front_matter
from surefoot.text.files import BadFile, read_text

_HIDES = ("draft", "is_draft", "hidden", "unlisted", "private", "internal", "archived", "headless")
_SHOWS = ("published", "is_published", "publish", "public", "visible")
_STATES = ("status", "state", "visibility", "audience")
_DATES = ("publishdate", "expirydate")
FIELDS = (*_HIDES, *_SHOWS, *_STATES, *_DATES, "user_segment_id")

_NO = ("false", "no", "n", "off", "0")
# Freshdesk gives a draft the status 1.
_WITHHELD = (*_HIDES, "unpublished", "staff", "agents", "review", "in review", "deleted", "1")


def why_unpublished(fields: Mapping[str, Any]) -> str:
    """The field that withholds the article, or "" if none does."""
    for name in FIELDS:
        value = str(fields.get(name, "")).strip().lower()
        if value not in ("", "none", "null") and (
            (name in (*_HIDES, "user_segment_id") and value not in _NO)
            or (name in _SHOWS and value in _NO)
            or (name in _STATES and value in _WITHHELD)
            or (name == "publishdate" and _moment(value) > datetime.now(UTC))
            or (name == "expirydate" and _moment(value) <= datetime.now(UTC))
        ):
            return f"it is marked {name}: {value}"
    build = fields.get("build") or fields.get("_build")
    is_unbuilt = isinstance(build, dict) and str(build.get("render")).lower() in ("never", "false")
    return "it is marked render: never" * is_unbuilt


def why_section_is_unpublished(index: Path) -> str:
    """Hugo hands the `cascade` of a section's `_index.md` down to all of its pages."""
    try:
        cascade = front_matter(read_text(index))[0].get("cascade")
        rules = cascade if isinstance(cascade, list) else [cascade]
        reasons = (why_unpublished(rule) for rule in rules if isinstance(rule, dict))
        return next((f"in {index.name}, {reason}" for reason in reasons if reason), "")
    except (OSError, ValueError, BadFile):
        return ""  # The file is also read as an article, and its fault is named then.


def withheld_by_mkdocs(root: Path) -> Callable[[str], bool]:
    """A test of whether `mkdocs.yml`, in the folder or beside it, withholds the file at a path."""
    for config in filter(Path.is_file, [root / "mkdocs.yml", root.parent / "mkdocs.yml"]):
        try:
            settings = dict(yaml.load(read_text(config), yaml.BaseLoader) or {})
        except (yaml.YAMLError, ValueError, BadFile) as error:
            raise DefinitionError(f"can't tell from {config} which are drafts: {error}") from error
        docs = f"{config.parent / settings.get('docs_dir', 'docs')}{os.sep}"
        listed = f"{settings.get('draft_docs', '')}\n{settings.get('exclude_docs', '')}"
        return partial(_is_listed, docs, GitIgnoreSpec.from_lines(listed.splitlines()))
    return lambda path: False


def _is_listed(docs: str, patterns: GitIgnoreSpec, path: str) -> bool:
    return path.startswith(docs) and patterns.match_file(path.removeprefix(docs))


def next_change(fields: Mapping[str, Any]) -> list[datetime]:
    """The moments to come at which the article is published or expires."""
    moments = (_moment(str(fields[name])) for name in _DATES if fields.get(name))
    return [moment for moment in moments if moment > datetime.now(UTC)]


def _moment(text: str) -> datetime:
    try:
        moment = isoparse(text.upper())
    except ValueError as error:
        raise ValueError(f"the date {text!r} is not written as 2025-01-31") from error
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
