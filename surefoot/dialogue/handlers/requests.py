"""Commands that begin a request, or change the one in hand."""

from dataclasses import replace

from surefoot.checkpoints.shown import Shown
from surefoot.dialogue import questions
from surefoot.dialogue.commands import ClearSlot, OpenQuestion, Screened, SetSlots, Start
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.handlers.unclear import hint
from surefoot.policies.repeats import same_values
from surefoot.state import UNPLACED, Plan, Request


def start(conversation: Conversation, command: Start) -> str:
    """Begin a request, or go on with one for the same tool that was put aside."""
    waiting = [task.tool for task in conversation.state.queued]
    if command.intent in waiting:
        conversation.agenda.take_up(waiting.index(command.intent), quietly=True)
    ids = conversation.tools[command.intent].ids(command.slots)
    is_same = command.intent == conversation.state.tool_in_hand
    if is_same and not command.is_about_another(ids, conversation.state.request.values):
        return set_slots(conversation, command)
    return switch(conversation, command)


def switch(conversation: Conversation, command: Start) -> str:
    """Begin a request. It replaces the one in hand, or that one waits for it."""
    state, contract, cues = conversation.state, conversation.tools[command.intent], command.cues
    known, slots = state.request.values, command.slots
    waiting = [(task.waits_for, task.tool) for task in state.queued]
    if state.procedure and (state.intent, command.intent) in waiting:
        return _amend_waiting(conversation, command, waiting.index((state.intent, command.intent)))
    replaces = not contract.read_only and (cues.replaces or command.replaces)
    # "Change the address instead" and "when will it come?" are about the same order.
    is_related = replaces or (contract.read_only and cues.question)
    if is_related and not (cues.widens or command.problems):
        slots = conversation.services.ids_among(state.tool_in_hand, known) | slots
    # A request with nothing filled in was more likely misread than postponed.
    has_begun = known or state.calls or state.procedure
    if state.is_busy and (replaces or not (contract.read_only or has_begun)):
        if state.tool_in_hand != contract.name:
            conversation.agenda.tell_dropped(state.request)
        conversation.reply.say("switched", action=conversation.wording.title(contract.name))
        conversation.agenda.drop()
    conversation.agenda.begin(command.text)
    conversation.agenda.set_intent(contract.name, slots)
    conversation.memory.progress()
    _take_the_rest(conversation, command)
    return "new_request"


def set_slots(conversation: Conversation, command: SetSlots | Start) -> str:
    """Fill or correct slots. A slot with a value that could not be taken is asked for again."""
    state, contract, known = (
        conversation.state,
        conversation.tools[command.intent],
        conversation.state.request.values,
    )
    unplaced = [problem for problem in command.problems if problem.reason == UNPLACED]
    if len(unplaced) > 1:
        others = [problem for problem in command.problems if problem not in unplaced]
        if others or command.slots or command.later:
            set_slots(conversation, replace(command, problems=others))
        conversation.agenda.amend(state.request.values)  # A yes must not confirm the old value.
        questions.ask_which_slot(
            conversation, unplaced[0].given, [problem.slot for problem in unplaced]
        )
        return "which_slot"
    doubted = {problem.slot for problem in command.problems}
    merged = {name: v for name, v in (known | command.slots).items() if name not in doubted}
    if same_values(contract, merged, known):
        _take_the_rest(conversation, command)
        if not (command.problems or command.later):
            hint(conversation, command.cues)
        conversation.memory.miss()
        return "no_progress"
    put_aside = next((t for t in state.queued[:1] if t.intent and t.is_suspended), None)
    if put_aside and contract.read_only and not known:
        # A look-up made to find "which order?" also answers that for the request put aside.
        ids = contract.ids(command.slots).items()
        slots = {k: v for k, v in ids if not contract.parameters[k].fixed_choices} | put_aside.slots
        conversation.agenda.replace_queued(0, put_aside.but(slots=slots))
    conversation.agenda.amend(merged)
    conversation.memory.progress()
    _take_the_rest(conversation, command)
    is_correction = bool(known.keys() & (command.slots.keys() | doubted))
    is_asked_again = conversation.asked and conversation.asked.slot in state.missing_slots
    # A procedure acknowledges a correction itself, once it has found that it can take it.
    if is_asked_again and command.slots and not (is_correction and (state.procedure or doubted)):
        conversation.reply.say(
            "noted", details=conversation.wording.values(contract, command.slots)
        )
    return "corrected" if is_correction else "slot_filled"


def clear_slot(conversation: Conversation, command: ClearSlot) -> str:
    """Ask for one slot again."""
    conversation.agenda.amend(
        {k: v for k, v in conversation.state.request.values.items() if k != command.slot}
    )
    return "corrected"


def refuse_message(conversation: Conversation, command: Screened) -> str | None:
    """Answer a message that one of the host's rules has stopped. No model is shown it later."""
    verdict = command.verdict
    if verdict.status == "held":
        conversation.reply.add_once(verdict.message)
        conversation.hand_over(verdict.code, verdict.reviewers, is_about_message=True)
        return verdict.code
    conversation.reply.add_once(verdict.message or conversation.wording("refused"))
    if command.rest:
        conversation.receive(command.rest)
        return None
    conversation.recorder.show(Shown(withholds_message=True))
    return verdict.code


def plan(conversation: Conversation, command: OpenQuestion) -> str:
    """Leave the message to the model. The request in hand waits."""
    conversation.agenda.begin(command.text)
    conversation.agenda.set_plan(
        Plan(
            likely_intent=command.likely_intent,
            reads_message=True,
            follows_up=conversation.asked is not None,
        )
    )
    if command.then_person:
        conversation.agenda.queue([Request(text=command.text, wants_person=True)])
    else:
        conversation.memory.note_request(None)
    return "needs_planning"


def _amend_waiting(conversation: Conversation, command: Start, position: int) -> str:
    """Give new values to a request that waits for the procedure in hand. It goes on waiting."""
    task, contract = conversation.state.queued[position], conversation.tools[command.intent]
    merged = task.slots | command.slots
    is_another = command.is_about_another(contract.ids(command.slots), task.slots)
    if not task.is_one_call or is_another or same_values(contract, merged, task.slots):
        conversation.reply.say(
            "needs_first", action=conversation.wording.title(conversation.state.intent or "")
        )
        return "needs_first"
    conversation.agenda.replace_queued(position, task.but(slots=merged, calls=[]))
    conversation.reply.say("noted", details=conversation.wording.values(contract, command.slots))
    return "corrected"


def _take_the_rest(conversation: Conversation, command: SetSlots | Start) -> None:
    """Queue the message's other requests, and say why any of its values was not taken."""
    text = conversation.state.request.text
    conversation.agenda.queue([later.but(text=later.text or text) for later in command.later])
    conversation.agenda.keep_partial_datetimes(
        {problem.slot: problem.half for problem in command.problems}
    )
    explained = set()
    for problem in command.problems:
        # Half of a time, as in "book me in tomorrow", needs no remark until its slot is asked for.
        is_early = problem.code in ("no_day", "no_time") and conversation.state.missing_slots[
            :1
        ] != [problem.slot]
        if problem.code != "withdrawn" and not is_early and problem.given not in explained:
            questions.explain(conversation, conversation.tools[command.intent], problem)
            explained.add(problem.given)
        if problem.code == "several" and conversation.state.missing_slots[:1] == [problem.slot]:
            questions.narrow_down(conversation, problem.slot, problem.options)
