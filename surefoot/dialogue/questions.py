"""Questions to the customer. Each is worded here, and put by `ask_user`."""

from collections.abc import Sequence
from itertools import islice

from surefoot.dialogue.conversation import Conversation
from surefoot.execution.backend import Backend
from surefoot.execution.run import Run
from surefoot.execution.slot_functions import list_choices
from surefoot.state import Pending, Problem, Question
from surefoot.tools.contract import Contract
from surefoot.tools.slots import Parameter

_ABILITIES_SHOWN = 8


def put(
    conversation: Conversation,
    question: Question,
    confirmation: Pending | None = None,
    *,
    is_yes_no: bool = False,
) -> None:
    """Set a question. After several misses in a row, it also offers a person."""
    if (
        conversation.state.memory.misses >= conversation.limits.max_misses
        and not question.offers_person
    ):
        # After a yes-or-no question, a second one would make "yes" ambiguous.
        offer = conversation.wording("mention_person" if is_yes_no else "offer_person")
        text = offer if question.kind == "open" else f"{question.text}\n{offer}".strip()
        question = question.but(text=text, offers_person=not is_yes_no)
    if question.kind == "intent" and is_yes_no:  # Its one choice is the yes.
        question = question.but(buttons=[conversation.wording("button_no")])
    elif (question.kind, question.offers_person) == ("open", True) or (
        is_yes_no and question.slot and not question.choices
    ):
        question = question.but(buttons=[*map(conversation.wording, ("button_yes", "button_no"))])
    conversation.agenda.ask(question, confirmation)


async def ask_for_slot(conversation: Conversation, run: Run) -> bool:
    """Ask for the first missing slot. If no answer could be taken, end the request instead."""
    state, services = conversation.state, conversation.services
    contract, slot = conversation.tools[state.intent or ""], state.missing_slots[0]
    parameter = contract.parameters[slot]
    has_a_reader = parameter.slot.parse or services.understanding or services.models.has_any
    if parameter.kind == "object" and not has_a_reader:
        conversation.hand_over("unreadable_slot")
        return False
    translate = conversation.wording.translate
    choices = {str(option): translate.find(str(option)) or "" for option in parameter.options}
    if slot in contract.choices:
        listed = await list_choices(Backend(state, run, contract, state.slots))
        if listed.get(slot) == {}:
            conversation.reply.say(
                "no_choices", slot=conversation.wording.slot_name(contract, slot)
            )
            conversation.memory.note_turned_down()
            conversation.agenda.drop()
            return False
        choices, among = listed.get(slot, {}), state.question.choices if state.question else {}
        choices = {value: choices[value] for value in among if value in choices} or choices
    shown = dict(islice(choices.items(), conversation.limits.max_choices))
    says_it_all = parameter.kind in ("date", "time", "datetime")
    listing = [
        f"{value}: {label}"
        if label and not (value in label or says_it_all)
        else label or conversation.wording.value(contract, slot, value)
        for value, label in shown.items()
    ]
    text = _numbered(conversation, conversation.wording.slot_question(contract, slot), listing)
    labels = {value: label or value for value, label in shown.items()}
    question = Question(kind="slot", text=text, slot=slot, choices=labels)
    if further := [*choices][len(shown) :]:
        more = conversation.wording("button_more")
        hint = conversation.wording("more_choices", count=len(further), more=more.lower())
        question = question.but(text=f"{text}\n{hint}", further=further, buttons=[more])
    put(conversation, question, is_yes_no=parameter.kind == "boolean")
    return True


def ask_for_secret(conversation: Conversation, secret: Parameter) -> None:
    """Ask for a secret. The answer is masked as it arrives."""
    slot, wording = secret.slot, conversation.wording
    name = wording.translate(secret.label)
    text = wording.translate(slot.ask) if slot.ask else wording("ask_slot", slot=name)
    put(conversation, Question(kind="slot", text=text, slot=secret.name, is_secret=True))


def narrow_down(conversation: Conversation, slot: str, among: Sequence[str]) -> None:
    """Have the question for a slot list only these choices. `ask_for_slot` words it later."""
    conversation.agenda.ask(Question(kind="slot", slot=slot, choices=dict.fromkeys(among, "")))


def ask_which_slot(conversation: Conversation, given: str, slots: Sequence[str]) -> None:
    """Ask which of several answers a new value is to replace."""
    contract, wording = conversation.tools[conversation.state.intent or ""], conversation.wording
    names = {
        slot: wording.slot_question(contract, slot)
        if contract.parameters[slot].slot.ask
        else wording.slot_name(contract, slot)
        for slot in slots
    }
    text = _numbered(conversation, wording("which_slot", given=given), list(names.values()))
    put(conversation, Question(kind="slot", text=text, choices=names, unplaced=given))


def ask_which_request(conversation: Conversation, intents: Sequence[str]) -> None:
    """Ask which of these requests the customer means."""
    titles = {intent: conversation.wording.title(intent) for intent in intents}
    if len(titles) == 1:
        text = conversation.wording("did_you_mean", first=titles[intents[0]])
    else:
        text = _numbered(conversation, conversation.wording("which_request"), list(titles.values()))
    put(
        conversation, Question(kind="intent", text=text, choices=titles), is_yes_no=len(titles) == 1
    )


def ask_what_next(conversation: Conversation, *, with_abilities: bool = False) -> None:
    """Ask what the customer wants, perhaps after a list of what the agent can do."""
    off, wording = conversation.state.host.disabled, conversation.wording
    intents = [intent for intent in conversation.services.intents if intent not in off]
    if with_abilities and 0 < len(intents) <= _ABILITIES_SHOWN:
        abilities = wording("list_separator").join(map(wording.title, intents))
        conversation.reply.say("abilities", abilities=abilities)
    put(conversation, Question(kind="open", text=wording("what_next")))


def offer_person(conversation: Conversation) -> None:
    """Ask whether the customer would like a person."""
    put(
        conversation,
        Question(kind="open", text=conversation.wording("offer_person"), offers_person=True),
    )


def explain(conversation: Conversation, contract: Contract, problem: Problem) -> None:
    """Say why a value was not taken."""
    specific = f"invalid_{problem.reason}"
    is_specific = problem.code == "invalid" and conversation.services.phrasebook.has(specific)
    conversation.reply.say(
        specific if is_specific else problem.code,
        slot=conversation.wording.slot_name(contract, problem.slot),
        given=problem.given,
        limit=problem.limit,
        options=" / ".join(
            conversation.wording.value(contract, problem.slot, o) for o in problem.options
        ),
    )


def _numbered(conversation: Conversation, text: str, items: Sequence[str]) -> str:
    rows = (
        conversation.wording("choice", number=n, choice=item) for n, item in enumerate(items, 1)
    )
    return "\n".join([text, *rows])
