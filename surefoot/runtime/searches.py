"""Checking the filters that staff search with."""

from datetime import UTC, datetime, timedelta
from typing import Any, get_args

from surefoot.checkpoints import inbox, sessions
from surefoot.checkpoints.tallies import SessionOutcome
from surefoot.errors import SurefootError
from surefoot.runtime.arguments import checked_count, optional_id
from surefoot.state import CaseKind


def inbox_filters(queue: Any, user_id: Any, kind: Any, owner: Any, search: Any) -> inbox.Filters:
    return inbox.Filters(
        queue=_text("queue", queue),
        user_id=optional_id("user_id", user_id),
        kind=_one_of("kind", kind, get_args(CaseKind)),
        owner=_text("owner", owner),
        search=_text("search", search),
    )


def session_filters(
    user_id: Any, search: Any, since: Any, until: Any, tool: Any, outcome: Any, reason: Any
) -> sessions.Filters:
    return sessions.Filters(
        user_id=optional_id("user_id", user_id),
        search=_text("search", search),
        since=checked_time("since", since),
        until=checked_time("until", until),
        tool=_text("tool", tool),
        outcome=_one_of("outcome", outcome, get_args(SessionOutcome)),
        reason=_text("reason", reason),
    )


def checked_page(limit: Any, offset: Any) -> tuple[int, int]:
    return checked_count("limit", limit, 1), checked_count("offset", offset, 0)


def checked_time(name: str, value: Any) -> datetime | None:
    """A moment, or a length of time back from now. One with no time zone is in the server's."""
    if value is None:
        return None
    if not isinstance(value, datetime | timedelta):
        raise SurefootError(f"{name} must be a datetime or a timedelta, not {value!r}")
    try:
        return datetime.now(UTC) - value if isinstance(value, timedelta) else value.astimezone(UTC)
    except (OverflowError, ValueError) as error:
        raise SurefootError(f"{name} is out of range: {value}") from error


def _text(name: str, value: Any) -> str | None:
    return "" if value == "" else optional_id(name, value)


def _one_of(name: str, value: Any, known: tuple[str, ...]) -> str | None:
    if value is not None and value not in known:
        raise SurefootError(f"{name} must be one of {', '.join(known)}, not {value!r}")
    return None if value is None else str(value)
