"""Readings by a chat model or by the host's own function, held to the tools' contracts."""

import asyncio
import inspect

from pydantic import ValidationError

from surefoot.dialogue.reading.scene import Scene
from surefoot.errors import DefinitionError
from surefoot.execution.sources import invented_ids
from surefoot.jsonable import canonical, clip
from surefoot.llm import forms, prompts
from surefoot.llm.client import Tier
from surefoot.state import UNSURE, Problem, Reading
from surefoot.text.templates import show
from surefoot.tools.results import to_json


class ModelReader(Scene):
    async def read(self, text: str) -> Reading:
        """The host's reading or, if that is unsure, any small talk or pick from a list."""
        reading = await self.ask_custom(text)
        if reading.is_clear:
            return reading
        if act := self.act_in(text):
            return Reading(act=act)
        has_list = self.asked and (self.asked.kind == "intent" or self.asked.unplaced)
        return (await self.answers.pick(text) if has_list else None) or reading

    async def ask_custom(self, text: str) -> Reading:
        """Ask the host's `understanding`."""
        services, tools, least = self.services, self.tools, self.limits.min_confidence

        async def act() -> Reading:
            assert services.understanding is not None
            try:
                async with asyncio.timeout(self.limits.model_timeout):
                    copy = self.state.model_copy(deep=True)
                    said = await self.run.in_thread(services.understanding, text, copy)
                    reading = await said if inspect.isawaitable(said) else said
                found = Reading.model_validate(to_json(reading or UNSURE))
                if found.intent not in (None, *services.tools):
                    raise DefinitionError("it gave an intent that names none of the agent's tools")
                return found
            except Exception as error:
                services.telemetry.warn("understanding", error)
                return UNSURE

        reading = await self.run.ask("understanding", "custom", None, Reading, act)
        if reading.intent not in (None, *tools) or reading.confidence < least:
            guess = [(reading.intent, reading.confidence)] if reading.intent in tools else []
            return UNSURE.but(ranked=reading.ranked or guess, by="custom")
        also = [more for more in reading.also if more.intent in tools and more.confidence >= least]
        return self._held_to_contract(reading.but(also=also, by="custom"))

    async def ask(self, tier: Tier, text: str, likely_intent: str | None) -> Reading:
        """Have a model fill in the reading form."""
        services, group = self.services, await self.models.choose_group(text, likely_intent)
        offered = prompts.listing(c for c in services.tools_of(group) if c.examples)
        if asking := self.tools.open_question():
            offered += f"\nThe open question: {canonical(asking[1])}"
        answer = await self.models.pick(tier, text, offered, services.reading_form)
        return await self.from_form(forms.filled(answer, forms.READING), tier)

    async def from_form(self, form: forms.ReadingForm | None, tier: Tier) -> Reading:
        """A model's reading, less any id that it made up: the customer is asked for that."""
        intents = [*self.services.intents, *self.services.unavailable(self.state)]
        if form and form.decision == forms.ANSWER and (asking := self.tools.open_question()):
            form, intents = form.model_copy(update={"decision": asking[0]}), [*intents, asking[0]]
        read = form.reading(intents, self.limits.min_confidence) if form else UNSURE
        first, *also = [await self._sourced(reading) for reading in (read, *read.also)]
        return self._held_to_contract(first.but(also=also, by=tier))

    async def _sourced(self, reading: Reading) -> Reading:
        if reading.intent is None:
            return reading
        slots = {name: value for name, value in reading.slots.items() if value not in (None, "")}
        invented = dict(await invented_ids(self.state, self.run, self.tools[reading.intent], slots))
        return reading.but(slots={k: v for k, v in slots.items() if k not in invented})

    def _held_to_contract(self, reading: Reading) -> Reading:
        contract = self.tools.get(reading.intent or "", self.in_hand)
        slots, problems = {}, []
        for name, parameter in contract.parameters.items() if contract else ():
            if (value := reading.slots.get(name)) is not None:
                try:
                    slots[name] = parameter.plain(value)
                except ValidationError as error:
                    first, given = error.errors()[0], clip(show(value), 80)
                    limit = str(next(iter(first.get("ctx", {}).values()), ""))
                    problems.append(
                        Problem(name, "invalid", given, reason=first["type"], limit=limit)
                    )
        return reading.but(slots=slots, problems=problems)
