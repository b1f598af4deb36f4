"""A simulated customer's failed trial, as a fixed scenario that needs no model."""

import re
from datetime import datetime
from pathlib import Path

from surefoot.errors import SurefootError
from surefoot.evaluation.export import as_stubs, as_yaml
from surefoot.evaluation.files.documents import typed
from surefoot.evaluation.scenario.keys import Scenario
from surefoot.evaluation.scenario.loading import load_scenarios
from surefoot.evaluation.scenario.stubs import MODEL_CALLS, RULES, fits
from surefoot.evaluation.trial.play import run_trial
from surefoot.evaluation.trial.results import StepResult, Trial
from surefoot.evaluation.trial.sandbox import Target
from surefoot.jsonable import Json, digest

_HEADING = """\
# A simulated customer's failed trial. Your rules still run, and the models' answers are recorded.
# After mending a description or a prompt, run it with `surefoot eval --live`.
"""


async def save_failure(target: Target, scenario: Scenario, trial: Trial, folder: Path) -> None:
    """Write the file, and play it once to see that it fails as the trial did."""
    mark = digest([scenario.name, [[m.did, m.reply] for m in trial.moments]])[:6]
    path = folder / f"{file_stem(scenario.name)}-{mark}.yaml"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not path.exists():  # The same conversation has failed before, and may have been edited.
            path.write_text(_HEADING + as_yaml(_recorded(scenario, trial, mark)), "utf-8")
        saved = load_scenarios(path)[0]
        # One that is not offline would make its writes a second time.
        again = await run_trial(target, saved, trial.seed) if saved.offline else trial
    except (OSError, SurefootError) as error:
        trial.saved_as = f"{path}, which failed: {error}"
        return
    is_alike = [f.cause for f in again.failures[:1]] == [trial.failures[0].cause]
    trial.saved_as = str(path) + ("" if is_alike else ", which does not fail in the same way")


def _recorded(scenario: Scenario, trial: Trial, mark: str) -> Json:
    source, moments = typed(scenario.as_written()), trial.moments
    # Rules are left to run, since they are what a mend changes.
    answers = [e for m in moments for e in m.answers if e.kind not in (*MODEL_CALLS, *RULES)]
    sent = [exchange for exchange in answers if exchange.kind == "tool"]
    # A mended agent will make the writes that were missing.
    unmade = [
        {"tool": write.tool, "args": write.args}
        for write in scenario.end.writes or ()
        if not any(call.name == write.tool and fits(write.args, call.input) for call in sent)
    ]
    saved: dict[str, Json] = {
        "name": f"{scenario.name} [{mark}]",
        "user": scenario.user,
        "today": scenario.today or datetime.now().astimezone().date(),
        "offline": not scenario.end.reads,
        "recorded": True,
        **{
            key: source[key]
            for key in ("draft", "clause", "tags", "faults", "staff")
            if key in source
        },
        "end": source["end"] | {"any_order": scenario.end.any_order},
        "steps": [_step(moment) for moment in moments],
    }
    if saved["offline"]:  # Otherwise `reads` looks at the backend, so the tools have to run.
        saved["stubs"] = [*as_stubs(answers), *unmade]
    return saved


def file_stem(name: str) -> str:
    return "-".join(re.findall(r"\w+", name.lower()))[:50] or "scenario"


def _step(moment: StepResult) -> Json:
    act, _, what = moment.did.partition(": ")
    stubs = as_stubs([exchange for exchange in moment.answers if exchange.kind in MODEL_CALLS])
    step = {act: what, "pause": next(iter(moment.pauses), "none"), "says": moment.reply}
    return {key: value for key, value in (step | {"stubs": stubs}).items() if value}
