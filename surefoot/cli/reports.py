"""The commands for a manager: the ledger, and the figures."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from surefoot.cli.options import (
    language_option,
    limit_option,
    offset_option,
    since_option,
    user_option,
)
from surefoot.cli.target import json_option, with_agent
from surefoot.cli.terminal import duration, print_json, print_table, printable, when

if TYPE_CHECKING:
    from surefoot import Agent
    from surefoot.checkpoints.ledger import WriteRecord


@click.command()
@with_agent
@user_option
@click.option("--search", help="Parts of its arguments, or of any message in its session.")
@click.option("--tool", help="Only this tool's.")
@click.option("--state", help="started, accepted, done, failed or unknown.")
@since_option
@limit_option
@offset_option
@language_option
@json_option
def writes(agent: "Agent", as_json: bool, **filters: Any) -> None:
    """List the ledger's writes, newest first, with who approved or settled each."""
    found = agent.sync.writes(**filters)
    if as_json:
        print_json(found)
    else:
        print_writes(found)


def print_writes(found: "list[WriteRecord]") -> None:
    def signed(by: str | None, at: datetime | None) -> str:
        return f"{by}, {when(at)}" if by and at else ""

    rows = (
        (
            when(write.at),
            write.session_id or "",
            write.user_id or "",
            write.summary,
            write.state,
            signed(", ".join(write.approved_by), write.approved_at),
            signed(write.settled_by, write.settled_at),
        )
        for write in found
    )
    headings = ("at", "session", "user", "what", "state", "approved by", "settled by")
    print_table(headings, rows, "No writes.")


@click.command()
@with_agent
@since_option
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
def report(agent: "Agent", since: Any, as_json: bool, as_csv: bool) -> None:
    """Print a manager's figures."""
    found = agent.sync.report(since)
    if as_json:
        print_json(found)
        return
    if as_csv:
        click.echo("\n".join(map(printable, found.to_csv().splitlines())))
        return
    click.echo(
        f"Sessions: {found.sessions}. Finished with no person: {found.finished_alone}. "
        f"Needed staff: {found.needed_staff}. Unfinished: {found.unfinished}.\n"
        f"Gave up waiting: {found.abandoned}. Tokens: {found.tokens}. Model cost: {found.cost:.4f}."
    )
    writes = [(tool, *pair) for tool, states in found.writes.items() for pair in states.items()]
    decisions = [(by, *pair) for by, made in found.decisions.items() for pair in made.items()]
    waits = [
        (
            kind,
            w.closed,
            *map(duration, (w.median, w.p90, w.longest)),
            w.open,
            duration(w.oldest_open),
        )
        for kind, w in found.waits.items()
    ]
    tables: dict[tuple[str, ...], list[Any]] = {
        ("outcome", "sessions"): list(found.outcomes.items()),
        ("handoff", "times"): list(found.handoffs.items()),
        ("review", "times"): list(found.reviews.items()),
        ("refusal", "times"): list(found.refusals.items()),
        ("reviewer's objection", "times"): list(found.objections.items()),
        ("colleague", "decision", "times"): decisions,
        ("write", "state", "times"): writes,
        ("paid by", "argument", "currency", "sum"): [list(vars(p).values()) for p in found.paid],
        ("waits", "closed", "median", "p90", "longest", "open", "oldest open"): waits,
        ("not covered", "times"): list(found.not_covered.items()),
        ("no article", "times"): list(found.no_article.items()),
    }
    for headings, rows in tables.items():
        if rows:
            click.echo()
            print_table(headings, rows, "")


COMMANDS = (writes, report)
