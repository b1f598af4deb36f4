"""The command that scores stored sessions."""

from collections import Counter
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from surefoot.cli.progress import progress
from surefoot.cli.target import every_session, json_option, load_object, with_agent
from surefoot.cli.terminal import print_json, print_table, printable
from surefoot.errors import SurefootError

if TYPE_CHECKING:
    from surefoot import Agent
    from surefoot.evaluation.judge.judgement import Judgement

_IN = click.Path(exists=True, dir_okay=False, path_type=Path)
_COUNT = click.IntRange(1)


@click.command()
@with_agent
@click.argument("sessions", nargs=-1)
@click.option("--rubric", type=_IN, help="A YAML rubric. Without it, a general one.")
@click.option(
    "--model", "models", multiple=True, metavar="MODULE:NAME", help="Answers the questions."
)
@click.option("--batch", type=_COUNT, multiple=True, default=[10], help="Questions in one call.")
@click.option("--context", type=_COUNT, help="The model's window, in tokens.")
@click.option("--timeout", type=_COUNT, default=120, help="Seconds for one call.")
@click.option("--golden", type=_IN, help="Measure the judge against these results (YAML or CSV).")
@click.option("--explain", is_flag=True, help="Show each verdict, and have the model sum up.")
@json_option
def judge(agent: "Agent", sessions: tuple[str, ...], **options: Any) -> None:
    """Score some SESSIONS, those of the golden set, or all.

    Repeat --model or --batch to compare each setting with the first. Exits with 1 unless every
    session passes, except with --golden or a comparison, which measure the judge itself.
    """
    from surefoot.evaluation import judge as library
    from surefoot.evaluation.judge.agreement import Agreement, Grounding, Pairing
    from surefoot.evaluation.judge.golden import load_golden
    from surefoot.runtime.blocking import wait_for

    rubric = library.load_rubric(options["rubric"])
    stored = dict.fromkeys(every_session(agent))
    golden = load_golden(options["golden"], rubric, stored) if options["golden"] else {}
    if not (names := list(dict.fromkeys(sessions or golden or stored))):
        raise SurefootError("the store has no sessions to judge")
    if unknown := [name for name in names if name not in stored]:
        raise SurefootError(f"there is no session {unknown[0]!r}")
    models = {name: load_object(name) for name in options["models"]}
    settings = list(product(options["models"] or [None], options["batch"]))
    shared = {name: options[name] for name in ("context", "timeout", "explain")}
    runs: list[dict[str, Any]] = []
    with progress("Sessions", len(names) * len(settings)) as tick:
        for model, batch in settings:
            setting: dict[str, Any] = shared | {"model": models.get(model), "batch": batch}
            found = []
            for name in names:
                found.append(wait_for(library.judge(agent, name, rubric, **setting)))
                tick()
            figures = {
                "agreement": Agreement.of(found, golden) if golden else None,
                "grounding": Grounding.of(found),
                "against_first": Pairing.of(runs[0]["judgements"], found, golden) if runs else None,
            }
            runs.append({"model": model, "batch": batch, "judgements": found} | figures)
    if options["as_json"]:
        print_json({"rubric": rubric.label, "runs": runs})
    else:
        for run in runs:
            _print_run(run, options["explain"])
    is_measuring = bool(golden) or len(runs) > 1
    all_pass = all(one.result == "pass" for one in runs[0]["judgements"])
    click.get_current_context().exit(0 if is_measuring or all_pass else 1)


def _print_run(run: dict[str, Any], explain: bool) -> None:
    found: list[Judgement] = run["judgements"]
    asked = f"{run['model']} in batches of {run['batch']}" if run["model"] else "no model"
    title = f"Rubric {found[0].rubric}, formula {found[0].formula}, {asked}"
    click.secho(printable(title), bold=True)
    print_table(("session", "result", "score", "failed", "unscored"), map(_row, found), "")
    counts = Counter(one.result for one in found)
    click.echo(f"{counts['pass']} passed, {counts['fail']} failed, {counts['unscored']} unscored.")
    for one in found if explain else ():
        click.secho(printable(f"\n{one.session}"), bold=True)
        rows = (
            (f.id, f.result, f.reason, ", ".join(locator.at for locator in f.resolved))
            for f in one.findings
        )
        print_table(("criterion", "verdict", "reason", "see"), rows, "")
        if one.explanation:
            click.echo(printable(one.explanation))
    titles = {
        "agreement": "against the golden set",
        "grounding": "evidence",
        "against_first": "against the first setting",
    }
    for part, heading in titles.items():
        if run[part]:
            click.echo()
            print_table((heading, "value (95% interval)"), run[part].rows(), "")
    click.echo()


def _row(one: "Judgement") -> tuple[str, ...]:
    failed, unscored = (
        ", ".join(f.id + " (gate)" * f.gate for f in one.findings if f.result == result)
        for result in ("fail", "unscored")
    )
    score = "" if one.score is None else f"{one.score:.2f}"
    return one.session, one.result, score, failed, unscored


COMMANDS = (judge,)
