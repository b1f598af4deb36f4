"""What becomes of a request that waits, or of a procedure's log. The agenda keeps the result."""

from collections.abc import Sequence

from surefoot.state import Args, Call, Outcome, ProcedureLog, Receipt, Task
from surefoot.tools.contract import Contract


def afresh(task: Task) -> Task:
    """The request without its confirmations and approvals. A procedure begins again.

    A write that the customer confirmed will answer for itself, if it comes up again.
    """
    if log := task.procedure:
        made = [entry for entry in (*log.entries, *log.spare) if entry.wrote and entry.was_asked]
        anew = ProcedureLog(spare=made, receipts=log.receipts) if made else None
        slots = task.slots if log.args is None else log.args
        return task.but(procedure=anew, calls=[], slots=slots)
    return task.but(calls=[c.unapproved().but(asked=None, confirmed=False) for c in task.calls])


def afresh_later(task: Task) -> Task:
    """A parked procedure that will begin again once its write has ended."""
    log = task.procedure
    if log is None or log.args is None:
        return task
    return task.but(procedure=log.but(args=None), slots=log.args)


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
    log = log.closed(outcome=outcome, wrote=receipt is not None, was_asked=was_asked)
    return log.but(receipts=receipts)
