"""The commands that measure an agent."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from surefoot.cli.options import model_timeout_option
from surefoot.cli.progress import progress
from surefoot.cli.target import json_option, load_model, trial_target
from surefoot.cli.terminal import print_json, print_table, printable
from surefoot.errors import SurefootError

if TYPE_CHECKING:
    from surefoot.evaluation.report.comparison import Comparison
    from surefoot.evaluation.report.run import RunReport

_IN = click.Path(exists=True, dir_okay=False, path_type=Path)
_OUT = click.Path(dir_okay=False, writable=True, path_type=Path)
_TRACES_FOR_A_CAUSE = 2


@click.command("eval")
@click.argument("target")
@click.argument("paths", nargs=-1, required=True)
@click.option("-k", "--trials", type=click.IntRange(1), default=1, help="Trials of each scenario.")
@click.option("--seed", type=int, default=0, help="The first trial's seed. The rest count up.")
@click.option("--only", help="Only the scenarios with this tag, or with this in their name.")
@click.option("--jobs", type=click.IntRange(1), default=1, help="Trials to run at once.")
@click.option(
    "--customer-model",
    metavar="NAME",
    envvar="SUREFOOT_CUSTOMER_MODEL",
    help="Plays simulated customers: provider:model, model@URL or file.py:name.",
)
@model_timeout_option
@click.option(
    "--max-cost",
    type=click.FloatRange(0, min_open=True),
    help="Stop at this cost, at the agent's prices.  [default: 10 with simulated customers]",
)
@click.option(
    "--save",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    default="failed-scenarios",
    show_default=True,
    help="Where simulated customers' failed trials are saved, as offline scenarios.",
)
@click.option("--live", is_flag=True, help="Ignore stubs, and call the real models and tools.")
@click.option("--out", type=_OUT, help="Write the run to this JSON file.")
@click.option("--html", type=_OUT, help="Write a report to this HTML file.")
@click.option("--compare", "earlier", type=_IN, help="Fail only on what is worse than in this run.")
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1, max_open=True),
    default=0,
    help="With --compare: how far a scenario's share of passes may fall.",
)
@json_option
def evaluate(target: str, paths: tuple[str, ...], **options: Any) -> None:
    """Run scenario files or folders. Exits with 1 if a trial fails or is unscored.

    TARGET is an agent, a function that builds one for each trial, or `demo`. Its store is never
    used, but its real tools are called, writes included, unless a scenario stubs them.
    """
    import asyncio

    from surefoot.evaluation.report import run
    from surefoot.evaluation.report.comparison import compare
    from surefoot.evaluation.report.page import page
    from surefoot.evaluation.scenario import load_scenarios
    from surefoot.evaluation.trial.customer import CustomerModel

    only, seed = options["only"] or "", options["seed"]
    scenarios = [s for s in load_scenarios(*paths) if only in s.name or only in s.tags]
    if not scenarios:
        raise SurefootError(f"no scenario has {only!r} as a tag or in its name")
    name, customers = options["customer_model"], None
    skipped = [s for s in scenarios if s.customer and not name]
    for scenario in skipped:
        why = "it has a simulated customer, and no --customer-model was given"
        click.echo(printable(f"Skipped {scenario.name}: {why}."), err=True)
    scenarios = [s.live() if options["live"] else s for s in scenarios if name or not s.customer]
    if not scenarios:
        if options["as_json"]:
            print_json({"trials": []})
        return
    if any(scenario.customer for scenario in scenarios):
        customers = CustomerModel(load_model(name), options["model_timeout"])
    earlier = options["earlier"] and run.load_report(options["earlier"])
    for file in filter(None, (options["out"], options["html"])):
        # A bad path should fail before a long run, and not after it.
        file.parent.mkdir(parents=True, exist_ok=True)
    agent, seeds = trial_target(target), range(seed, seed + options["trials"])
    with progress("Trials", len(scenarios) * len(seeds)) as tick:
        settings = {key: options[key] for key in ("jobs", "max_cost", "save")}
        trials = run.evaluate(agent, scenarios, seeds, customers, on_trial=tick, **settings)
        report = asyncio.run(trials)
    report = report.but(record={"target": target} | report.record)
    if options["out"]:
        options["out"].write_text(report.model_dump_json(indent=1), "utf-8")
    comparison = compare(earlier, report, options["tolerance"]) if earlier else None
    if options["html"]:
        options["html"].write_text(page(report, comparison), "utf-8")
    if options["as_json"]:
        print_json(dict(report) | {"comparison": comparison})
    else:
        _print_report(report, comparison)
    has_failed = comparison.worse if comparison else any(t.failures for t in report.trials)
    click.get_current_context().exit(1 if has_failed or report.metrics.unscored else 0)


def _print_report(report: "RunReport", comparison: "Comparison | None") -> None:
    from surefoot.evaluation.report.metrics import by_cause

    for cause, trials in by_cause(report.trials).items():
        click.secho(f"Failed: {cause} ({len(trials)})", bold=True)
        for number, trial in enumerate(trials):
            lines = trial.explain().split("\n")
            shown = lines if number < _TRACES_FOR_A_CAUSE else lines[:1]
            click.echo(printable("\n    ".join([f"  {trial.scenario}, seed {trial.seed}", *shown])))
        click.echo()
    if comparison:
        print_table(("figure", "then (95% interval)", "now"), comparison.figures, "")
    else:
        print_table(("figure", "value (95% interval)", "counted"), report.metrics.rows(), "")
    click.echo(printable("\n".join(["", *report.notes(), report.metrics.calibration.advice()])))
    if comparison:
        click.echo(printable("\n".join(["", *comparison.lines()])))


@click.command()
@click.argument("target")
@click.argument("file", type=_IN, required=False)
@json_option
def intents(target: str, file: Path | None, as_json: bool) -> None:
    """Report which intents are confused. No tool is called.

    FILE holds labelled phrases, as CSV, JSON Lines or YAML. Without it, each of the tools' own
    examples is read by a local model that was trained on the others.
    """
    import asyncio

    from surefoot.evaluation.files.examples import load_examples
    from surefoot.evaluation.intents import cross_validate, own_examples, read_phrases
    from surefoot.evaluation.intervals import share
    from surefoot.evaluation.report.confidence import calibrate, confusions
    from surefoot.evaluation.trial.results import Guess
    from surefoot.evaluation.trial.sandbox import built

    phrases = load_examples(file) if file else None

    async def read() -> tuple[list[Guess], float]:
        async with built(trial_target(target), 0) as agent:
            count = sum(map(len, (phrases or own_examples(agent)).values()))
            reader = partial(read_phrases, phrases=phrases) if phrases else cross_validate
            with progress("Phrases", count) as tick:
                return await reader(agent, tick=tick), agent.limits.min_confidence

    guesses, min_confidence = asyncio.run(read())
    confused, calibration = confusions(guesses, min_confidence), calibrate(guesses)
    wrong = sum(confusion.count for confusion in confused)
    right = share([(0, 1)] * wrong + [(1, 1)] * (len(guesses) - wrong))
    if as_json:
        print_json({"right": right, "confused": confused, "calibration": calibration})
        return
    rows = ((c.label, c.guess, c.count, " / ".join(c.examples)) for c in confused)
    print_table(("meant", "read as", "times", "such as"), rows, "No intents were confused.")
    click.echo(f"\nRead rightly: {right.as_share()} of {right.count} phrases.")
    click.echo(calibration.advice())


COMMANDS = (evaluate, intents)
