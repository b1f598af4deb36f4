"""Rules in plain words, which `when` makes and the reviewer judges."""

from collections.abc import Sequence

from surefoot.execution.backend import outcome_of
from surefoot.execution.models import BUDGET_SPENT
from surefoot.execution.reviews import Opinion
from surefoot.execution.run import Run
from surefoot.execution.translating import translated
from surefoot.state import AgentState, Outcome
from surefoot.tools.verdicts import Condition


async def those_that_hold(
    state: AgentState, run: Run, conditions: Sequence[Condition], subject: str, *, with_record: bool
) -> list[Outcome]:
    """The verdict of each condition that holds, all from one call. If that fails, so do they."""
    reviewer, opinion = run.services.reviewer, Opinion(error="there is no reviewer")
    if not conditions:
        return []
    if reviewer:
        texts = [condition.text for condition in conditions]
        opinion = await reviewer.ask(
            state, run, "condition", [subject], conditions=texts, with_record=with_record
        )
    if opinion.error:
        message = run.services.say(state, "cannot_check")
        return [Outcome(status="failed", code="rule_error", message=message, detail=opinion.error)]
    found = [outcome_of(conditions[at].verdict, state, run) for at in sorted(opinion.objects_to)]
    return [await translated(state, run, outcome) for outcome in found]


async def first_that_holds(
    state: AgentState, run: Run, conditions: Sequence[Condition], subject: str, *, with_record: bool
) -> Outcome | None:
    """The verdict of the first condition that holds."""
    found = await those_that_hold(state, run, conditions, subject, with_record=with_record)
    return next(iter(found), None)


async def screen_message(state: AgentState, run: Run) -> Outcome | None:
    """The verdict of the first condition among the `message_rules` that holds for the message."""
    conditions, text = run.services.message_conditions, state.input.text
    if not text:
        return None
    verdict = await first_that_holds(state, run, conditions, text, with_record=False)
    if verdict and verdict.detail == BUDGET_SPENT:  # No later message could be judged either.
        return Outcome(status="held", code="model_unavailable")
    return verdict
