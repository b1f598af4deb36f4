"""From a message to a reading, by tiers: rules, local understanding, then a light model."""

import asyncio
import inspect

from pydantic import ValidationError

from surefoot.jsonable import clip
from surefoot.llm import forms, prompts
from surefoot.llm.client import Tier
from surefoot.nodes.hearing.heard import UNSURE, Heard
from surefoot.nodes.hearing.local_reading import pick_request, ranking, read_locally, weigh_act
from surefoot.nodes.moves import tasks
from surefoot.nodes.planning.consulting import can_consult, choose_group, consult, tools_of
from surefoot.nodes.planning.sourcing import invented_ids
from surefoot.nodes.run import Run
from surefoot.state import AgentState, Question
from surefoot.text.templates import show
from surefoot.tools.results import to_json
from surefoot.understanding.reading import Reading
from surefoot.understanding.talk import read_act
from surefoot.understanding.values import Problem


async def interpret(state: AgentState, run: Run, text: str, question: Question | None) -> Heard:
    if not text.strip():
        return Heard(UNSURE, "rule")
    heard = await ask_custom(state, run, text) if run.services.understanding else None
    if heard and heard.is_clear:
        return heard
    if act := read_act(text, run.languages(state)):
        talk = Heard(Reading(act=act), "rule")
        is_open = heard is None and _is_idle(state, question)
        return await weigh_act(state, run, text, talk) if is_open else talk
    if question and question.kind == "model" and can_consult(state, run, "strong_model"):
        # Only the model that asked knows what the answer means. The ranking is kept as a hunch.
        return heard or Heard(UNSURE.but(ranked=await ranking(run, text)), "rule")
    if question and question.kind == "intent":
        picked = await pick_request(state, run, text, question)
        if picked is not None:
            return picked
    heard = heard or await read_locally(state, run, text, question)
    if not heard.is_clear and can_consult(state, run, "light_model"):
        second = await ask_model(state, run, "light_model", text, heard.hunch)
        return second if second.is_clear else heard
    return heard


def _is_idle(state: AgentState, question: Question | None) -> bool:
    """Nothing stands that a "cancel" or a "why?" could be about."""
    is_asking = question is not None and (question.kind != "open" or question.offers_person)
    in_hand = tasks.is_busy(state) or state.queued or state.cases or tasks.setback(state)
    return not (is_asking or in_hand)


async def ask_custom(state: AgentState, run: Run, text: str) -> Heard:
    """The host's own understanding. Its intents and values are held to the tools' contracts."""
    services = run.services

    async def act() -> Reading:
        assert services.understanding is not None
        try:
            async with asyncio.timeout(run.limits.model_timeout):
                said = await services.caller.in_thread(
                    services.understanding, text, state.model_copy(deep=True)
                )
                reading = await said if inspect.isawaitable(said) else said
            return Reading.model_validate(to_json(reading or UNSURE))
        except Exception as error:
            services.telemetry.warn("understanding", error)
            return UNSURE

    reading = await run.ask("understanding", "custom", None, Reading, act)
    is_known, least = reading.intent in (None, *run.tools), run.limits.min_confidence
    if not is_known or reading.confidence < least:
        guess = [(reading.intent, reading.confidence)] if reading.intent in run.tools else []
        return Heard(UNSURE.but(ranked=reading.ranked or guess), "custom")
    also = [more for more in reading.also if more.intent in run.tools and more.confidence >= least]
    return _held_to_contract(state, run, Heard(reading.but(also=also), "custom"))


async def ask_model(state: AgentState, run: Run, tier: Tier, text: str, hunch: str | None) -> Heard:
    services = run.services
    offered = [c for c in tools_of(run, await choose_group(state, run, text, hunch)) if c.examples]
    messages = prompts.reading(state, text, services.instructions, prompts.listing(offered))
    answer = await consult(state, run, tier, messages, [services.reading_form], must_call=True)
    return await from_form(state, run, forms.filled(answer, forms.READING), tier)


async def from_form(state: AgentState, run: Run, form: forms.Form | None, tier: Tier) -> Heard:
    """A model's reading, less any id that it made up: the customer is asked for that instead."""

    async def sourced(reading: Reading) -> Reading:
        if reading.intent is None:
            return reading
        slots = {name: value for name, value in reading.slots.items() if value not in (None, "")}
        invented = dict(await invented_ids(state, run, run.tools[reading.intent], slots))
        return reading.but(slots={k: v for k, v in slots.items() if k not in invented})

    reading = form.reading(run.services.intents, run.limits.min_confidence) if form else UNSURE
    reading = (await sourced(reading)).but(also=[await sourced(other) for other in reading.also])
    return _held_to_contract(state, run, Heard(reading, tier))


def _held_to_contract(state: AgentState, run: Run, heard: Heard) -> Heard:
    contract = run.tools.get(heard.reading.intent or tasks.tool_in_hand(state) or "")
    slots, problems = {}, []
    for name, parameter in contract.parameters.items() if contract else ():
        if (value := heard.reading.slots.get(name)) is not None:
            try:
                slots[name] = parameter.plain(value)
            except ValidationError as error:
                first = error.errors()[0]
                limit = str(next(iter(first.get("ctx", {}).values()), ""))
                given = clip(show(value), 80)
                problems.append(Problem(name, "invalid", given, reason=first["type"], limit=limit))
    return Heard(heard.reading.but(slots=slots), heard.by, problems)
