"""The staff's commands."""

import getpass
from typing import TYPE_CHECKING

import click

from surefoot.cli.looking import limit_option
from surefoot.cli.target import json_option, with_agent
from surefoot.cli.terminal import print_json, print_table, print_turn

if TYPE_CHECKING:
    from surefoot import Agent

by_option = click.option("--by", default=getpass.getuser, help="Who acts.  [default: your login]")


@click.command()
@with_agent
@limit_option
@click.option("--after", help="The last pending id of the page before.")
@json_option
def inbox(agent: "Agent", limit: int, after: str | None, as_json: bool) -> None:
    """List what waits for staff, oldest first."""
    cases = agent.sync.inbox(limit, after)
    if as_json:
        print_json(cases)
        return
    rows = (
        (c.session_id, c.id, c.kind, ", ".join(c.brief.reasons if c.brief else []), c.summary)
        for c in cases
    )
    print_table(("session", "pending", "kind", "why", "what"), rows, "Nothing waits for staff.")


@click.command()
@with_agent
@click.argument("session")
@click.argument("pending")
@click.option("--approve/--reject", default=None, help="The verdict.  [required]")
@by_option
@json_option
def review(
    agent: "Agent", session: str, pending: str, approve: bool | None, by: str, as_json: bool
) -> None:
    """Approve or reject a call that waits for review."""
    if approve is None:
        raise click.UsageError("Give --approve or --reject.")
    print_turn(agent.sync.review(session, pending, approve=approve, by=by), as_json)


@click.command()
@with_agent
@click.argument("session")
@click.argument("pending")
@click.option(
    "--happened/--did-not-happen", default=None, help="What the backend shows.  [required]"
)
@by_option
@json_option
def settle(
    agent: "Agent", session: str, pending: str, happened: bool | None, by: str, as_json: bool
) -> None:
    """Say whether a write of unknown outcome took place."""
    if happened is None:
        raise click.UsageError("Give --happened or --did-not-happen.")
    print_turn(agent.sync.settle(session, pending, happened=happened, by=by), as_json)


@click.command()
@with_agent
@click.argument("session")
@click.argument("text")
@by_option
@json_option
def reply(agent: "Agent", session: str, text: str, by: str, as_json: bool) -> None:
    """Write to the customer as staff."""
    print_turn(agent.sync.reply(session, text, by=by), as_json)


@click.command()
@with_agent
@click.argument("session")
@by_option
@json_option
def hand_back(agent: "Agent", session: str, by: str, as_json: bool) -> None:
    """End a handoff, so that the agent answers again."""
    print_turn(agent.sync.hand_back(session, by=by), as_json)


COMMANDS = (inbox, review, settle, reply, hand_back)
