"""Going back in a procedure, after a corrected answer or a deploy. No write is made again."""

from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.procedures.rerun import Position
from surefoot.state import Args, Logged, ProcedureLog


def take_correction(talk: Conversation, log: ProcedureLog, position: Position) -> bool:
    """Go back to the first answer that the customer has changed. Returns whether there was one."""
    state, agenda, name = talk.state, talk.agenda, talk.state.intent or ""
    contract, given = talk.tools[name], dict(log.args or {})
    places = dict.fromkeys(contract.parameters, -1)
    for slot, asked in position.slots.items():
        given.pop(slot, None)
        if asked.at >= len(log.entries) or log.entries[asked.at].is_open:
            del places[slot]
        else:
            places[slot] = asked.at
            given |= _only(log.entries[asked.at].answers or {}, slot)
    given = contract.usable(given)
    changed = [at for slot, at in places.items() if state.slots.get(slot) != given.get(slot)]
    if not changed:
        return False
    at = min(changed)
    if any(entry.wrote and entry.was_asked for entry in log.entries[at + 1 :]):
        talk.reply.say("too_late_to_change")
        agenda.tell_what_stands(log.receipts)
        agenda.set_intent(name, {k: v for k, v in state.slots.items() if k not in places} | given)
        return True
    slots, later = state.slots, list(enumerate(log.entries))[at + 1 :]
    spare = [*log.spare, *(entry for _, entry in later if entry.wrote)]
    spare += filter(None, (_worth_keeping(entry, n, position, slots) for n, entry in later))
    if at < 0:  # Its own arguments must pass the gates again.
        agenda.set_log(log.but(args=None, entries=[], spare=spare))
    else:
        reopened = Logged(mark=log.entries[at].mark, is_open=True)
        agenda.set_log(log.but(entries=[*log.entries[:at], reopened], spare=spare))
    agenda.amend(slots)
    return True


def start_again(talk: Conversation, log: ProcedureLog) -> None:
    """Begin a changed procedure anew. A write that it has made will answer for itself."""
    talk.reply.say("procedure_changed")
    talk.agenda.tell_what_stands(log.receipts)
    writes = [entry for entry in (*log.entries, *log.spare) if entry.wrote]
    talk.agenda.set_log(
        ProcedureLog(spare=writes, receipts=log.receipts, restarts=log.restarts + 1)
    )
    talk.agenda.amend(log.args or {})


def _worth_keeping(entry: Logged, at: int, position: Position, slots: Args) -> Logged | None:
    """An answer that holds if the same question comes again. A yes or no depends on what led up."""
    names = [
        name
        for name, asked in position.slots.items()
        if asked.at == at and asked.parameter.kind != "boolean"
    ]
    answers = _only(slots, *names)
    return Logged(mark=entry.mark, answers=answers) if answers else None


def _only(values: Args, *names: str) -> Args:
    return {name: values[name] for name in names if name in values}
