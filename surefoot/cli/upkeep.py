"""The commands for a scheduler, and for a request to be forgotten."""

from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from surefoot.cli.target import json_option, with_agent
from surefoot.cli.terminal import print_json, printable

if TYPE_CHECKING:
    from surefoot import Agent


def _age(context: click.Context, option: click.Parameter, days: float | None) -> timedelta | None:
    # Unlike click's own range, this test refuses "nan".
    if days is not None and not 0 <= days <= 36_500:
        raise click.BadParameter("must be from 0 to 36500")
    return None if days is None else timedelta(days=days)


_age_option = partial(click.option, type=float, callback=_age)


@click.command()
@with_agent
@json_option
def sweep(agent: "Agent", as_json: bool) -> None:
    """Finish abandoned turns and expire old pauses. Exits with 1 if a session can't be served."""
    swept = agent.sync.sweep()
    if as_json:
        print_json(swept)
    else:
        counts = f"Finished {swept.finished}, expired {swept.expired}, announced {swept.announced}."
        click.echo(counts)
    if swept.failed:
        raise click.ClickException(printable(f"could not serve: {', '.join(swept.failed)}"))


@click.command()
@with_agent
@click.argument("session", required=False)
@click.option("--user", help="Forget all of this user's sessions.")
@json_option
def forget(agent: "Agent", session: str | None, user: str | None, as_json: bool) -> None:
    """Delete a session, or all of a user's. Limits still count what was granted."""
    if (session is None) == (user is None):
        raise click.UsageError("Give either SESSION or --user.")
    if session is not None:
        agent.sync.forget(session)
        _report(1, as_json)
    if user is not None:
        _report(agent.sync.forget_user(user), as_json)


@click.command()
@with_agent
@_age_option("--days", required=True, help="How long a session must have been idle.")
@_age_option("--ledger-days", help="Also delete their ledger rows past this age.")
@json_option
def purge(agent: "Agent", days: timedelta, ledger_days: timedelta | None, as_json: bool) -> None:
    """Forget old sessions in which nothing waits."""
    _report(agent.sync.purge(days, ledger_older_than=ledger_days), as_json)


@click.command()
@with_agent
@click.argument("language")
@click.option("--out", default=".", type=Path, help="Where to make the pack's folder.")
def translate(agent: "Agent", language: str, out: Path) -> None:
    """Write a model's translations out as a pack, for a person to correct and ship."""
    import asyncio

    from surefoot.translation.pack import write_pack

    folder, unchanged = asyncio.run(write_pack(agent._worker, language, out))
    click.echo(printable(f"Wrote {folder}. Have it reviewed, and add it to the agent's languages."))
    for text in unchanged:
        click.echo(printable(f"Left as it was: {text}"))


def _report(count: int, as_json: bool) -> None:
    if as_json:
        print_json({"forgotten": count})
    else:
        click.echo(f"Sessions forgotten: {count}.")


COMMANDS = (sweep, forget, purge, translate)
