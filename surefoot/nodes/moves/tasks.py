"""The request in hand and those that wait: beginning, putting aside, taking up and dropping."""

from surefoot.nodes.run import Run
from surefoot.policies.memory import has_succeeded, with_focus
from surefoot.state import AgentState, Args, Observation, Task
from surefoot.tools.contract import Contract

_QUEUED = 12


def is_busy(state: AgentState) -> bool:
    return bool(state.intent or state.calls or state.plan)


def tool_in_hand(state: AgentState) -> str | None:
    """The tool whose arguments the customer may still give or correct."""
    if state.calls:
        return state.calls[0].tool if state.calls[0].origin in ("intent", "model") else None
    return state.intent


def contract_in_hand(state: AgentState, run: Run) -> Contract | None:
    return run.tools.get(tool_in_hand(state) or "")


def slots_in_hand(state: AgentState) -> Args:
    return state.calls[0].args if state.calls else state.slots


def ids_among(run: Run, tool: str | None, slots: Args) -> Args:
    contract = run.tools.get(tool or "")
    return contract.ids(slots) if contract else {}


def setback(state: AgentState) -> Observation | None:
    """The last call, if it was declined or refused and no request has begun since."""
    ended = (seen for seen in state.observations[-1:] if seen.tool == state.memory.last_intent)
    return next((seen for seen in ended if seen.outcome.status in ("declined", "refused")), None)


def set_intent(state: AgentState, run: Run, intent: str, slots: Args) -> None:
    if (contract := run.tools.get(intent)) is None:  # a deploy took it away
        run.tell(state, "tool_changed")
        drop(state)
        return
    state.intent, state.slots = intent, contract.usable(slots)
    state.missing_slots = contract.missing(state.slots)
    state.memory = with_focus(state.memory, contract, state.slots).but(last_intent=intent)


def reopen_call(state: AgentState, run: Run, slots: Args) -> None:
    """Turn the waiting call back into a request, so that its old confirmation is worth nothing."""
    call, *later = state.calls
    if later:
        queue(state, [Task(request=state.request, calls=later)])
    state.calls, state.plan = [], None
    set_intent(state, run, call.tool, slots)


def drop(state: AgentState) -> None:
    state.intent, state.plan, state.question, state.pending_confirm = None, None, None, None
    state.slots, state.missing_slots, state.calls = {}, [], []


def drop_all(state: AgentState) -> None:
    drop(state)
    state.queued = []


def queue(state: AgentState, tasks: list[Task]) -> None:
    state.queued = [*tasks, *state.queued][:_QUEUED]


def put_aside(state: AgentState, *, waits_for: str | None = None) -> None:
    if is_busy(state):
        task = Task(
            request=state.request,
            intent=state.intent,
            slots=state.slots,
            calls=state.calls,
            plan=state.plan,
            observations=state.observations if state.plan else [],
            completed=state.completed,
            waits_for=waits_for,
        )
        queue(state, [task])
    drop(state)
    state.observations, state.completed = [], []


def take_up(state: AgentState, run: Run, position: int = 0, *, quietly: bool = False) -> None:
    task = state.queued.pop(position)
    needed = run.tools.get(task.waits_for or "")
    if needed and not has_succeeded(state.memory, needed, task.slots):
        run.tell(state, "needs_first", action=needed.title(state.language))
        return
    if not (task.intent or task.calls or task.plan):
        run.tell(state, "part_out_of_scope")
        return
    if task.completed is not None:
        state.completed = list(task.completed)
        if state.lines and not quietly and not needed:
            run.tell(state, "back_to")
    state.request, state.plan = task.request, task.plan
    state.calls, state.observations = list(task.calls), list(task.observations)
    if task.intent:
        set_intent(state, run, task.intent, task.slots)
