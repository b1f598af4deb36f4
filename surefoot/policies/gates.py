"""The decisions between a proposed call and the backend that need nothing from outside.

Each returns a `Stop`, or `None` to let the call go on. `dialogue/gating.py` acts on them in order.
"""

from dataclasses import dataclass
from typing import Literal

from pydantic import ValidationError

from surefoot.policies.limits import Limits
from surefoot.policies.loops import ALREADY_DONE
from surefoot.policies.repeats import same_write
from surefoot.policies.results import unstorable
from surefoot.state import AgentState, Args, Call, Case
from surefoot.tools.contract import Contract, explain
from surefoot.tools.registry import Registry


@dataclass(frozen=True)
class Stop:
    """Why a call may not run. An `invalid` one goes back to the model that proposed it."""

    status: Literal["refused", "invalid", "held"]
    code: str
    wording: str = ""
    """The key of what the customer is told."""
    detail: str = ""
    slot: str | None = None
    """The argument to ask the customer for, if the model can't mend it."""
    case: Case | None = None
    """The case in which the same write already waits."""


def final_arguments(state: AgentState, tools: Registry, limits: Limits, call: Call) -> Args | Stop:
    """The call's arguments with their defaults, if its tool exists and takes them."""
    contract = tools.get(call.tool)
    if contract is None or not _may_reach(state, contract, call):
        offered = (name for name, other in tools.items() if other.is_offered)
        names = ", ".join(name for name in offered if name not in state.host.disabled)
        return Stop("invalid", "unknown_tool", detail=f"no such tool; the tools are: {names}")
    try:
        args = contract.final(call.args)
    except ValidationError as error:
        slot = next((str(fault["loc"][0]) for fault in error.errors() if fault["loc"]), None)
        return Stop("invalid", "bad_arguments", detail=explain(error), slot=slot)
    if unstorable(args, limits.max_args_chars, limits) in ("too_large", "too_deep"):
        return Stop("refused", "too_large", "too_large")
    if call.asked and (args != call.asked.args or contract.read_only):
        return Stop("invalid", "bad_arguments", detail="the tool has changed")
    return args


def repeat_of(state: AgentState, tools: Registry, call: Call) -> Stop | None:
    """Stop a write that already waits, or that the model has just made."""
    if tools[call.tool].read_only:
        return None
    for case in state.cases:
        if same_write(tools, call, case.pending):
            return Stop("held", "already_waiting", "already_waiting", case=case)
    if any(same_write(tools, call, write.call) for write in state.under_way):
        return Stop("held", "already_under_way", "already_under_way")
    if not call.is_from_model:
        return None
    of_procedures = (own for request in state.queued if request.procedure for own in request.calls)
    if any(own.asked and same_write(tools, call, own) for own in of_procedures):
        return Stop("held", "asked_by_procedure", "nothing_done_yet")  # Its question comes next.
    ended = (s for s in state.request.observations if s.outcome.status in ("ok", "declined"))
    return Stop("refused", ALREADY_DONE) if any(same_write(tools, call, s) for s in ended) else None


def _may_reach(state: AgentState, contract: Contract, call: Call) -> bool:
    """Only the host's own code reaches an internal tool: a procedure, `needs`, `undo`, `backup`."""
    if contract.is_offered or call.attempt.backup_for or not call.is_requested:
        return True
    waiting = (*state.queued, *state.waiting.parked)
    return call.is_from_intent and any(request.waits_for == call.tool for request in waiting)
