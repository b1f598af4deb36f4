"""Options that several commands share."""

import getpass
from collections.abc import Iterable
from datetime import datetime, timedelta

import click

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def moment(text: str) -> datetime | timedelta:
    """`7d` for a length of time back from now, or else an ISO date or time."""
    try:
        if text[-1:] in _UNITS:
            return timedelta(**{_UNITS[text[-1]]: float(text[:-1])})
        return datetime.fromisoformat(text)
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not like 2031-05-17, 2031-05-17T09:00, 12h or 7d") from None


def named_values(flag: str, given: Iterable[str]) -> dict[str, str]:
    """The values of an option that is written `NAME=VALUE`."""
    if not all("=" in pair for pair in given):
        raise click.UsageError(f"Write each {flag} as NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in given)


limit_option = click.option(
    "--limit", type=click.IntRange(1), default=50, show_default=True, help="At most this many."
)
offset_option = click.option("--offset", type=click.IntRange(0), default=0, help="Skip this many.")
since_option = click.option(
    "--since", type=moment, help="From this date, or such as 12h or 7d ago."
)
user_option = click.option("--user", "user_id", help="Only this user's.")
language_option = click.option("--language", help="The reader's language, such as zh.")
by_option = click.option("--by", default=getpass.getuser, help="Who acts.  [default: your login]")
model_timeout_option = click.option(
    "--model-timeout",
    type=click.FloatRange(0, min_open=True),
    default=120,
    show_default=True,
    help="Seconds for one answer. The agent's own calls keep its limits.",
)
