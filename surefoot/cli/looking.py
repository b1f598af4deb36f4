"""The commands that inspect sessions, and change nothing."""

from typing import TYPE_CHECKING, Any

import click

from surefoot.cli.options import limit_option, moment, offset_option, since_option, user_option
from surefoot.cli.target import every_session, json_option, with_agent
from surefoot.cli.terminal import print_json, print_table, printable, when

if TYPE_CHECKING:
    from surefoot import Agent, Message, Step


@click.command()
@with_agent
@user_option
@click.option("--search", help="Parts of any message, a queue, a reason or an id.")
@click.option("--figure", help="Those behind a figure of the report, such as refusals:shipped.")
@since_option
@click.option("--until", type=moment, help="Begun before this date.")
@click.option("--tool", help="With a request for this tool.")
@click.option("--outcome", help="With a request that ended so, such as refused.")
@click.option("--reason", help="With this reason code, or an objection by this rule.")
@click.option("--failure", help="With an exception, a timeout or a model_outage.")
@limit_option
@offset_option
@json_option
def sessions(agent: "Agent", as_json: bool, **filters: Any) -> None:
    """List the latest sessions, or search them."""
    found = agent.sync.sessions(**filters)
    if as_json:
        print_json(found)
        return
    rows = (
        (
            s.id,
            s.user_id,
            s.status,
            s.steps,
            when(s.updated_at),
            f"{s.outcome} {s.reason}",
            s.first_message,
        )
        for s in found
    )
    headings = ("session", "user", "status", "steps", "updated", "outcome", "first message")
    print_table(headings, rows, "No sessions.")


@click.command()
@with_agent
@click.argument("session")
@click.option("--step", "number", type=click.IntRange(1), help="Show this step in full.")
@json_option
def show(agent: "Agent", session: str, number: int | None, as_json: bool) -> None:
    """Show a session's transcript and steps."""
    state, messages = agent.sync.state(session), agent.sync.transcript(session)
    steps = agent.sync.history(session)
    if number:
        _print_step(steps, number, as_json)
        return
    if as_json:
        print_json({"state": state, "messages": messages, "steps": steps})
        return
    click.echo(printable(f"{session}: {state.status}, user {state.user_id}\n"))
    # Turn n has the incoming message 2n - 1, and the reply 2n.
    lines = (((m.id + 1) // 2, m.by or m.role, _said(m)) for m in messages)
    print_table(("turn", "from", "text"), lines, "No messages.")
    click.echo()
    print_steps(steps)


def _said(message: "Message") -> str:
    if message.action:
        return f"[{message.action} at {when(message.at)}] {message.args or ''} {message.text}"
    links = [attachment.url for attachment in message.attachments]
    return "\n".join(filter(None, [message.text, *links])) or f"[{message.button}]"


def _print_step(steps: "list[Step]", number: int, as_json: bool) -> None:
    from surefoot.checkpoints.changes import replaced

    if number > len(steps):
        raise click.UsageError(f"The session has steps 1 to {len(steps)}.")
    step, before = steps[number - 1], replaced(steps[:number])[number]
    if as_json:
        print_json({"step": step, "before": before})
        return
    print_steps([step])
    about = {"at": step.at and when(step.at), "trace": step.trace_id}
    click.echo(", ".join(f"{name} {value}" for name, value in about.items() if value))
    for failure in step.failures:
        click.echo(printable(f"\n{failure.traceback}"))
    for exchange in step.exchanges:
        click.echo(printable(f"\n{exchange.kind} {exchange.name}"))
        prompt = exchange.input.get("messages", []) if exchange.kind == "model" else []
        lines = [(m["role"], f"{m.get('content') or ''} {m.get('tool_calls', '')}") for m in prompt]
        rows = [*(lines or [("input", exchange.input)]), ("answer", exchange.output)]
        print_table(("from", "text"), rows, "")
    click.echo()
    changes = ((path, before[path], value) for path, value in step.changes.items())
    print_table(("state", "before", "after"), changes, "The state did not change.")


def print_steps(steps: "list[Step]") -> None:
    from surefoot.checkpoints.tallies import objections

    headings = ("step", "turn", "node", "next", "reason", "by", "calls", "ms")
    print_table(headings, map(_row, steps), "No steps.")
    for step in steps:
        notes = [
            f"the reviewer objects ({o.code}): {o.message}"
            if o.kind == "reviewer"
            else f"{o.kind} {o.code} by {o.rule or 'Surefoot'}"
            for o in objections(step)
        ]
        notes += [f"{f.kind.replace('_', ' ')} in {f.name}" for f in step.failures]
        if step.procedure and step.node == "ask_user":
            tries = f", try {step.procedure.attempt}" if step.procedure.attempt > 1 else ""
            notes.append(f"waits at {' > '.join(step.procedure.path)}{tries}")
        for note in notes + _faults(step):
            click.echo(printable(f"Step {step.number}: {note}"))


def _faults(step: "Step") -> list[str]:
    """What the host's functions and the models raised. The log leaves these messages out."""
    answers: list[Any] = [exchange.output or {} for exchange in step.exchanges]
    found = (a.get("error") or a.get("refusal", a).get("detail") for a in answers)
    return list(filter(None, found))


def _row(step: "Step") -> tuple[object, ...]:
    why = step.decision
    forms = {"tool": "{0.name} {0.input}", "model": "{0.name}", "review": "review of {0.name}"}
    calls = "; ".join(forms[e.kind].format(e) for e in step.exchanges if e.kind in forms)
    calls += f" ({', '.join(step.models)})" if step.models else ""
    return (
        step.number,
        step.turn,
        step.node,
        why.verdict,
        why.reason,
        why.person or why.by,
        calls,
        step.ms,
    )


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
