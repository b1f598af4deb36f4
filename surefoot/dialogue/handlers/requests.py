"""Commands that begin a request, or change the one in hand."""

from dataclasses import replace

from surefoot.checkpoints.shown import Shown
from surefoot.dialogue import questions
from surefoot.dialogue.commands import ClearSlot, OpenQuestion, Screened, SetSlots, Start
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.handlers.unclear import hint
from surefoot.policies.repeats import same_values
from surefoot.state import UNPLACED, Plan, Request


def start(talk: Conversation, command: Start) -> str:
    """Begin a request, or go on with one for the same tool that was put aside."""
    waiting = [task.tool for task in talk.state.queued]
    if command.intent in waiting:
        talk.agenda.take_up(waiting.index(command.intent), quietly=True)
    ids = talk.tools[command.intent].ids(command.slots)
    is_same = command.intent == talk.state.tool_in_hand
    if is_same and not command.is_about_another(ids, talk.state.request.values):
        return set_slots(talk, command)
    return switch(talk, command)


def switch(talk: Conversation, command: Start) -> str:
    """Begin a request. It replaces the one in hand, or that one waits for it."""
    state, contract, cues = talk.state, talk.tools[command.intent], command.cues
    known, slots = state.request.values, command.slots
    waiting = [(task.waits_for, task.tool) for task in state.queued]
    if state.procedure and (state.intent, command.intent) in waiting:
        return _amend_waiting(talk, command, waiting.index((state.intent, command.intent)))
    replaces = not contract.read_only and (cues.replaces or command.replaces)
    # "Change the address instead" and "when will it come?" are about the same order.
    is_related = replaces or (contract.read_only and cues.question)
    if is_related and not (cues.widens or command.problems):
        slots = talk.services.ids_among(state.tool_in_hand, known) | slots
    # A request with nothing filled in was more likely misread than postponed.
    has_begun = known or state.calls or state.procedure
    if state.is_busy and (replaces or not (contract.read_only or has_begun)):
        talk.reply.say("switched", action=talk.wording.title(contract.name))
        talk.agenda.drop()
    talk.agenda.begin(command.text)
    talk.agenda.set_intent(contract.name, slots)
    talk.memory.progress()
    _take_the_rest(talk, command)
    return "new_request"


def set_slots(talk: Conversation, command: SetSlots | Start) -> str:
    """Fill or correct slots. A slot with a value that could not be taken is asked for again."""
    state, contract, known = talk.state, talk.tools[command.intent], talk.state.request.values
    unplaced = [problem for problem in command.problems if problem.reason == UNPLACED]
    if len(unplaced) > 1:
        others = [problem for problem in command.problems if problem not in unplaced]
        if others or command.slots or command.later:
            set_slots(talk, replace(command, problems=others))
        talk.agenda.amend(state.request.values)  # A yes must not confirm the old value.
        questions.ask_which_slot(talk, unplaced[0].given, [problem.slot for problem in unplaced])
        return "which_slot"
    doubted = {problem.slot for problem in command.problems}
    merged = {name: v for name, v in (known | command.slots).items() if name not in doubted}
    if same_values(contract, merged, known):
        _take_the_rest(talk, command)
        if not (command.problems or command.later):
            hint(talk, command.cues)
        talk.memory.miss()
        return "no_progress"
    put_aside = next((t for t in state.queued[:1] if t.intent and t.is_suspended), None)
    if put_aside and contract.read_only and not known:
        # A look-up made to find "which order?" also answers that for the request put aside.
        ids = contract.ids(command.slots).items()
        slots = {k: v for k, v in ids if not contract.parameters[k].fixed_choices} | put_aside.slots
        talk.agenda.replace_queued(0, put_aside.but(slots=slots))
    talk.agenda.amend(merged)
    talk.memory.progress()
    _take_the_rest(talk, command)
    is_correction = bool(known.keys() & (command.slots.keys() | doubted))
    is_asked_again = talk.asked and talk.asked.slot in state.missing_slots
    # A procedure acknowledges a correction itself, once it has found that it can take it.
    if is_asked_again and command.slots and not (is_correction and (state.procedure or doubted)):
        talk.reply.say("noted", details=talk.wording.values(contract, command.slots))
    return "corrected" if is_correction else "slot_filled"


def clear_slot(talk: Conversation, command: ClearSlot) -> str:
    """Ask for one slot again."""
    talk.agenda.amend({k: v for k, v in talk.state.request.values.items() if k != command.slot})
    return "corrected"


def refuse_message(talk: Conversation, command: Screened) -> str:
    """Answer a message that one of the host's rules has stopped. No model is shown it later."""
    verdict = command.verdict
    if verdict.status == "held":
        talk.reply.add_once(verdict.message)
        talk.hand_over(verdict.code, verdict.reviewers, is_about_message=True)
    else:
        talk.recorder.show(Shown(withholds_message=True))
        talk.reply.add(verdict.message or talk.wording("refused"))
    return verdict.code


def plan(talk: Conversation, command: OpenQuestion) -> str:
    """Leave the message to the model. The request in hand waits."""
    talk.agenda.begin(command.text)
    talk.agenda.set_plan(
        Plan(likely_intent=command.likely_intent, follows_up=talk.asked is not None)
    )
    if command.then_person:
        talk.agenda.queue([Request(text=command.text, wants_person=True)])
    else:
        talk.memory.note_request(None)
    return "needs_planning"


def _amend_waiting(talk: Conversation, command: Start, position: int) -> str:
    """Give new values to a request that waits for the procedure in hand. It goes on waiting."""
    task, contract = talk.state.queued[position], talk.tools[command.intent]
    merged = task.slots | command.slots
    is_another = command.is_about_another(contract.ids(command.slots), task.slots)
    if not task.is_one_call or is_another or same_values(contract, merged, task.slots):
        talk.reply.say("needs_first", action=talk.wording.title(talk.state.intent or ""))
        return "needs_first"
    talk.agenda.replace_queued(position, task.but(slots=merged, calls=[]))
    talk.reply.say("noted", details=talk.wording.values(contract, command.slots))
    return "corrected"


def _take_the_rest(talk: Conversation, command: SetSlots | Start) -> None:
    """Queue the message's other requests, and say why any of its values was not taken."""
    text = talk.state.request.text
    talk.agenda.queue([later.but(text=later.text or text) for later in command.later])
    talk.agenda.keep_partial_datetimes({problem.slot: problem.half for problem in command.problems})
    explained = set()
    for problem in command.problems:
        # Half of a time, as in "book me in tomorrow", needs no remark until its slot is asked for.
        is_early = problem.code in ("no_day", "no_time") and talk.state.missing_slots[:1] != [
            problem.slot
        ]
        if problem.code != "withdrawn" and not is_early and problem.given not in explained:
            questions.explain(talk, talk.tools[command.intent], problem)
            explained.add(problem.given)
        if problem.code == "several" and talk.state.missing_slots[:1] == [problem.slot]:
            questions.narrow_down(talk, problem.slot, problem.options)
