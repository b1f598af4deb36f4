"""A simulated customer's failed trial, as a fixed scenario that needs no model."""

import re
from datetime import datetime
from pathlib import Path

from surefoot.evaluation.export import as_stubs, as_yaml
from surefoot.evaluation.files.documents import typed
from surefoot.evaluation.scenario.keys import Scenario
from surefoot.evaluation.scenario.stubs import MODEL_CALLS, RULES
from surefoot.evaluation.trial.results import StepResult, Trial
from surefoot.jsonable import Json, digest

FOLDER = Path("failed-scenarios")
_HEADING = "# A failed trial with a simulated customer. It passes once the fault is mended.\n"


def save_failure(scenario: Scenario, trial: Trial, folder: Path) -> Path:
    """The same conversation always gets the same file, and a different one never overwrites it."""
    source, moments = scenario.as_written(), trial.moments
    mark = digest([scenario.name, [moment.did for moment in moments]])[:6]
    # Rules are left to run, since they are what a mend changes.
    answers = [e for m in moments for e in m.answers if e.kind not in (*MODEL_CALLS, *RULES)]
    called = {exchange.name for exchange in answers if exchange.kind == "tool"}
    unmade = dict.fromkeys(w.tool for w in scenario.end.writes or () if w.tool not in called)
    saved: dict[str, Json] = {
        "name": f"{scenario.name} [{mark}]",
        "user": scenario.user,
        "today": scenario.today or datetime.now().astimezone().date(),
        "offline": not scenario.end.reads,
        "recorded": True,
        **{key: typed(source[key]) for key in ("tags", "faults", "staff") if key in source},
        "end": typed(source["end"]) | {"any_order": scenario.end.any_order},
        "steps": [_step(moment) for moment in moments],
    }
    if saved["offline"]:  # Otherwise `reads` looks at the backend, so the tools have to run.
        saved["stubs"] = [*as_stubs(answers), *({"tool": tool} for tool in unmade)]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{file_stem(scenario.name)}-{mark}.yaml"
    path.write_text(_HEADING + as_yaml(saved), "utf-8")
    return path


def file_stem(name: str) -> str:
    return "-".join(re.findall(r"\w+", name.lower()))[:50] or "scenario"


def _step(moment: StepResult) -> Json:
    act, _, what = moment.did.partition(": ")
    stubs = as_stubs([exchange for exchange in moment.answers if exchange.kind in MODEL_CALLS])
    step = {act: what, "pause": next(iter(moment.pauses), "none"), "says": moment.reply}
    return {key: value for key, value in (step | {"stubs": stubs}).items() if value}
