"""A report as one HTML file, with no script and nothing to fetch."""

import json

from jinja2 import Environment, PackageLoader, StrictUndefined

from surefoot.evaluation.report.comparison import Comparison
from surefoot.evaluation.report.confidence import confusions
from surefoot.evaluation.report.metrics import by_cause, passes
from surefoot.evaluation.report.run import RunReport
from surefoot.jsonable import clip

_TEMPLATES = Environment(
    loader=PackageLoader("surefoot.evaluation.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["clip"] = clip


def page(report: RunReport, comparison: Comparison | None = None) -> str:
    """The report's HTML. Every value is escaped, since customers wrote some of them."""
    guesses = [guess for trial in report.trials for guess in trial.guesses]
    return _TEMPLATES.get_template("report.html.jinja").render(
        started=report.started,
        metrics=report.metrics,
        success={"all": report.metrics.success} | report.metrics.by_tag,
        pass_k={f"pass^{k}": share for k, share in enumerate(report.metrics.pass_k, 1)},
        comparison=comparison,
        notes=report.notes(),
        all_trials=report.trials,
        scenarios=passes(report.trials),
        failures=by_cause(report.trials),
        confusions=confusions(guesses, report.record["limits.min_confidence"]),
        record=[
            (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
            for name, value in report.record.items()
        ],
    )
