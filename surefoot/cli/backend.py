"""The commands for the backend's events: a notice, or the end of a write."""

from typing import TYPE_CHECKING

import click

from surefoot.cli.target import json_option, with_agent
from surefoot.cli.terminal import print_json, printable

if TYPE_CHECKING:
    from surefoot import Agent, Turn


@click.command()
@with_agent
@click.argument("session")
@click.argument("text")
@click.option("--user", required=True, help="Whose session it is.")
@json_option
def notify(agent: "Agent", session: str, text: str, user: str, as_json: bool) -> None:
    """Write to a customer, in a new session if need be."""
    _show(agent.sync.notify(session, text, user_id=user), as_json)


@click.command()
@with_agent
@click.argument("reference")
@click.option("--ok/--failed", default=None, help="How the write ended.")
@click.option("--message", help="A line for the customer.")
@json_option
def complete(
    agent: "Agent", reference: str, ok: bool | None, message: str | None, as_json: bool
) -> None:
    """End a write that is under way, as its webhook would."""
    if ok is None:
        raise click.UsageError("Give --ok or --failed.")
    if turn := agent.sync.complete(reference, ok=ok, message=message):
        _show(turn, as_json)
    else:
        click.echo("null" if as_json else "Noted. No session waits on that reference.")


def _show(turn: "Turn", as_json: bool) -> None:
    if as_json:
        print_json(turn)
    else:
        click.echo(printable(turn.text))


COMMANDS = (notify, complete)
