"""Reading a tool's values against a session: its choices, its clock and the page in view."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from surefoot.dialogue.reading.scene import Scene
from surefoot.execution.backend import Backend
from surefoot.execution.slot_functions import list_choices, parse_slots
from surefoot.local.values import Found, overruled, read_values
from surefoot.state import Args
from surefoot.text.templates import pick
from surefoot.tools.contract import Contract


class ValueScene(Scene):
    def _fixed(self, contract: Contract) -> dict[str, dict[str, str]]:
        """The choices that are the same for everyone, and so need no call."""
        fixed = {}
        for name, parameter in contract.parameters.items():
            if keys := parameter.fixed_choices:
                given = parameter.slot.choices
                labels = given.values() if isinstance(given, Mapping) else [""] * len(keys)
                texts = (label if isinstance(label, Mapping) else str(label) for label in labels)
                fixed[name] = {
                    k: pick(t, self.state.language) for k, t in zip(keys, texts, strict=True)
                }
        return fixed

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
        read = partial(
            read_values,
            text,
            list(contract.parameters.values()),
            languages=self.languages,
            now=self.services.local_time(state),
            conventions=self.services.conventions(state),
            asked=asked,
            choices=await list_choices(backend)
            if state.user_id and asks_host
            else self._fixed(contract),
            shown=shown,
            filled=filled,
            partial_datetimes=state.request.partial_datetimes
            if contract.name == state.tool_in_hand
            else {},
            examples=contract.examples,
        )
        found = await self.run.in_thread(read)
        if state.host.context and self.cues(text).points:
            found = _with_ids_in_view(
                found, contract.ids(contract.usable(state.host.context)), filled
            )
        if not (contract.parsers and asks_host):
            return found
        # The host's readers go first, but may need values that this very message gives.
        parsed = await parse_slots(Backend(state, self.run, contract, filled | found.values), text)
        return overruled(found, contract.parameters, parsed, text)


def _with_ids_in_view(found: Found, in_view: Args, filled: Args) -> Found:
    """Take "this invoice" for the one in the host's context, unless another is named or known."""
    named = {*filled, *found.values, *(problem.slot for problem in found.problems)}
    meant = {name: id for name, id in in_view.items() if name not in named}
    return replace(found, values=found.values | meant)
