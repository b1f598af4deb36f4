"""Going back in a procedure, after a corrected answer or a deploy. No write is made again."""

from surefoot.dialogue import questions
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.procedures.rerun import Broken, Changed, Position, Proposed, rerun
from surefoot.execution.backend import Backend
from surefoot.execution.rules import run_rules
from surefoot.execution.run import Run
from surefoot.jsonable import leaves
from surefoot.state import Args, Labels, Logged, ProcedureLog

_OWN = -1
"""The place of the procedure's own arguments, which come before its log's first entry."""


async def take_correction(
    conversation: Conversation, run: Run, log: ProcedureLog, position: Position
) -> bool:
    """Act on the answers that the customer has changed. Returns whether there were any."""
    state, agenda, name = conversation.state, conversation.agenda, conversation.state.intent or ""
    places, given = answers_of(conversation, log, position)
    changed = {s: at for s, at in places.items() if state.slots.get(s) != given.get(s)}
    if not changed:
        return False
    slots, at = state.slots, min(changed.values())
    ruling = await run_rules(Backend(state, run, conversation.tools[name], slots), partly=True)
    new = with_answers(log, changed, slots)
    confirmed = [n for n, entry in enumerate(log.entries) if entry.wrote and entry.was_asked]
    last_write = max(confirmed, default=_OWN)
    taken_back = [s for s in state.missing_slots if changed.get(s, last_write) < last_write]
    if last_write <= at:
        if not ruling.refusal:
            _acknowledge(conversation, new, _only(slots, *changed), ruling.labels, keep=at + 1)
        if at == _OWN:  # They must pass the gates again.
            _go_back(conversation, log.but(args=None), position, keep=0)
        else:
            reopened = log.entries.copy()
            reopened[at] = Logged(mark=reopened[at].mark, path=reopened[at].path, is_open=True)
            _go_back(conversation, log.but(entries=reopened), position, keep=at + 1)
    elif taken_back and not any(_has_served(log, given[slot]) for slot in taken_back):
        await questions.ask_for_slot(conversation, run)  # Only its new value can be judged.
    elif ruling.refusal:
        conversation.reply.add(ruling.refusal.message or conversation.wording("refused"))
        agenda.set_intent(name, {k: v for k, v in slots.items() if k not in places} | given)
    elif taken_back or (ruling.reviews and at == _OWN) or not _holds(conversation, new, last_write):
        conversation.reply.say("too_late_to_change")
        agenda.tell_what_stands(log.receipts)
        agenda.set_intent(name, {k: v for k, v in slots.items() if k not in places} | given)
    else:
        _acknowledge(conversation, new, _only(slots, *changed), ruling.labels, keep=last_write + 1)
        _go_back(conversation, new, position, keep=last_write + 1)
    return True


def start_again(conversation: Conversation, log: ProcedureLog) -> None:
    """Begin a changed procedure anew. A write that it has made will answer for itself."""
    conversation.reply.say("procedure_changed")
    conversation.agenda.tell_what_stands(log.receipts)
    writes = [entry for entry in (*log.entries, *log.spare) if entry.wrote]
    conversation.agenda.set_log(
        ProcedureLog(spare=writes, receipts=log.receipts, restarts=log.restarts + 1)
    )
    conversation.agenda.amend(log.args or {})


def answers_of(
    conversation: Conversation, log: ProcedureLog, position: Position
) -> tuple[dict[str, int], Args]:
    """Where in the log each slot was answered, and with what."""
    contract, given = conversation.tools[conversation.state.intent or ""], dict(log.args or {})
    places = dict.fromkeys(contract.parameters, _OWN)
    for slot, asked in position.slots.items():
        given.pop(slot, None)
        if asked.at >= len(log.entries) or log.entries[asked.at].is_open:
            del places[slot]
        else:
            places[slot] = asked.at
            given |= _only(log.entries[asked.at].answers or {}, slot)
    return places, contract.usable(given)


def with_answers(log: ProcedureLog, changed: dict[str, int], slots: Args) -> ProcedureLog:
    """The log as if the new answers had been given from the start."""

    def mended(old: Args | None, place: int) -> Args | None:
        names = [slot for slot, at in changed.items() if at == place]
        kept = {k: v for k, v in (old or {}).items() if k not in names}
        return kept | _only(slots, *names) if names else old

    entries = [entry.but(answers=mended(entry.answers, n)) for n, entry in enumerate(log.entries)]
    return log.but(args=mended(log.args, _OWN), entries=entries)


def _has_served(log: ProcedureLog, value: object) -> bool:
    """Whether a write that stands plainly rests on an answer, as it does on any yes or no."""
    written = (leaves(receipt.args) for receipt in log.receipts)
    return isinstance(value, bool) or any(value in values for values in map(list, written))


def _holds(conversation: Conversation, log: ProcedureLog, until: int) -> bool:
    """Whether the body still asks and calls just what the log says, up to this entry."""
    contract = conversation.services.tools[conversation.state.intent or ""]
    position = rerun(conversation.services, contract, log.but(entries=log.entries[: until + 1]))
    return not isinstance(position.next, Changed | Broken)


def _go_back(
    conversation: Conversation, log: ProcedureLog, position: Position, *, keep: int
) -> None:
    """Cut the log short. Later writes and answers are kept, in case they come up again."""
    slots, later = conversation.state.slots, list(enumerate(log.entries))[keep:]
    spare = [*log.spare, *(entry for _, entry in later if entry.wrote)]
    spare += filter(None, (_worth_keeping(entry, n, position, slots) for n, entry in later))
    conversation.agenda.set_log(log.but(entries=log.entries[:keep], spare=spare))
    conversation.agenda.amend(slots)


def _acknowledge(
    conversation: Conversation, log: ProcedureLog, news: Args, labels: Labels, *, keep: int
) -> None:
    """Say what has changed, unless a confirmation that shows it comes next."""
    name, finished = conversation.state.intent or "", [e for e in log.entries if not e.is_open]
    wanted = rerun(
        conversation.services, conversation.services.tools[name], log.but(entries=finished)
    ).next
    later = (answer for entry in log.entries[keep:] for answer in (entry.answers or {}).values())
    # A later yes or no is asked again, and so comes before any confirmation.
    if isinstance(wanted, Proposed) and not any(isinstance(answer, bool) for answer in later):
        shown = conversation.wording.to_confirm(wanted.contract, wanted.args)
        news = {slot: value for slot, value in news.items() if value not in shown}
    if news:
        conversation.reply.say(
            "noted", details=conversation.wording.values(conversation.tools[name], news, labels)
        )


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
