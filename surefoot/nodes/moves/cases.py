"""Opening a case for staff, with a brief that they can act on."""

from collections.abc import Sequence
from typing import Literal

from surefoot.jsonable import canonical, clip
from surefoot.nodes.moves import tasks
from surefoot.nodes.moves.replies import action
from surefoot.nodes.run import Run
from surefoot.state import AgentState, Brief, Call, Case, Outcome, Pending

_ASKED_CHARS = 1000


def open_case(
    state: AgentState,
    run: Run,
    kind: Literal["review", "unknown_outcome", "handoff"],
    reasons: Sequence[str],
    call: Call | None = None,
    outcome: Outcome | None = None,
) -> None:
    failed = [
        _failure(seen.tool, seen.args, seen.outcome)
        for seen in state.observations
        if seen.outcome.status in ("refused", "invalid", "failed", "unknown")
    ]
    if call and outcome:
        failed.append(_failure(call.tool, call.args, outcome))
    # The last message is news to staff only if it never became the request.
    said = state.input.text if {"customer_asked", "event_kept_failing"} & {*reasons} else ""
    asked = clip("\n".join(dict.fromkeys(filter(None, [state.request, said]))), _ASKED_CHARS)
    pending = Pending(
        id=run.new_id(state, kind),
        session_id=state.session_id,
        kind=kind,
        tool=call.tool if call else None,
        args=call.args if call else {},
        quote=call.asked.quote if call and call.asked else None,
        summary=action(state, run, call.tool, call.args) if call else clip(asked, 200),
        expires_at=state.input.at + run.limits.review_ttl if kind == "review" else None,
        brief=Brief(
            user_id=state.user_id,
            reasons=list(reasons),
            asked=asked,
            done=state.memory.done,
            failed=failed[-5:],
            idempotency_key=call.key if call and call.confirmed else None,
        ),
    )
    case = Case(pending=pending, opened_by=state.input.nonce, call=call, earlier=state.completed)
    state.cases.append(case)


def hand_over(state: AgentState, run: Run, reason: str) -> None:
    """Stop all work and give the session to a person."""
    if state.handoff is None:
        open_case(state, run, "handoff", [reason])
        run.tell(state, "handoff")
    tasks.drop_all(state)
    state.memory = state.memory.but(misses=0)


def _failure(tool: str, args: object, outcome: Outcome) -> str:
    cause = outcome.detail or outcome.message
    return clip(f"{tool} {clip(canonical(args), 200)}: {outcome.code}. {cause}".strip(), 600)
