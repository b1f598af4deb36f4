"""A report as one HTML file, with no script and nothing to fetch."""

import json
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from surefoot.evaluation.report import plots
from surefoot.evaluation.report.comparison import Comparison
from surefoot.evaluation.report.confidence import confusions
from surefoot.evaluation.report.metrics import by_cause, passes
from surefoot.evaluation.report.run import Report

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Surefoot evaluation</title>
<style>
:root { color-scheme: light dark; --faint: #8884; --accent: #2b7bba; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .3rem 1rem .3rem 0; }
tr { border-bottom: 1px solid var(--faint); }
td, pre { white-space: pre-wrap; overflow-wrap: anywhere; }
td:first-child { min-width: 9rem; }
pre { background: #8881; padding: .8rem; font-size: 13px; }
summary { cursor: pointer; }
figure { display: inline-block; vertical-align: top; width: min(100%, 29rem); margin: 1.5rem 0 0; }
figcaption { font-weight: 600; margin-bottom: .4rem; }
svg text { font-size: 12px; fill: currentColor; }
circle { fill: var(--accent); }
.grid { stroke: var(--faint); }
.span { stroke: var(--accent); stroke-width: 2; }
.ideal { stroke: #888; stroke-dasharray: 4; }
.threshold { stroke: #d9822b; stroke-width: 2; }
</style>"""


def page(report: Report, comparison: Comparison | None = None) -> str:
    return "\n".join([_HEAD, *_body(report, comparison), "</html>\n"])


def _body(report: Report, comparison: Comparison | None) -> Iterator[str]:
    metrics, scenarios = report.metrics, passes(report.trials)
    yield _tag("h1", f"{metrics.success.sum:g} of {metrics.success.count} trials passed")
    when = f"{report.started:%Y-%m-%d %H:%M} UTC"
    yield _tag("p", f"{len(scenarios)} scenarios, run at {when}. Intervals are 95%.")
    yield _table(("figure", "value", "counted"), metrics.rows())
    yield plots.shares("Task success", {"all": metrics.success} | metrics.by_tag)
    if metrics.pass_k[1:]:
        curve = {f"pass^{k}": found for k, found in enumerate(metrics.pass_k, 1)}
        yield plots.shares("The chance that k trials all pass", curve)
    if comparison:
        yield _tag("h2", "Against the earlier run")
        yield _tag("pre", "\n".join(comparison.lines()))
        yield _table(("figure", "then", "now"), comparison.figures)
    for cause, trials in by_cause(report.trials).items():
        yield _tag("h2", f"Failed: {cause} ({len(trials)})")
        for trial in trials:
            yield _folded(f"{trial.scenario}, seed {trial.seed}", _tag("pre", trial.explain()))

    yield _tag("h2", "Confidence")
    yield _tag("p", metrics.calibration.advice())
    if metrics.calibration.bins:
        yield plots.reliability(metrics.calibration)
    guesses = [guess for trial in report.trials for guess in trial.guesses]
    if confused := confusions(guesses, report.record["limits.min_confidence"]):
        rows = [(c.label, c.guess, c.count, "\n".join(c.examples)) for c in confused]
        yield _table(("meant", "read as", "times", "such as"), rows)

    yield _tag("h2", "The run")
    counts = [(name, f"{passed} of {tried}") for name, (passed, tried) in scenarios.items()]
    yield _folded("Each scenario", _table(("scenario", "passed"), counts))
    record = [
        (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for name, value in report.record.items()
    ]
    yield _folded("Seeds, versions, prompts and settings", _table(("name", "value"), record))


def _tag(name: str, text: object) -> str:
    return f"<{name}>{escape(str(text))}</{name}>"


def _folded(title: str, markup: str) -> str:
    return f"<details>{_tag('summary', title)}{markup}</details>"


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    head = "".join(_tag("th", heading) for heading in headings)
    body = "".join(f"<tr>{''.join(_tag('td', cell) for cell in row)}</tr>" for row in rows)
    return f"<table><tr>{head}</tr>{body}</table>"
