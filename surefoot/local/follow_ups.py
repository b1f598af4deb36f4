"""Messages that give a value and no request, such as "and PO1002?": the last request goes on."""

from surefoot.local.values_in_view import ValueScene
from surefoot.policies.repeats import same_values
from surefoot.state import Reading
from surefoot.text.acts import Cues
from surefoot.tools.contract import Contract

_MOST_IDS = 4
_ANY_ID = "A1000"


class FollowUpReader(ValueScene):
    async def read(self, reading: Reading, cues: Cues) -> Reading | None:
        """The message as more of the last request, or `None` if it is not that."""
        last = self.state.memory.last_intent
        if not self.state.user_id:
            return None
        # The classifier takes a bare id for a lookup, which after a write it need not be.
        is_open = reading.intent is None or (
            last in self.services.writes
            and reading.intent not in self.services.writes
            and not cues.question
        )
        setback = self.state.setback
        may_go_on = is_open or reading.intent == last
        if setback and last and last in self.tools and may_go_on:
            contract = self.tools[last]
            before = contract.usable(setback.args)
            found = await self.values_in(contract, reading.text, before)
            doubted = {problem.slot for problem in found.problems}
            slots = {k: v for k, v in (before | found.values).items() if k not in doubted}
            if found.is_bare and not same_values(contract, slots, before):
                return found.as_reading(last).but(slots=slots)
        if cues.adds and may_go_on and (more := await self._more(reading)):
            return more
        if reading.intent and not (is_open and cues.adds):
            return None
        return await self._about_an_id(reading, cues)

    async def _more(self, reading: Reading) -> Reading | None:
        """After a refund, "another 90" asks for the same write with a new amount."""
        contract = self.tools.get(self.state.memory.last_intent or "")
        if contract is None or contract.read_only:
            return None
        ids = contract.ids(self.state.memory.focus)
        found = await self.values_in(contract, reading.text, {})
        kinds = {contract.parameters[slot].kind for slot in found.values}
        is_meant = found.is_bare or reading.intent == contract.name
        if kinds != {"money"} or found.problems or not is_meant:
            return None
        return found.as_reading(contract.name).but(slots=ids | found.values)

    async def _about_an_id(self, reading: Reading, cues: Cues) -> Reading | None:
        """A bare id is looked up. A write is taken to be meant again only with an "also"."""
        for name, takers in list(self._takers_of_ids().items())[:_MOST_IDS]:
            focus = {k: v for k, v in self.state.memory.focus.items() if k == name}
            found = await self.values_in(takers[0], reading.text, focus)
            problems = [problem for problem in found.problems if problem.slot == name]
            fitting = reading.but(fitting=[contract.name for contract in takers])
            if name not in found.values and not problems:
                if focus and cues.refers_back and not reading.intent:
                    return fitting
                continue
            again = [c for c in takers if c.name == self.state.memory.last_intent]
            meant = [c for c in again if c.read_only or cues.adds] or [
                c for c in takers if c.read_only
            ]
            slots = {name: found.values[name]} if name in found.values else {}
            if found.is_bare and len(meant) == 1 and found.values == slots:
                return found.as_reading(meant[0].name).but(problems=problems)
            if slots and not reading.intent:
                return await self._by_its_name(reading, found.places.get(name), takers) or fitting
        return None

    async def _by_its_name(
        self, reading: Reading, place: tuple[int, int] | None, takers: list[Contract]
    ) -> Reading | None:
        """The classifier knows no product, so "where is my kettle?" is read with an id for it."""
        if place is None or not self._asks(reading.text):
            return None
        start, end = place
        with_an_id = f"{reading.text[:start]} {_ANY_ID} {reading.text[end:]}"
        request, *others = await self._requests(with_an_id)
        meant = next((contract for contract in takers if contract.name == request.intent), None)
        if meant is None or others:
            return None
        found = await self.values_in(meant, reading.text, {})
        request = request.but(slots=found.values, text=reading.text, also=[])
        return request.but(problems=found.problems, is_unsure=found.is_unsure)

    def _asks(self, text: str) -> bool:
        """Any sentence with an id in it looks like a lookup, so its form must ask for something."""
        cues = self.cues(text)
        return cues.question or cues.request

    def _takers_of_ids(self) -> dict[str, list[Contract]]:
        """The intents that take each id of a known form, reads first."""
        takers: dict[str, list[Contract]] = {}
        contracts = [self.tools[intent] for intent in self.services.intents]
        for contract in sorted(contracts, key=lambda contract: not contract.read_only):
            for name, parameter in contract.parameters.items():
                if parameter.is_id and (parameter.slot.pattern or name in contract.choices):
                    takers.setdefault(name, []).append(contract)
        return takers
