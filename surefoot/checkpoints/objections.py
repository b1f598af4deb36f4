"""What stood in the way of a step: a refusal, a rule's call for review, or a blocked reply."""

from collections.abc import Iterator
from typing import Literal

from surefoot.checkpoints.journal import Step
from surefoot.state import Frozen

# Surefoot's own gates ask nobody, so only their reason code shows that they refused.
_GATES = ("unknown_tool", "bad_arguments", "too_large", "invented_id", "skipped_step")


class Objection(Frozen):
    kind: Literal["refusal", "review", "blocked_reply"]
    code: str
    rule: str = ""
    """The host's rule or tool that objected. It is empty for a check of Surefoot's own."""
    message: str = ""


def objections(step: Step) -> Iterator[Objection]:
    """Each objection that a step's journal holds."""
    for exchange in step.exchanges:
        answer, rule = exchange.output or {}, exchange.name
        if exchange.kind == "rules":
            rule, reviews = exchange.input["rule"], answer.get("reviews", {})
            # A rule also asks for a review before the customer's yes, and after the approval.
            for code, message in reviews.items() if step.decision.reason in reviews else ():
                yield Objection(kind="review", code=code, rule=rule, message=message)
            answer = answer.get("refusal") or {}
        if answer.get("status") == "refused" or answer.get("code") == "rule_error":
            message = answer.get("detail") or answer.get("message", "")
            code = answer.get("code", "refused")
            yield Objection(kind="refusal", code=code, rule=rule, message=message)
    if step.node == "safety_check" and step.decision.reason in _GATES:
        yield Objection(kind="refusal", code=step.decision.reason)
    if step.decision.reason in ("reply_rewritten", "reply_trimmed", "reply_replaced"):
        false = (claim for claim in step.claims if claim.get("verdict") != "supported")
        message = "\n".join(dict.fromkeys(f"“{c.get('text')}”: {c.get('why')}" for c in false))
        yield Objection(kind="blocked_reply", code=step.decision.reason, message=message)
