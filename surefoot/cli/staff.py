"""The staff's commands."""

import getpass
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from surefoot.cli.looking import limit_option
from surefoot.cli.target import json_option, with_agent
from surefoot.cli.terminal import print_json, print_table, printable

if TYPE_CHECKING:
    from surefoot import Agent, Turn


def as_staff(act: Callable[..., "Turn"]) -> Callable[..., None]:
    """Give a command `--by`, and print the turn that it brings about."""

    @click.option("--by", default=getpass.getuser, help="Who acts.  [default: your login]")
    @json_option
    @wraps(act)
    def run(agent: "Agent", as_json: bool, **options: Any) -> None:
        turn = act(agent, **options)
        if as_json:
            print_json(turn)
        else:
            click.echo(printable(f"The customer is told: {turn.text}" if turn.text else "Done."))

    return run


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
@as_staff
def review(agent: "Agent", session: str, pending: str, approve: bool | None, by: str) -> Any:
    """Approve or reject a call that waits for review."""
    if approve is None:
        raise click.UsageError("Give --approve or --reject.")
    return agent.sync.review(session, pending, approve=approve, by=by)


@click.command()
@with_agent
@click.argument("session")
@click.argument("pending")
@click.option("--happened/--did-not-happen", default=None, help="As the backend shows.  [required]")
@as_staff
def settle(agent: "Agent", session: str, pending: str, happened: bool | None, by: str) -> Any:
    """Say whether a write of unknown outcome took place."""
    if happened is None:
        raise click.UsageError("Give --happened or --did-not-happen.")
    return agent.sync.settle(session, pending, happened=happened, by=by)


@click.command()
@with_agent
@click.argument("session")
@click.argument("text")
@as_staff
def reply(agent: "Agent", session: str, text: str, by: str) -> Any:
    """Write to the customer as staff."""
    return agent.sync.reply(session, text, by=by)


@click.command()
@with_agent
@click.argument("session")
@as_staff
def hand_back(agent: "Agent", session: str, by: str) -> Any:
    """End a handoff, so that the agent answers again."""
    return agent.sync.hand_back(session, by=by)


COMMANDS = (inbox, review, settle, reply, hand_back)
