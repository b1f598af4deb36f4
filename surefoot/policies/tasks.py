"""What becomes of a request that waits, or of a procedure's log. The agenda keeps the result."""

from collections.abc import Sequence

from surefoot.state import AgentState, Args, Call, Logged, Outcome, ProcedureLog, Receipt, Task
from surefoot.tools.contract import Contract


def afresh(task: Task) -> Task:
    """The request without its confirmations and approvals. A procedure begins again.

    A write that the customer confirmed will answer for itself if it comes up again, unless it
    was part of a check: that has to be passed by the user who has logged in. The answers that
    led to it are kept, since other answers would make a second write for the one request.
    """
    if log := task.procedure:
        entries = (*log.entries, *log.spare)
        made = [e for e in entries if e.wrote and e.was_asked and not e.is_check]
        led_to_it = entries[: entries.index(made[-1])] if made else ()
        answers = [e for e in led_to_it if _holds_a_value(e) and not e.is_check]
        anew = ProcedureLog(spare=[*answers, *made], receipts=log.receipts) if made else None
        slots = task.slots if log.args is None else log.args
        return task.but(procedure=anew, calls=[], slots=slots)
    return task.but(calls=[c.unapproved().but(asked=None, confirmed=False) for c in task.calls])


def _holds_a_value(entry: Logged) -> bool:
    """A yes or no is an agreement, which the user who has logged in must give for themselves."""
    return any(not isinstance(answer, bool) for answer in (entry.answers or {}).values())


def afresh_later(task: Task) -> Task:
    """A parked procedure that will begin again once its write has ended."""
    log = task.procedure
    if task.waits_for:
        return afresh(task)
    if log is None or log.args is None:
        return task
    return task.but(procedure=log.but(args=None), slots=log.args)


def is_pending(state: AgentState, needed: Contract, args: Args) -> bool:
    """Whether a needed step has begun for these arguments, and waits for staff or the backend."""
    calls = [*(case.call for case in state.cases if case.call), *(w.call for w in state.under_way)]
    begun = [(c.tool, c.args) for c in calls] + [(t.intent, t.slots) for t in state.parked]
    shared = needed.usable(args).items()
    return any(tool == needed.name and shared <= own.items() for tool, own in begun)


def wait_is_over(state: AgentState, task: Task) -> bool:
    """Whether the step that a request needs, or else its procedure's own write, has ended."""
    if task.waits_for:
        running = [state.intent, *(other.intent for other in (*state.queued, *state.parked))]
        return task.waits_for not in (*running, *(call.tool for call in state.open_calls))
    waiting = {call.id for call in state.open_calls}
    return task.procedure is not None and task.procedure.entries[-1].call_id not in waiting


def has_next(state: AgentState) -> bool:
    """Whether another request can be taken up once the one in hand has ended."""
    return bool(state.queued) or any(wait_is_over(state, task) for task in state.parked)


def without_twins(tasks: Sequence[Task], contract: Contract, done: Args) -> list[Task]:
    """The requests, less any write that is the same as one that has just been dealt with."""

    def is_twin(tool: str | None, args: Args) -> bool:
        return tool == contract.name and contract.would_be_same(args, done)

    left = []
    for task in tasks:
        calls = [call for call in task.calls if not is_twin(call.tool, call.args)]
        if task.procedure or (calls == task.calls and not is_twin(task.intent, task.slots)):
            left.append(task)
        elif calls:
            left.append(task.but(calls=calls, intent=None))
    return left


def answered(
    log: ProcedureLog, call: Call, outcome: Outcome, receipt: Receipt | None
) -> ProcedureLog:
    """The log with the outcome of the call that it waits on. A confirmed write's receipt stays."""
    was_asked = bool(call.asked and call.asked.summary)
    receipts = [*log.receipts, receipt] if receipt and was_asked else log.receipts
    before = (call.proposed or {}).items() if outcome.status == "ok" else ()
    changed = {k: (old, call.args.get(k)) for k, old in before if old != call.args.get(k)}
    wrote = receipt is not None
    log = log.closed(outcome=outcome, wrote=wrote, was_asked=was_asked, changed=changed)
    return log.but(receipts=receipts)
