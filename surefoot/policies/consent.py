"""Whether the customer has agreed to a write, and whether staff have where a rule asks for them."""

from collections.abc import Mapping

from surefoot.policies.limits import Limits
from surefoot.state import AgentState, Call, Pending, Reviewers

POLICY_REVIEW = "policy_review"
"""The code of a review that the reviewer has asked for, and no rule."""


def is_shown_in(call: Call, shown: Pending | None) -> bool:
    """Whether a confirmation, which may list several writes, is about this one."""
    return bool(shown and call.asked and call.asked.id in [p.id for p in shown.calls or [shown]])


def why_no_consent(state: AgentState, answered: str | None) -> str | None:
    """Why a yes to the pause with this id is not consent to the confirmation that stands."""
    shown = state.pending_confirm
    if shown and shown.expired(state.input.at):
        return "confirmation_expired"
    may_be_for_staff = state.waiting.staff_wrote and state.input.kind == "message"
    if shown is None or answered != shown.id or may_be_for_staff:
        return "yes_to_another_question"
    return None


def is_agreed_again(state: AgentState, call: Call, earlier_writes: list[Call]) -> bool:
    """Whether a write that the planner has proposed again has consent from this turn's message.

    That takes two more readings: code found nothing against it, and the reviewer found a yes.
    Behind another question it has none: it would run after the customer may have thought again.
    """
    has_agreed = call.consent.is_reviewed_yes and call.consent.near_yes == state.input.nonce
    return has_agreed and all(write.confirmed for write in earlier_writes)


def has_lapsed(state: AgentState, call: Call, limits: Limits) -> bool:
    """Whether a yes is too old to act on, as it may be when a code is long in coming."""
    is_expired = call.asked is not None and call.asked.expired(state.input.at)
    return is_expired and not is_renewed(state, call, limits)


def is_renewed(state: AgentState, call: Call, limits: Limits) -> bool:
    """Whether staff have just let a call go ahead. That renews the customer's yes, and checks."""
    latest = call.review.approvals[-1:] if call.review.was_held else []
    return any(state.input.at < approval.at + limits.confirm_ttl for approval in latest)


def outstanding(wanted: Mapping[str, Reviewers], call: Call) -> dict[str, Reviewers]:
    """Those of the reviews that the right people have not yet given for a call."""
    return {
        code: who
        for code, who in wanted.items()
        if code not in call.review.waived
        or len(call.review.approvers([code], who.queue)) < who.approvals
    }
