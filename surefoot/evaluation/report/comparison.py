"""One run against an earlier one, scenario by scenario: no gain excuses a loss."""

from surefoot.errors import SurefootError
from surefoot.evaluation.intervals import chance_of
from surefoot.evaluation.report.metrics import passes
from surefoot.evaluation.report.run import RunReport
from surefoot.state import Frozen

_SIGNIFICANT = 0.05


class Comparison(Frozen):
    worse: list[str]
    """These fail the run."""
    better: list[str]
    dropped: list[str]
    changed: list[str]
    """The entries of the record that differ."""
    figures: list[tuple[str, str, str]]
    """Each figure's name, then and now."""
    p_value: float
    """The chance of so large a change in passes, on the scenarios of both runs, with no cause."""

    def lines(self) -> list[str]:
        parts = {
            "Worse": self.worse,
            "Better": self.better,
            "No longer run": self.dropped,
            "Changed": self.changed,
        }
        lines = [f"{title}: {line}" for title, some in parts.items() for line in some]
        side = "beyond" if self.p_value < _SIGNIFICANT else "within"
        lines.append(f"The difference in task success is {side} chance (p = {self.p_value:.2g}).")
        return lines + ([] if self.worse else ["No scenario is worse than before."])


def compare(earlier: RunReport, now: RunReport, tolerance: float = 0) -> Comparison:
    """A scenario is worse if its share of passes fell by more than `tolerance`.

    A new one is taken to have always passed before.
    """
    before, after = passes(earlier.trials), passes(now.trials)
    if not before.keys() & after.keys():
        raise SurefootError("the two runs have no scenario in common that was scored")
    worse, better = [], []
    for name, (passed, trials) in after.items():
        was, of = before.get(name, (1, 1))
        then = f"{was} of {of}" if name in before else "new"
        line = f"{name} ({then}, now {passed} of {trials})"
        if was / of - passed / trials > tolerance + 1e-9:
            worse.append(line)
        elif passed / trials > was / of:
            better.append(line)
    figures = {name: value for name, value, _ in earlier.metrics.rows()}
    keys = dict.fromkeys([*now.record, *earlier.record])
    return Comparison(
        worse=worse,
        better=better,
        p_value=chance_of((before[name], after[name]) for name in after if name in before),
        dropped=[name for name in before if name not in after],
        changed=[key for key in keys if earlier.record.get(key) != now.record.get(key)],
        figures=[(name, figures.get(name, ""), value) for name, value, _ in now.metrics.rows()],
    )
