"""Readings by a chat model or by the host's own function, held to the tools' contracts."""

import asyncio
import inspect

from pydantic import ValidationError

from surefoot.dialogue.reading.reader import UNSURE, Heard, Reader
from surefoot.execution.sources import Sources
from surefoot.jsonable import canonical, clip
from surefoot.llm import forms, prompts
from surefoot.llm.client import Tier
from surefoot.text.templates import show
from surefoot.tools.results import to_json
from surefoot.understanding.reading import Reading
from surefoot.understanding.values import Problem


class ModelReader(Reader):
    async def ask_custom(self, text: str) -> Heard:
        """Ask the host's `understanding`."""
        services, tools, least = self.services, self.tools, self.limits.min_confidence

        async def act() -> Reading:
            assert services.understanding is not None
            try:
                async with asyncio.timeout(self.limits.model_timeout):
                    copy = self.state.model_copy(deep=True)
                    said = await self.run.in_thread(services.understanding, text, copy)
                    reading = await said if inspect.isawaitable(said) else said
                return Reading.model_validate(to_json(reading or UNSURE))
            except Exception as error:
                services.telemetry.warn("understanding", error)
                return UNSURE

        reading = await self.run.ask("understanding", "custom", None, Reading, act)
        if reading.intent not in (None, *tools) or reading.confidence < least:
            guess = [(reading.intent, reading.confidence)] if reading.intent in tools else []
            return Heard(UNSURE.but(ranked=reading.ranked or guess), "custom")
        also = [more for more in reading.also if more.intent in tools and more.confidence >= least]
        return self._held_to_contract(Heard(reading.but(also=also), "custom"))

    async def ask(self, tier: Tier, text: str, hunch: str | None) -> Heard:
        """Have a model fill in the reading form."""
        services, group = self.services, await self.models.choose_group(text, hunch)
        offered = prompts.listing(c for c in services.tools_of(group) if c.examples)
        if asking := self.tools.open_question():
            offered += f"\nThe open question: {canonical(asking[1])}"
        answer = await self.models.pick(tier, text, offered, services.reading_form)
        return await self.from_form(forms.filled(answer, forms.READING), tier)

    async def from_form(self, form: forms.Form | None, tier: Tier) -> Heard:
        """A model's reading, less any id that it made up: the customer is asked for that."""
        intents = self.services.intents
        if form and form.decision == forms.ANSWER and (asking := self.tools.open_question()):
            form, intents = form.model_copy(update={"decision": asking[0]}), [*intents, asking[0]]
        read = form.reading(intents, self.limits.min_confidence) if form else UNSURE
        first, *also = [await self._sourced(reading) for reading in (read, *read.also)]
        return self._held_to_contract(Heard(first.but(also=also), tier))

    async def _sourced(self, reading: Reading) -> Reading:
        if reading.intent is None:
            return reading
        slots = {name: value for name, value in reading.slots.items() if value not in (None, "")}
        sources = Sources(self.state, self.run)
        invented = dict(await sources.invented_ids(self.tools[reading.intent], slots))
        return reading.but(slots={k: v for k, v in slots.items() if k not in invented})

    def _held_to_contract(self, heard: Heard) -> Heard:
        contract = self.tools.get(heard.reading.intent or "", self.in_hand)
        slots, problems = {}, []
        for name, parameter in contract.parameters.items() if contract else ():
            if (value := heard.reading.slots.get(name)) is not None:
                try:
                    slots[name] = parameter.plain(value)
                except ValidationError as error:
                    first, given = error.errors()[0], clip(show(value), 80)
                    limit = str(next(iter(first.get("ctx", {}).values()), ""))
                    problems.append(
                        Problem(name, "invalid", given, reason=first["type"], limit=limit)
                    )
        return Heard(heard.reading.but(slots=slots), heard.by, problems)
