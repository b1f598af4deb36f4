"""The commands that only look."""

from typing import TYPE_CHECKING, Any

import click

from surefoot.cli.target import every_session, json_option, with_agent
from surefoot.cli.terminal import print_json, print_table, printable

if TYPE_CHECKING:
    from surefoot import Agent, Step

_TIME = "%Y-%m-%d %H:%M UTC"

limit_option = click.option(
    "--limit", type=click.IntRange(1), default=50, show_default=True, help="At most this many."
)


@click.command()
@with_agent
@click.option("--user", help="Only this user's.")
@limit_option
@json_option
def sessions(agent: "Agent", user: str | None, limit: int, as_json: bool) -> None:
    """List the latest sessions."""
    found = agent.sync.sessions(limit, user_id=user)
    if as_json:
        print_json(found)
        return
    rows = ((s.id, s.user_id, s.status, s.steps, f"{s.updated_at:{_TIME}}") for s in found)
    print_table(("session", "user", "status", "steps", "updated"), rows, "No sessions.")


@click.command()
@with_agent
@click.argument("session")
@json_option
def show(agent: "Agent", session: str, as_json: bool) -> None:
    """Show a session's transcript and steps."""
    state = agent.sync.state(session)
    messages = agent.sync.messages(session, user_id=state.user_id)
    steps = agent.sync.history(session)
    if as_json:
        print_json({"state": state, "messages": messages, "steps": steps})
        return
    click.echo(printable(f"{session}: {state.status}, user {state.user_id}\n"))
    # Turn n is heard as message 2n - 1, and answered as message 2n.
    lines = (((m.id + 1) // 2, m.role, m.text or f"[{m.button}]") for m in messages)
    print_table(("turn", "from", "text"), lines, "No messages.")
    click.echo()
    print_steps(steps)


def print_steps(steps: "list[Step]") -> None:
    headings = ("step", "turn", "node", "next", "reason", "by", "calls", "ms")
    print_table(headings, map(_row, steps), "No steps.")
    for step in steps:
        for fault in _faults(step):
            click.echo(printable(f"Step {step.number}: {fault}"))


def _faults(step: "Step") -> list[str]:
    """What the host's functions and the models raised. The log leaves these messages out."""
    answers: list[Any] = [exchange.output or {} for exchange in step.exchanges]
    found = (a.get("error") or a.get("refusal", a).get("detail") for a in answers)
    return list(filter(None, found))


def _row(step: "Step") -> tuple[object, ...]:
    why = step.decision
    asked = (e for e in step.exchanges if e.kind in ("tool", "model"))
    calls = "; ".join(f"{e.name} {e.input}" if e.kind == "tool" else e.name for e in asked)
    return step.number, step.turn, step.node, why.verdict, why.reason, why.by, calls, step.ms


@click.command()
@with_agent
@click.argument("session", required=False)
@json_option
def audit(agent: "Agent", session: str | None, as_json: bool) -> None:
    """Report edited or missing evidence, in one session or all. Exits with 1 if there is any."""
    chosen = [session] if session else every_session(agent)
    faults = [(name, fault) for name in chosen for fault in agent.sync.audit(name)]
    if as_json:
        print_json([{"session": name, "fault": fault} for name, fault in faults])
    else:
        whole = f"The evidence is whole. Sessions checked: {len(chosen)}."
        print_table(("session", "fault"), faults, whole)
    click.get_current_context().exit(1 if faults else 0)


@click.command()
def graph() -> None:
    """Print the state machine as a Mermaid diagram. It is the same for every agent."""
    from surefoot.graph.transitions import mermaid

    click.echo(mermaid())


COMMANDS = (sessions, show, audit, graph)
