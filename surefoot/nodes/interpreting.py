"""From a message to a reading, by tiers: rules, local understanding, then a light model."""

import asyncio
import inspect
from dataclasses import dataclass, field, replace

from pydantic import ValidationError

from surefoot.checkpoints.journal import Decision
from surefoot.graph.state import AgentState, Args, Frozen, Question
from surefoot.jsonable import clip
from surefoot.nodes import tasks
from surefoot.nodes.backend import Backend
from surefoot.nodes.consulting import can_consult, choose_group, consult, tools_of
from surefoot.nodes.run import Run
from surefoot.nodes.sourcing import invented_ids
from surefoot.tools.contract import Contract
from surefoot.tools.results import to_json
from surefoot.tools.slots import Parameter, Slot
from surefoot.tools.text import show
from surefoot.understanding import forms, prompts
from surefoot.understanding.consent import read_consent
from surefoot.understanding.models import Tier
from surefoot.understanding.reading import Reading
from surefoot.understanding.talk import Cues, read_act, read_cues
from surefoot.understanding.values import Found, Problem, read_values

LIKELY = 0.2
"""An intent that is this likely is worth asking about."""
_CERTAIN = 0.8
_UNSURE = Reading(confidence=0)
_PICK = Parameter.of("request", str)


@dataclass(frozen=True)
class Heard:
    reading: Reading
    by: str
    problems: list[Problem] = field(default_factory=list)

    @property
    def is_clear(self) -> bool:
        return bool(self.reading.intent or self.reading.act or self.reading.slots or self.problems)

    @property
    def hunch(self) -> str | None:
        return next((intent for intent, share in self.reading.ranked[:1] if share >= LIKELY), None)

    def decision(self, reason: str) -> Decision:
        others = [name for name, _ in self.reading.ranked[:2] if name != self.reading.intent]
        return Decision.model_validate(
            {
                "verdict": "route",
                "reason": reason,
                "by": self.by,
                "confidence": round(self.reading.confidence, 3),
                "alternative": next(iter(others), None),
            }
        )


class _Readings(Frozen):
    readings: list[Reading]


async def interpret(state: AgentState, run: Run, text: str, question: Question | None) -> Heard:
    if not text.strip():
        return Heard(_UNSURE, "rule")
    heard = await ask_custom(state, run, text) if run.services.understanding else None
    if heard and heard.is_clear:
        return heard
    if act := read_act(text, run.languages(state)):
        return Heard(Reading(act=act), "rule")
    if question and question.kind == "model" and can_consult(state, run, "strong_model"):
        return Heard(_UNSURE, "rule")  # only the model that asked knows what the answer means
    if (
        question
        and question.kind == "intent"
        and (picked := await _pick(state, run, text, question))
    ):
        return picked
    heard = heard or await _read_locally(state, run, text, question)
    if not heard.is_clear and can_consult(state, run, "light_model"):
        second = await ask_model(state, run, "light_model", text, heard.hunch)
        return second if second.is_clear else heard
    return heard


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
            return Reading.model_validate(to_json(reading or _UNSURE))
        except Exception as error:
            services.telemetry.warn("understanding", error)
            return _UNSURE

    reading = await run.ask("understanding", "custom", None, Reading, act)
    is_known = reading.intent is None or reading.intent in run.tools
    if not is_known or reading.confidence < run.limits.min_confidence:
        guess = [(reading.intent, reading.confidence)] if reading.intent in run.tools else []
        return Heard(_UNSURE.but(ranked=reading.ranked or guess), "custom")
    also = [
        r
        for r in reading.also
        if r.intent in run.tools and r.confidence >= run.limits.min_confidence
    ]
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

    reading = form.reading(run.services.intents, run.limits.min_confidence) if form else _UNSURE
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
                problems.append(
                    Problem(
                        name, "invalid", clip(show(value), 80), reason=first["type"], limit=limit
                    )
                )
    return Heard(heard.reading.but(slots=slots), heard.by, problems)


async def _read_locally(state: AgentState, run: Run, text: str, question: Question | None) -> Heard:
    readings = await _requests(run, text)
    sure = [reading for reading in readings if reading.intent]
    cues = read_cues(text, run.languages(state))
    if contract := run.tools.get(tasks.tool_in_hand(state) or ""):
        answer = await _as_answer(state, run, contract, text, question, readings, cues)
        if answer:
            return answer
    if not sure:
        return Heard(readings[0], "local")
    first, *later = [await _with_slots(state, run, reading) for reading in sure]
    return replace(first, reading=first.reading.but(also=[heard.reading for heard in later]))


async def _requests(run: Run, text: str) -> list[Reading]:
    services = run.services

    async def act() -> _Readings:
        try:
            found = await services.caller.in_thread(_classify, run, text)
        except Exception as error:  # the host's embeddings are down
            services.telemetry.warn("embeddings", error)
            found = [_UNSURE]
        return _Readings(readings=found)

    if not services.intents:
        return [_UNSURE]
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
    filled = state.calls[0].args if state.calls else state.slots
    shown = list(question.choices) if question and slot else []
    found = await _values(state, run, contract, part, filled, slot, shown)
    if not (found.values or found.problems):
        return None
    if (
        first.intent is None
        and slot is None
        and cues.question
        and not (cues.request or cues.replaces)
    ):
        return None
    is_other = first.intent not in (None, contract.name)
    if is_other and (is_request or (first.confidence >= _CERTAIN and not takes_anything)):
        return None
    also = [(await _with_slots(state, run, reading)).reading for reading in others]
    return Heard(
        Reading(intent=contract.name, slots=found.values, also=also), "local", found.problems
    )


async def _with_slots(state: AgentState, run: Run, reading: Reading) -> Heard:
    contract = run.tools[reading.intent or ""]
    found = await _values(state, run, contract, reading.text, {})
    slots = dict(found.values)
    if not found.problems and read_cues(reading.text, run.languages(state)).refers_back:
        focus = contract.usable(state.memory.focus)
        slots |= {name: focus[name] for name in contract.missing(slots) if name in focus}
    return Heard(reading.but(slots=slots), "local", found.problems)


async def _values(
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
    return read_values(
        text,
        list(contract.parameters.values()),
        languages=run.languages(state),
        today=state.input.at.astimezone().date(),
        asked=asked,
        choices=choices,
        shown=shown or (),
        filled=filled,
    )


async def _pick(state: AgentState, run: Run, text: str, question: Question) -> Heard | None:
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
