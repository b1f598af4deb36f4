"""Messages that give a value and no request, such as "and PO1002?": the last request goes on."""

from functools import partial

from surefoot.nodes.calls.backend import Backend
from surefoot.nodes.hearing.heard import Heard
from surefoot.nodes.moves import tasks
from surefoot.nodes.planning.consulting import can_consult
from surefoot.nodes.run import Run
from surefoot.state import AgentState, Args
from surefoot.tools.contract import Contract
from surefoot.understanding.reading import Reading
from surefoot.understanding.talk import Cues
from surefoot.understanding.values import Found, read_values

_MOST_IDS = 4


async def follow_up(state: AgentState, run: Run, reading: Reading, cues: Cues) -> Heard | None:
    last = state.memory.last_intent
    # What a model said last, only a model can follow.
    if not state.user_id or (last is None and can_consult(state, run, "strong_model")):
        return None
    # The classifier takes a bare id for a lookup, which after a write it need not be.
    is_open = reading.intent is None or (
        last in run.services.writes
        and reading.intent not in run.services.writes
        and not cues.question
    )
    setback = tasks.setback(state)
    may_go_on = is_open or reading.intent == last
    if setback and last and last in run.tools and may_go_on:
        contract = run.tools[last]
        before = contract.usable(setback.args)
        found = await values_in(state, run, contract, reading.text, before)
        doubted = {problem.slot for problem in found.problems}
        slots = {k: v for k, v in (before | found.values).items() if k not in doubted}
        if found.is_bare and not contract.is_same(slots, before):
            return Heard(Reading(intent=last, slots=slots), "local", found.problems)
    if cues.adds and may_go_on and (more := await _more(state, run, reading)):
        return more
    if reading.intent and not (is_open and cues.adds):
        return None
    return await _about_an_id(state, run, reading, cues)


async def _more(state: AgentState, run: Run, reading: Reading) -> Heard | None:
    """After a refund, "another 90" asks for the same write with a new amount."""
    contract = run.tools.get(state.memory.last_intent or "")
    if contract is None or contract.read_only:
        return None
    ids = contract.ids(state.memory.focus)
    found = await values_in(state, run, contract, reading.text, {})
    kinds = {contract.parameters[slot].kind for slot in found.values}
    is_meant = found.is_bare or reading.intent == contract.name
    if kinds != {"money"} or found.problems or not is_meant:
        return None
    return Heard(Reading(intent=contract.name, slots=ids | found.values), "local")


async def _about_an_id(state: AgentState, run: Run, reading: Reading, cues: Cues) -> Heard | None:
    """A bare id is looked up. A write is taken to be meant again only with an "also"."""
    for name, takers in list(_takers_of_ids(run).items())[:_MOST_IDS]:
        focus = {k: v for k, v in state.memory.focus.items() if k == name}
        found = await values_in(state, run, takers[0], reading.text, focus)
        problems = [problem for problem in found.problems if problem.slot == name]
        fitting = Heard(reading, "local", fitting=[contract.name for contract in takers])
        if name not in found.values and not problems:
            if focus and cues.refers_back and not reading.intent:
                return fitting
            continue
        again = [c for c in takers if c.name == state.memory.last_intent]
        meant = [c for c in again if c.read_only or cues.adds] or [c for c in takers if c.read_only]
        slots = {name: found.values[name]} if name in found.values else {}
        if found.is_bare and len(meant) == 1 and found.values == slots:
            return Heard(Reading(intent=meant[0].name, slots=slots), "local", problems)
        if slots and not reading.intent:
            return fitting
    return None


def _takers_of_ids(run: Run) -> dict[str, list[Contract]]:
    """The intents that take each id, reads first. Only an id with a known form can be spotted."""
    takers: dict[str, list[Contract]] = {}
    contracts = [run.tools[intent] for intent in run.services.intents]
    for contract in sorted(contracts, key=lambda contract: not contract.read_only):
        for name, parameter in contract.parameters.items():
            if parameter.is_id and (parameter.slot.pattern or name in contract.choices):
                takers.setdefault(name, []).append(contract)
    return takers


async def values_in(
    state: AgentState,
    run: Run,
    contract: Contract,
    text: str,
    filled: Args,
    asked: str | None = None,
    shown: list[str] | None = None,
) -> Found:
    # With no user, as in `understand`, there is nobody to list choices for.
    choices = await Backend(state, run, contract, filled).choices() if state.user_id else {}
    read = partial(
        read_values,
        text,
        list(contract.parameters.values()),
        languages=run.languages(state),
        today=state.input.at.astimezone().date(),
        asked=asked,
        choices=choices,
        shown=shown or (),
        filled=filled,
    )
    return await run.off_the_loop(read)
