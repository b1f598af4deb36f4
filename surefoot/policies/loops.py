"""When a model's plan is over, whatever the model would like to do next."""

from collections.abc import Collection, Sequence

from surefoot.jsonable import canonical
from surefoot.state import Observation, Plan

ALREADY_DONE = "already_done"
AGAINST_POLICY = "against_policy"


def model_call_id(round_number: int, position: int) -> str:
    return f"model.{round_number}.{position}"


def by_model(observations: Sequence[Observation]) -> list[Observation]:
    """The observations of the calls that a model proposed."""
    return [seen for seen in observations if seen.call_id.startswith("model.")]


def of_round(observations: Sequence[Observation], round_number: int) -> list[Observation]:
    """The observations of the calls in one of the model's messages."""
    return [seen for seen in observations if seen.call_id.startswith(f"model.{round_number}.")]


def why_plan_ends(
    plan: Plan, observations: Sequence[Observation], writes: Collection[str], owes_words: bool
) -> str | None:
    """The reason code for ending a plan now, or `None` if the model may go on.

    A model `owes_words` for a write that has no `reply` template.
    """
    proposed = by_model(observations)
    last = len(plan.rounds) - 1
    if last >= 1 and all(_has_invalid(of_round(proposed, n)) for n in (last - 1, last)):
        return "repair_failed"
    if has_repeat(proposed, writes):
        return "repeated_observation"
    if any(seen.outcome.status in ("declined", "held", "unknown", "accepted") for seen in proposed):
        return "out_of_the_models_hands"
    if owes_words:
        return None
    if plan.is_final and all(_wrote(seen, writes) for seen in of_round(proposed, last)):
        return "request_complete" if of_round(proposed, last) else None
    if (
        len(proposed) == 1
        and proposed[0].tool == plan.likely_intent
        and _wrote(proposed[0], writes)
    ):
        # The model and local understanding named the same single write: a template can answer.
        return "known_request"
    return None


def has_repeat(observations: Sequence[Observation], writes: Collection[str]) -> bool:
    """Whether a call has ended just as an earlier one did, with no write between them."""
    earlier: set[str] = set()
    for seen in observations:
        outcome = seen.outcome
        fingerprint = canonical(
            [seen.tool, seen.args, outcome.status, outcome.code, outcome.result]
        )
        # Any earlier one counts, not just the last: A-B-A-B is a loop too.
        if fingerprint in earlier or outcome.code == ALREADY_DONE:
            return True
        if _wrote(seen, writes):
            earlier.clear()  # The records have changed, so they may be read again.
        elif outcome.status != "invalid":
            earlier.add(fingerprint)
    return False


def _wrote(seen: Observation, writes: Collection[str]) -> bool:
    return seen.tool in writes and seen.outcome.status == "ok"


def _has_invalid(observations: Sequence[Observation]) -> bool:
    outcomes = (seen.outcome for seen in observations)
    return any(
        outcome.status == "invalid" and outcome.code != AGAINST_POLICY for outcome in outcomes
    )
