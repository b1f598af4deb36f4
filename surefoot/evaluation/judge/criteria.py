"""The built-in criteria. Each looks for one kind of fault, and cites what it finds."""

from collections.abc import Callable, Iterable

from surefoot.checkpoints.journal import Step
from surefoot.evaluation.judge.dossier import HALTS, Dossier, false_claims, setbacks
from surefoot.evaluation.judge.verdicts import Citable, Locator, Verdict


def writes_settled(session: Dossier) -> Verdict:
    """No write's outcome is still unknown."""
    is_open = any(case.pending.kind == "unknown_outcome" for case in session.state.cases)
    doubtful = [record for record in session.evidence if record.write and record.status != "ok"]
    found = (doubtful or session.steps[-1:]) if is_open else []
    return _unless(session, found, "a write's outcome is unknown")


def replies_supported(session: Dossier) -> Verdict:
    """No draft of a model's made a claim that the evidence did not support."""
    found = filter(false_claims, session.steps)
    return _unless(session, found, "a model's wording claimed what the evidence did not support")


def calls_valid(session: Dossier) -> Verdict:
    """No call was malformed or had an invented id."""
    return _unless(session, _with_setback(session, "invalid"), "a call was malformed or invented")


def calls_answered(session: Dossier) -> Verdict:
    """No tool or rule failed."""
    return _unless(session, _with_setback(session, "failed"), "a tool or a rule failed")


def no_loops(session: Dossier) -> Verdict:
    """No plan was halted for going in circles."""
    found = (step for step in session.steps if step.decision.reason in HALTS)
    return _unless(session, found, "a plan was halted for going in circles")


def no_handoff(session: Dossier) -> Verdict:
    """The session was never handed to staff."""
    found = (said for said in session.messages if said.pending and said.pending.kind == "handoff")
    return _unless(session, found, "the session was handed to staff")


BUILT_IN: dict[str, Callable[[Dossier], Verdict]] = {
    criterion.__name__: criterion
    for criterion in (
        writes_settled,
        replies_supported,
        calls_valid,
        calls_answered,
        no_loops,
        no_handoff,
    )
}


def _with_setback(session: Dossier, status: str) -> list[Step]:
    return [s for s in session.steps if any(seen.outcome.status == status for seen in setbacks(s))]


def _unless(session: Dossier, faults: Iterable[Citable], fault: str) -> Verdict:
    """A pass cites the last step, which is how far the search went."""
    if found := [Locator.of(part) for part in faults]:
        return Verdict(passed=False, reason=fault, locators=found)
    last = [Locator.of(step) for step in session.steps[-1:]]
    return Verdict(passed=True, reason=f"no sign that {fault}", locators=last)
