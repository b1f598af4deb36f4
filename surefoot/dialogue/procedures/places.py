"""Where a procedure stands, by name, for the people who read its journal."""

from surefoot.checkpoints.journal import Place
from surefoot.dialogue.procedures.asking import Form
from surefoot.dialogue.procedures.rerun import Position, Proposed
from surefoot.jsonable import clean, clip
from surefoot.state import AgentState
from surefoot.state.requests import RESEND
from surefoot.text.templates import pick
from surefoot.tools.procedures import UNNAMED

_NAME_CHARS = 60


def path_to(position: Position, action: Form | Proposed) -> list[str]:
    """The procedures that are running, and then the tool that they call or what they ask for."""
    running = [contract.name for contract, _ in position.stack]
    if isinstance(action, Proposed):
        return [*running, action.tool]
    if action.model:
        return [*running, action.model.__name__]
    [name] = action.parameters
    words = pick(action.label or action.question, "en") if name.startswith(UNNAMED) else name
    return [*running, clip(clean(words), _NAME_CHARS)]


def place_in(state: AgentState) -> Place | None:
    """The latest question or call of the procedure in hand, behind the requests that need it."""
    log = state.procedure
    named = [entry for entry in log.entries if entry.path] if log else []
    if not named:
        return None
    last, path = named[-1], named[-1].path
    waiting = {r.waits_for: r.tool for r in (*state.waiting.parked, *state.queued) if r.waits_for}
    while tool := waiting.pop(path[0], None):
        path = [tool, *path]
    # A question may be reworded for its next try. A call with other arguments is another call.
    tries = [e for e in named if e.path == last.path and (e.mark == last.mark or not e.call_id)]
    return Place(path=path, attempt=1 + sum(entry.answers != RESEND for entry in tries[:-1]))
