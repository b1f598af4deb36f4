"""Reading a tool's values against a session: its choices, its clock and the page in view."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from surefoot.dialogue.reading.scene import Scene
from surefoot.execution.backend import Backend
from surefoot.execution.run import Run
from surefoot.execution.slot_functions import list_choices, parse_slots
from surefoot.local.intents.model import IntentModel
from surefoot.local.values import Found, overruled, read_values
from surefoot.state import UNSURE, AgentState, Args, Frozen, Reading
from surefoot.tools.contract import Contract


class _Readings(Frozen):
    readings: list[Reading]


class ValueScene(Scene):
    def __init__(self, state: AgentState, run: Run, intents: IntentModel) -> None:
        super().__init__(state, run)
        self._intents, self._has_planner = intents, self.models.has("strong_model")

    async def _requests(self, text: str) -> list[Reading]:
        services, read = self.services, self._intents.read

        async def act() -> _Readings:
            try:
                found = await self.run.in_thread(read, text, self.limits.min_confidence)
            except Exception as error:  # The host's embeddings are down.
                services.telemetry.warn("embeddings", error)
                found = [UNSURE]
            return _Readings(readings=found)

        if not services.intents:
            found = _Readings(readings=[UNSURE])
        elif self._intents.is_hosts_own:  # A replay must call no provider.
            found = await self.run.ask("understanding", "embeddings", None, _Readings, act)
        else:
            found = await act()
        return [reading.but(by="local") for reading in found.readings]

    async def values_in(
        self,
        contract: Contract,
        text: str,
        filled: Args,
        asked: str | None = None,
        shown: Sequence[str] = (),
        *,
        asks_host: bool = True,
    ) -> Found:
        """The values that a text gives for a tool's slots. The host may be asked for choices."""
        state = self.state
        # With no user, as in `agent.understand`, there is nobody to list choices for.
        backend = Backend(state, self.run, contract, filled)
        choices = {
            name: backend.labelled(parameter.slot.choices)
            for name, parameter in contract.parameters.items()
            if parameter.fixed_choices
        }
        read = partial(
            read_values,
            text,
            list(contract.parameters.values()),
            languages=self.languages,
            now=self.services.local_time(state),
            conventions=self.services.conventions(state),
            asked=asked,
            choices=await list_choices(backend) if state.user_id and asks_host else choices,
            shown=shown,
            filled=filled,
            partial_datetimes=state.request.partial_datetimes
            if contract.name == state.tool_in_hand
            else {},
            examples=contract.examples,
        )
        found = await self.run.in_thread(read)
        if state.host.context and self.cues(text).points:
            # "This invoice" is the one in the host's context, unless another is named or known.
            named = {*filled, *found.values, *(problem.slot for problem in found.problems)}
            in_view = contract.ids(contract.usable(state.host.context))
            meant = {name: id for name, id in in_view.items() if name not in named}
            found = replace(found, values=found.values | meant)
        if not (contract.parsers and asks_host):
            return found
        # The host's readers go first, but may need values that this very message gives.
        parsed = await parse_slots(Backend(state, self.run, contract, filled | found.values), text)
        return overruled(found, contract.parameters, parsed, text)
