"""The commands that run a recorded session again."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from surefoot.cli.looking import print_steps
from surefoot.cli.options import named_values
from surefoot.cli.target import every_session, json_option, load_object, with_agent
from surefoot.cli.terminal import print_json, print_table, printable

if TYPE_CHECKING:
    from surefoot import Agent

_CAUSES = {
    "code": "The code of the rule {} has changed.\n",
    "backend": "The code of the rule {} is the same, so what it reads has changed.\n",
    "unknown": "The rule {} answers otherwise. Its code, its wording or its data has changed.\n",
}

model_option = click.option("--model", metavar="MODULE:NAME", help="Ask this chat model instead.")


@click.command()
@with_agent
@click.argument("sessions", nargs=-1)
@click.option("--from-step", type=click.IntRange(1), default=1, help="Start at this step.")
@click.option("--fresh-rule", "fresh", multiple=True, help="Run this rule against today's backend.")
@click.option("--fresh-rules", "all_fresh", is_flag=True, help="Run every rule so.")
@json_option
def replay(
    agent: "Agent",
    sessions: tuple[str, ...],
    from_step: int,
    fresh: tuple[str, ...],
    all_fresh: bool,
    as_json: bool,
) -> None:
    """Run today's code over some SESSIONS, or all. Exits with 1 if any differs, or may."""
    names, diverged = sessions or every_session(agent), {}
    changed, uncompared = set[str](), set[str]()
    for name in names:
        found = agent.sync.replay(name, from_step=from_step, fresh_rules=all_fresh or fresh)
        changed.update(found.changed_rules)
        uncompared.update(found.uncompared_rules)
        if step := found.diverged:
            diverged[name] = {
                "step": step.number,
                "node": step.node,
                "diff": found.diff,
                "cause": found.cause,
                "rule": found.rule,
            }
    if as_json:
        doubts = {"changed_rules": sorted(changed), "uncompared_rules": sorted(uncompared)}
        said = {key: rules for key, rules in doubts.items() if rules}
        print_json({"replayed": len(names), "diverged": diverged, **said})
    else:
        for name, where in diverged.items():
            heading = f"{name} differs at step {where['step']} ({where['node']})"
            cause = _CAUSES[str(where["cause"])].format(where["rule"]) if where["rule"] else ""
            click.echo(printable(f"{heading}:\n{where['diff']}\n{cause}"))
        click.echo(f"Replayed {len(names)}, of which {len(diverged)} diverged.")
        for rules, how in ((changed, "Changed"), (uncompared, "Perhaps changed")):
            if rules:
                click.echo(f"{how}, and not run: {', '.join(sorted(rules))}. See --fresh-rule.")
    click.get_current_context().exit(1 if diverged or changed else 0)


@click.command()
@with_agent
@click.argument("session")
@click.argument("step", type=click.IntRange(1))
@click.option("--text", help="Another message for this step's turn.")
@click.option("--slot", "slots", multiple=True, metavar="NAME=VALUE", help="Another slot value.")
@model_option
@json_option
def fork(
    agent: "Agent",
    session: str,
    step: int,
    text: str | None,
    slots: tuple[str, ...],
    model: str | None,
    as_json: bool,
) -> None:
    """Run a session on from STEP with something changed. Writes are simulated."""
    changed = named_values("--slot", slots)
    other_model = load_object(model) if model else None
    found = agent.sync.fork(session, step, text=text, slots=changed, model=other_model)
    if as_json:
        print_json(found)
        return
    print_steps(found.steps)
    for turn in found.turns:
        click.echo(printable(f"\n[{turn.status}] {turn.text}"))
    for missing in dict.fromkeys(f"{e.kind} {e.name} {e.input or ''}" for e in found.unrecorded):
        click.echo(printable(f"Not recorded: {missing}"))
    for meaning in dict.fromkeys(doubt.meaning for doubt in found.doubts):
        steps = (str(doubt.step) for doubt in found.doubts if doubt.meaning == meaning)
        click.echo(printable(f"Step {', '.join(steps)}: {meaning}"))


@click.command()
@with_agent
@click.argument("session")
@model_option
@json_option
def drift(agent: "Agent", session: str, model: str | None, as_json: bool) -> None:
    """Ask the live model a session's prompts. Exits with 1 if it calls other tools, or fails."""
    found = agent.sync.drift(session, model=load_object(model) if model else None)
    if as_json:
        print_json(found)
    else:
        rows = ((d.step, d.verdict, d.recorded, d.today) for d in found)
        headings = ("step", "verdict", "recorded", "today")
        print_table(headings, rows, "No model was asked in this session.")
    has_drifted = any(d.verdict in ("calls", "no_answer") for d in found)
    click.get_current_context().exit(1 if has_drifted else 0)


@click.command()
@with_agent
@click.argument("session")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--hide", multiple=True, metavar="TEXT", help="Replace this too, such as a name.")
def export(agent: "Agent", session: str, file: Path, hide: tuple[str, ...]) -> None:
    """Write a session to FILE as a scenario that runs offline, with personal details replaced."""
    from surefoot.evaluation.export import export
    from surefoot.evaluation.scenario import load_scenarios
    from surefoot.evaluation.trial import run_trial
    from surefoot.runtime.blocking import wait_for

    scenario = wait_for(export(agent, session, hide))
    with file.open("x", encoding="utf-8") as out:
        out.write(scenario)
    trial = wait_for(run_trial(agent, load_scenarios(file)[0]))
    verdict = f"It fails today: {trial.failures[0].detail}." if trial.failures else "It passes."
    click.echo(printable(f"Wrote {file}. {verdict} Read it before you share it."))


COMMANDS = (replay, fork, drift, export)
