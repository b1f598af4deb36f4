"""Reading a message with no model: as an answer, as new requests, or as a follow-up."""

from dataclasses import replace

from surefoot.graph.state import AgentState, Frozen, Question
from surefoot.nodes import tasks
from surefoot.nodes.follow_ups import follow_up, values_in
from surefoot.nodes.heard import UNSURE, Heard
from surefoot.nodes.run import Run
from surefoot.tools.contract import Contract
from surefoot.tools.slots import Parameter, Slot
from surefoot.understanding.consent import read_consent
from surefoot.understanding.reading import Reading
from surefoot.understanding.talk import Cues, read_cues
from surefoot.understanding.values import read_values

_CERTAIN = 0.8
_PICK = Parameter.of("request", str)


class _Readings(Frozen):
    readings: list[Reading]


async def read_locally(state: AgentState, run: Run, text: str, question: Question | None) -> Heard:
    readings = await _requests(run, text)
    sure = [reading for reading in readings if reading.intent]
    cues = read_cues(text, run.languages(state))
    if contract := run.tools.get(tasks.tool_in_hand(state) or ""):
        answer = await _as_answer(state, run, contract, text, question, readings, cues)
        if answer:
            return answer
        # Amid another request, "do I get my money back?" is a question and asks for no refund.
        is_query = cues.question and not (cues.request or cues.replaces or cues.adds)
        if is_query and len(readings) == 1 and readings[0].intent in run.services.writes:
            return Heard(readings[0].but(intent=None), "local")
    elif len(readings) == 1 and (followed := await follow_up(state, run, readings[0], cues)):
        return followed
    if not sure:
        return Heard(readings[0], "local")
    sure = await _sharing_a_verb(state, run, sure)
    first, *later = [await _with_slots(state, run, reading, question) for reading in sure]
    return replace(first, reading=first.reading.but(also=[heard.reading for heard in later]))


async def _sharing_a_verb(state: AgentState, run: Run, readings: list[Reading]) -> list[Reading]:
    """Where the verb comes last, as in "A和B都取消", a bare id takes the next part's intent."""
    *earlier, last = readings
    contract, shared = run.tools[last.intent or ""], [last]
    while earlier and not read_cues(earlier[-1].text, run.languages(state)).question:
        found = await values_in(state, run, contract, earlier[-1].text, {})
        if not (found.is_bare and found.values):
            break
        own = await values_in(state, run, contract, last.text, {})
        if not found.values.keys() <= own.values.keys():
            break
        shared.insert(0, last.but(text=earlier.pop().text))
    return [*earlier, *shared]


async def _requests(run: Run, text: str) -> list[Reading]:
    services = run.services

    async def act() -> _Readings:
        try:
            found = await services.caller.in_thread(_classify, run, text)
        except Exception as error:  # the host's embeddings are down
            services.telemetry.warn("embeddings", error)
            found = [UNSURE]
        return _Readings(readings=found)

    if not services.intents:
        return [UNSURE]
    if services.custom_embeddings:  # they may call a provider, which a replay must not
        return (await run.ask("understanding", "embeddings", None, _Readings, act)).readings
    return (await act()).readings


def _classify(run: Run, text: str) -> list[Reading]:
    run.services.intent_model.prepare()
    return run.services.intent_model.read(text, run.limits.min_confidence)


async def _as_answer(
    state: AgentState,
    run: Run,
    contract: Contract,
    text: str,
    question: Question | None,
    readings: list[Reading],
    cues: Cues,
) -> Heard | None:
    """The message as values for the request in hand, unless it is plainly another request."""
    first, *later = readings
    others = [reading for reading in later if reading.intent not in (None, contract.name)]
    slot = question.slot if question and question.slot in contract.parameters else None
    takes_anything = slot is not None and contract.parameters[slot].kind == "text"
    is_request = first.intent is not None and (cues.request or cues.question)
    if takes_anything and not others and (cues.shrugs or cues.question or is_request):
        slot = None
    part = first.text if others else text
    filled = tasks.slots_in_hand(state)
    shown = list(question.choices) if question and slot else []
    found = await values_in(state, run, contract, part, filled, slot, shown)
    if not (found.values or found.problems):
        return None
    if (
        first.intent is None
        and slot is None
        and cues.question
        and not (cues.request or cues.replaces)
    ):
        return None
    # The classifier takes "last month's" for a lookup, though it answers the question.
    answers = found.is_bare and slot in found.values and not cues.question
    is_other = first.intent not in (None, contract.name) and not (answers and not takes_anything)
    if is_other and (is_request or (first.confidence >= _CERTAIN and not takes_anything)):
        return None
    also = [(await _with_slots(state, run, reading)).reading for reading in others]
    return Heard(
        Reading(intent=contract.name, slots=found.values, also=also), "local", found.problems
    )


async def _with_slots(
    state: AgentState, run: Run, reading: Reading, question: Question | None = None
) -> Heard:
    contract = run.tools[reading.intent or ""]
    # "Cancel the first one" points into the list on the screen, whichever request showed it.
    shown = list(question.choices) if question and question.slot in contract.choices else []
    slot = question.slot if question and shown else None
    found = await values_in(state, run, contract, reading.text, {}, slot, shown)
    slots = dict(found.values)
    if not found.problems and read_cues(reading.text, run.languages(state)).refers_back:
        focus = contract.usable(state.memory.focus)
        slots |= {name: focus[name] for name in contract.missing(slots) if name in focus}
    return Heard(reading.but(slots=slots), "local", found.problems)


async def pick_request(state: AgentState, run: Run, text: str, question: Question) -> Heard | None:
    """The answer to "which of these do you mean?". Values come from the message that raised it."""
    languages, offered = run.languages(state), [i for i in question.choices if i in run.tools]
    picked = text.strip() if text.strip() in offered else None
    if len(offered) == 1 and read_consent(text, languages).verdict == "yes":
        picked = offered[0]
    if picked is None and len(offered) > 1:
        picked = read_values(
            text,
            [replace(_PICK, kind="id", slot=Slot(choices=question.choices))],
            languages=languages,
            today=state.input.at.date(),
            asked=_PICK.name,
            choices={_PICK.name: question.choices},
            shown=offered,
        ).values.get(_PICK.name)
    if picked not in offered:
        return None
    return await _with_slots(state, run, Reading(intent=picked, text=state.request))
