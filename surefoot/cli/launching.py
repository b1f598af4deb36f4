"""The commands for running beside staff, and for switching tools."""

from typing import TYPE_CHECKING, Any

import click

from surefoot.cli.options import by_option
from surefoot.cli.staff import as_staff
from surefoot.cli.target import json_option, with_agent
from surefoot.cli.terminal import print_json, print_table, printable

if TYPE_CHECKING:
    from surefoot import Agent
    from surefoot.checkpoints.switches import Switch


@click.command()
@with_agent
@click.argument("session")
@as_staff
def take_over(agent: "Agent", session: str, by: str) -> Any:
    """Silence the agent until the session is handed back."""
    return agent.sync.take_over(session, by=by)


@click.command()
@with_agent
@click.argument("session")
@json_option
def suggest(agent: "Agent", session: str, as_json: bool) -> None:
    """Show what the agent would do now. Nothing is written or sent."""
    found = agent.sync.suggest(session)
    if as_json:
        print_json(found)
        return
    lines = [found.text, *(f"It would call {call.tool}: {call.summary}" for call in found.calls)]
    click.echo(printable("\n".join(filter(None, lines)) or "The agent has nothing to suggest."))


@click.command()
@with_agent
@click.argument("tool")
@click.option("--message", help="What customers who want it are told.")
@by_option
@json_option
def disable(agent: "Agent", tool: str, message: str | None, by: str, as_json: bool) -> None:
    """Switch a tool off on every worker."""
    _print(agent.sync.disable(tool, message=message, by=by), as_json)


@click.command()
@with_agent
@click.argument("tool")
@by_option
@json_option
def enable(agent: "Agent", tool: str, by: str, as_json: bool) -> None:
    """Switch a tool on again."""
    _print(agent.sync.enable(tool, by=by), as_json)


@click.command()
@with_agent
@json_option
def switches(agent: "Agent", as_json: bool) -> None:
    """List who has switched which tool, and when, newest first."""
    _print(agent.sync.switches(), as_json)


def _print(found: "Switch | list[Switch]", as_json: bool) -> None:
    if as_json:
        print_json(found)
        return
    rows = (
        (s.tool, "on" if s.enabled else "off", f"{s.at:%Y-%m-%d %H:%M}", s.by or "", str(s.message))
        for s in (found if isinstance(found, list) else [found])
    )
    print_table(("tool", "switched", "at (UTC)", "by", "message"), rows, "No tool was switched.")


COMMANDS = (take_over, suggest, disable, enable, switches)
