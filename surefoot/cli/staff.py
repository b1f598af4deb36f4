"""The staff's commands."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from surefoot.cli.options import by_option, language_option, limit_option, named_values, user_option
from surefoot.cli.reports import print_writes
from surefoot.cli.target import json_option, with_agent
from surefoot.cli.terminal import duration, print_json, print_table, printable

if TYPE_CHECKING:
    from surefoot import Agent, Pending, Turn


def as_staff(act: Callable[..., "Turn"]) -> Callable[..., None]:
    """Give a command `--by`, and print the turn that it brings about."""

    @by_option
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
@click.option("--queue", help="Only this queue's. '' is the cases that have none.")
@user_option
@click.option("--kind", help="review, handoff or unknown_outcome.")
@click.option("--owner", help="Only this colleague's. '' is the cases that nobody has claimed.")
@click.option("--search", help="Parts of any message, a queue, a reason or an id.")
@language_option
@json_option
def inbox(agent: "Agent", as_json: bool, **filters: Any) -> None:
    """List what waits for staff, oldest first. A * marks a case as unread."""
    cases = agent.sync.inbox(**filters)
    if as_json:
        print_json(cases)
    else:
        _print_cases(cases, "Nothing waits for staff.")


def _print_cases(cases: "list[Pending]", if_empty: str) -> None:
    def row(case: "Pending") -> tuple[str, ...]:
        now = datetime.now(UTC)
        age = duration((now - (case.opened_at or now)).total_seconds()) + " *" * case.unread
        why = ", ".join(case.brief.reasons if case.brief else [])
        if case.brief and case.brief.approvals > 1:
            why += f" ({len(case.brief.approved_by)} of {case.brief.approvals})"
        desk, latest = (
            (case.queue or "", case.owner or "", age),
            case.latest.text if case.latest else "",
        )
        return case.session_id, case.id, case.kind, *desk, why, case.summary, latest

    headings = ("session", "pending", "kind", "queue", "owner", "age", "why", "what", "latest")
    print_table(headings, map(row, cases), if_empty)


@click.command()
@with_agent
@click.argument("pending")
@language_option
@json_option
def case(agent: "Agent", pending: str, language: str | None, as_json: bool) -> None:
    """Explain one case: why it waits or how it ended, and its customer's record."""
    from surefoot.text.templates import show

    file = agent.sync.case(pending, language=language)
    if as_json:
        print_json(file)
        return
    _print_cases([file.case], "")
    notes, brief = list(file.why), file.case.brief
    notes += [f"Attached: {file.url}" for file in (brief.attachments if brief else ())]
    if brief and brief.repeat:
        notes.append(brief.repeat)
    if brief and brief.approvals > 1:
        so_far = ", ".join(brief.approved_by) or "none"
        notes.append(f"It needs {brief.approvals} approvals. So far: {so_far}.")
    if file.ending:
        notes.append(f"It {file.ending}")
    if file.offer:
        notes.append(f"The offer {file.offer.id} waits for the customer: {file.offer.summary}")
    notes += [f"Looked up: {read.summary}: {show(read.result)}" for read in file.lookups]
    notes += [f"Note by {note.by}: {note.text}" for note in file.notes]
    click.echo(printable("\n".join(["", *notes, "", "The customer's recent writes:"])))
    print_writes(file.writes)
    click.echo("\nTheir other open cases:")
    _print_cases(file.other_cases, "None.")


def on_a_case(act: Callable[..., "Pending"]) -> click.Command:
    """Make a command that takes a case and `--by`, and prints the case as it leaves it."""

    @click.command()
    @with_agent
    @click.argument("session")
    @click.argument("pending")
    @by_option
    @json_option
    @wraps(act)
    def run(agent: "Agent", as_json: bool, **options: Any) -> None:
        case = act(agent, **options)
        if as_json:
            print_json(case)
        else:
            _print_cases([case], "")

    return run


@on_a_case
@click.option("--force", is_flag=True, help="Take it from the colleague who has it.")
def claim(agent: "Agent", session: str, pending: str, by: str, force: bool) -> Any:
    """Take a case, so that nobody else can answer it."""
    return agent.sync.claim(session, pending, by=by, force=force)


@on_a_case
def release(agent: "Agent", session: str, pending: str, by: str) -> Any:
    """Give a claimed case back to its queue."""
    return agent.sync.release(session, pending, by=by)


@on_a_case
def mark_read(agent: "Agent", session: str, pending: str, by: str) -> Any:
    """Clear a case's unread mark."""
    return agent.sync.mark_read(session, pending, by=by)


@click.command()
@with_agent
@click.argument("session")
@click.argument("pending")
@click.option("--approve/--reject", default=None, help="The verdict.  [required]")
@click.option("--arg", "args", multiple=True, metavar="NAME=VALUE", help="Approve this instead.")
@click.option("--reason", help="Why. The customer reads it.")
@as_staff
def review(
    agent: "Agent",
    session: str,
    pending: str,
    approve: bool | None,
    args: tuple[str, ...],
    **rest: Any,
) -> Any:
    """Approve or reject a call that waits for review."""
    if approve is None:
        raise click.UsageError("Give --approve or --reject.")
    changed = named_values("--arg", args)
    return agent.sync.review(session, pending, approve=approve, args=changed, **rest)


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
@click.option(
    "--expects-answer/--expects-no-answer",
    default=None,
    help="Leave their next message to staff.  [default: after a question]",
)
@as_staff
def reply(agent: "Agent", session: str, text: str, **options: Any) -> Any:
    """Write to the customer as staff."""
    return agent.sync.reply(session, text, **options)


@click.command()
@with_agent
@click.argument("session")
@click.option("--pending", help="End only the handoff with this id.")
@as_staff
def hand_back(agent: "Agent", session: str, pending: str | None, by: str) -> Any:
    """End a handoff, so that the agent answers again."""
    return agent.sync.hand_back(session, by=by, pending_id=pending)


@click.command()
@with_agent
@click.argument("session")
@click.argument("text")
@by_option
def note(agent: "Agent", session: str, text: str, by: str) -> None:
    """Leave a note that only staff can read."""
    agent.sync.note(session, text, by=by)
    click.echo("Done.")


COMMANDS = (inbox, case, claim, release, mark_read, note, review, settle, reply, hand_back)
