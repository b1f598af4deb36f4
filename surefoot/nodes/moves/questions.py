"""Questions to the customer. Each is set here, and put by `ask_user`."""

from collections.abc import Sequence
from itertools import islice

from surefoot.nodes.calls.backend import Backend
from surefoot.nodes.moves import tasks
from surefoot.nodes.moves.cases import hand_over
from surefoot.nodes.moves.replies import slot_name
from surefoot.nodes.run import Run
from surefoot.state import AgentState, Question
from surefoot.text.templates import pick
from surefoot.tools.contract import Contract
from surefoot.understanding.values import Problem

MISSES_BEFORE_A_PERSON = 3
_CHOICES_SHOWN = 12
_ABILITIES_SHOWN = 8


def put(state: AgentState, run: Run, question: Question, *, is_yes_no: bool = False) -> None:
    if state.memory.misses >= MISSES_BEFORE_A_PERSON and not question.offers_person:
        # After a yes-or-no question, a second one would make "yes" ambiguous.
        offer = run.say(state, "mention_person" if is_yes_no else "offer_person")
        text = offer if question.kind == "open" else f"{question.text}\n{offer}".strip()
        question = question.but(text=text, offers_person=not is_yes_no)
    state.question, state.status = question, "need_user_input"


async def ask_for_slot(state: AgentState, run: Run, among: Sequence[str] = ()) -> bool:
    """Ask for the first missing slot. If no answer could be taken, end the request instead."""
    contract, slot = run.tools[state.intent or ""], state.missing_slots[0]
    parameter = contract.parameters[slot]
    has_reader = run.services.understanding or run.services.models.has_any
    if parameter.kind == "object" and not has_reader:
        hand_over(state, run, "unreadable_slot")
        return False
    choices = {str(option): "" for option in parameter.options}
    if slot in contract.choices:
        listed = await Backend(state, run, contract, state.slots).choices()
        if listed.get(slot) == {}:
            run.tell(state, "no_choices", slot=slot_name(state, contract, slot))
            tasks.drop(state)
            return False
        choices = listed.get(slot, {})
        choices = {value: choices[value] for value in among if value in choices} or choices
    shown = dict(islice(choices.items(), _CHOICES_SHOWN))
    listing = [
        f"{value}: {label}" if label and value not in label else label or value
        for value, label in shown.items()
    ]
    text = _numbered(state, run, slot_question(state, run, contract, slot), listing)
    labels = {value: label or value for value, label in shown.items()}
    question = Question(kind="slot", text=text, slot=slot, choices=labels)
    put(state, run, question, is_yes_no=parameter.kind == "boolean")
    return True


def slot_question(state: AgentState, run: Run, contract: Contract, slot: str) -> str:
    if own := contract.parameters[slot].slot.ask:
        return pick(own, state.language)
    return run.say(state, "ask_slot", slot=slot_name(state, contract, slot))


def ask_which_request(state: AgentState, run: Run, intents: Sequence[str]) -> None:
    titles = {intent: run.tools[intent].title(state.language) for intent in intents}
    if len(titles) == 1:
        text = run.say(state, "did_you_mean", first=titles[intents[0]])
    else:
        text = _numbered(state, run, run.say(state, "which_request"), list(titles.values()))
    question = Question(kind="intent", text=text, choices=titles)
    put(state, run, question, is_yes_no=len(titles) == 1)


def ask_what_next(state: AgentState, run: Run, *, with_abilities: bool = False) -> None:
    intents = run.services.intents
    if with_abilities and 0 < len(intents) <= _ABILITIES_SHOWN:
        titles = (run.tools[intent].title(state.language) for intent in intents)
        run.tell(state, "abilities", abilities=run.say(state, "list_separator").join(titles))
    put(state, run, Question(kind="open", text=run.say(state, "what_next")))


def offer_person(state: AgentState, run: Run) -> None:
    put(state, run, Question(kind="open", text=run.say(state, "offer_person"), offers_person=True))


def explain(state: AgentState, run: Run, contract: Contract, problem: Problem) -> None:
    """Say why a value was not taken."""
    specific = f"invalid_{problem.reason}"
    is_specific = problem.code == "invalid" and run.services.phrasebook.has(specific)
    run.tell(
        state,
        specific if is_specific else problem.code,
        slot=slot_name(state, contract, problem.slot),
        given=problem.given,
        limit=problem.limit,
        options=" / ".join(problem.options),
    )


def _numbered(state: AgentState, run: Run, text: str, items: Sequence[str]) -> str:
    rows = (run.say(state, "choice", number=n, choice=item) for n, item in enumerate(items, 1))
    return "\n".join([text, *rows])
