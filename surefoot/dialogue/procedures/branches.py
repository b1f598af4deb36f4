"""Finding the question whose answer led a procedure to where it stands."""

from surefoot.dialogue.procedures.asking import Form
from surefoot.dialogue.procedures.rerun import Next, Position, Proposed, rerun
from surefoot.execution.services import Services
from surefoot.state import ProcedureLog
from surefoot.tools.contract import Contract

_MOST_ANSWERS_TRIED = 12


def branching_slot(
    services: Services, contract: Contract, log: ProcedureLog, position: Position
) -> str | None:
    """The latest yes, no or choice to which another answer would have led to another step.

    One that comes before a confirmed write does not count, since it is too late to change it.
    """
    for name, (at, parameter) in sorted(position.slots.items(), key=lambda slot: -slot[1].at):
        if any(entry.wrote and entry.was_asked for entry in log.entries[at:]):
            break
        if at >= len(log.entries) or name not in (given := log.entries[at].answers or {}):
            continue
        is_yes_no = parameter.kind == "boolean"
        answers = [True, False] if is_yes_no else parameter.options or parameter.fixed_choices
        steps = set()
        for answer in [given[name], *answers][:_MOST_ANSWERS_TRIED] if answers else ():
            entry = log.entries[at].but(answers=given | {name: answer})
            other = rerun(services, contract, log.but(entries=[*log.entries[:at], entry]))
            steps.add(_outline(other.next))
        if len(steps) > 1:
            return name
    return None


def _outline(step: Next) -> object:
    """A step without the values in it."""
    if isinstance(step, Form):
        return tuple(step.parameters)
    return step.tool if isinstance(step, Proposed) else step.__class__
