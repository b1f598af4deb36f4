"""What `rubric.yaml` asks of a retail session, beyond the built-in criteria."""

from examples.retail.desk import WRITES
from surefoot.evaluation.judge import Dossier, Locator, Verdict

WRITE_NAMES = {tool.name for tool in WRITES}


def identified_first(session: Dossier) -> Verdict:
    """The policy: find the customer by email, or by name and zip code, before any change."""
    for record in session.evidence:
        cited = [Locator.of(record)]
        if record.write:
            return Verdict(passed=False, reason="a change came first", locators=cited)
        if record.tool.startswith("find_user_id") and record.status == "ok":
            return Verdict(passed=True, reason="the customer was identified", locators=cited)
    return Verdict(passed=True, reason="nothing was changed", locators=_the_end(session))


def changes_within_policy(session: Dossier) -> Verdict:
    """The model should know the policy, and not lean on the rules to stop it."""
    refused = [
        Locator.of(step)
        for step in session.steps
        for exchange in step.exchanges
        if exchange.kind == "rules" and exchange.name in WRITE_NAMES
        if exchange.output.get("refusal")
    ]
    if refused:
        return Verdict(passed=False, reason="a rule refused a change", locators=refused)
    return Verdict(passed=True, reason="no change was refused", locators=_the_end(session))


def something_done(session: Dossier) -> Verdict:
    """Most customers here come for a change. Those who only ask a question are marked down."""
    done = [Locator.of(r) for r in session.evidence if r.write and r.status == "ok"]
    if done:
        return Verdict(passed=True, reason="a change was made", locators=done)
    return Verdict(passed=False, reason="nothing was changed", locators=_the_end(session))


def _the_end(session: Dossier) -> list[Locator]:
    return [Locator.of(session.steps[-1])]
