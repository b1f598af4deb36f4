"""What becomes of a request that waits, or of a procedure's log. The agenda keeps the result."""

from surefoot.state import AgentState, Args, Call, Logged, Outcome, ProcedureLog, Receipt, Request
from surefoot.tools.contract import Contract


def afresh(request: Request) -> Request:
    """The request without its confirmations and approvals. A procedure begins again.

    A write that the customer confirmed will answer for itself if it comes up again, unless it
    was part of a check: that has to be passed by the user who has logged in. The answers that
    led to it are kept, since other answers would make a second write for the one request.
    """
    if log := request.procedure:
        entries = (*log.entries, *log.spare)
        made = [e for e in entries if e.wrote and e.was_asked and not e.is_check]
        led_to_it = entries[: entries.index(made[-1])] if made else ()
        answers = [e for e in led_to_it if _holds_a_value(e) and not e.is_check]
        anew = ProcedureLog(spare=[*answers, *made], receipts=log.receipts) if made else None
        slots = request.slots if log.args is None else log.args
        return request.but(procedure=anew, calls=[], slots=slots)
    return request.but(
        calls=[c.unapproved().with_consent(asked=None, confirmed=False) for c in request.calls]
    )


def _holds_a_value(entry: Logged) -> bool:
    """A yes or no is an agreement, which the user who has logged in must give for themselves."""
    return any(not isinstance(answer, bool) for answer in (entry.answers or {}).values())


def afresh_later(request: Request) -> Request:
    """A parked procedure that will begin again once its write has ended."""
    log = request.procedure
    if request.waits_for:
        return afresh(request)
    if log is None or log.args is None:
        return request
    return request.but(procedure=log.but(args=None), slots=log.args)


def is_pending(state: AgentState, needed: Contract, args: Args) -> bool:
    """Whether a needed step has begun for these arguments, and waits for staff or the backend."""
    calls = [*(case.call for case in state.cases if case.call), *(w.call for w in state.under_way)]
    begun = [(c.tool, c.args) for c in calls] + [(t.intent, t.slots) for t in state.waiting.parked]
    shared = needed.usable(args).items()
    return any(tool == needed.name and shared <= own.items() for tool, own in begun)


def wait_is_over(state: AgentState, request: Request) -> bool:
    """Whether the step that a request needs, or else its procedure's own write, has ended."""
    if request.waits_for:
        running = [
            state.intent,
            *(other.intent for other in (*state.queued, *state.waiting.parked)),
        ]
        return request.waits_for not in (*running, *(call.tool for call in state.open_calls))
    waiting = {call.id for call in state.open_calls}
    return request.procedure is not None and request.procedure.entries[-1].call_id not in waiting


def has_next(state: AgentState) -> bool:
    """Whether another request can be taken up once the one in hand has ended."""
    return bool(state.queued) or any(
        wait_is_over(state, request) for request in state.waiting.parked
    )


def answered(
    log: ProcedureLog, call: Call, outcome: Outcome, receipt: Receipt | None
) -> ProcedureLog:
    """The log with the outcome of the call that it waits on. A confirmed write's receipt stays."""
    was_asked = bool(call.asked and call.asked.summary)
    receipts = [*log.receipts, receipt] if receipt and was_asked else log.receipts
    before = (call.review.proposed or {}).items() if outcome.status == "ok" else ()
    changed = {k: (old, call.args.get(k)) for k, old in before if old != call.args.get(k)}
    wrote = receipt is not None
    log = log.closed(outcome=outcome, wrote=wrote, was_asked=was_asked, changed=changed)
    return log.but(receipts=receipts)
