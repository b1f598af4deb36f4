"""What every reader has, and what it finds. A reader changes no state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from surefoot.checkpoints.journal import Decider, Decision
from surefoot.dialogue.commands import Command
from surefoot.dialogue.procedures.view import ToolsInView
from surefoot.execution.backend import Backend
from surefoot.execution.models import SessionModels
from surefoot.execution.run import Run
from surefoot.execution.slot_functions import list_choices, parse_slots
from surefoot.state import AgentState, Args
from surefoot.text.templates import pick
from surefoot.tools.contract import Contract
from surefoot.understanding.reading import Reading
from surefoot.understanding.talk import Cues, read_cues
from surefoot.understanding.values import Found, Problem, overruled, read_values

LIKELY = 0.2
"""An intent that is this likely is worth asking about."""
UNSURE = Reading(confidence=0)


@dataclass(frozen=True)
class Heard:
    """A reading, with who made it and what was wrong with its values."""

    reading: Reading
    by: Decider
    problems: list[Problem] = field(default_factory=list)
    fitting: list[str] = field(default_factory=list)
    """With no intent: those that take an id which the message names."""
    is_unsure: bool = False
    """Words that could matter are left over. It stands only if no model can read the message."""
    rest: str = ""
    """The request's text without its values."""

    @property
    def is_clear(self) -> bool:
        """Whether the reading found a request, an act or a value, even a wrong one."""
        return bool(self.reading.intent or self.reading.act or self.reading.slots or self.problems)

    @property
    def hunch(self) -> str | None:
        """The likeliest intent, if it is likely enough to ask about."""
        return next((intent for intent, share in self.reading.ranked[:1] if share >= LIKELY), None)


@dataclass(frozen=True)
class Understood:
    """A command, with the reading that it came from."""

    command: Command
    heard: Heard = field(default_factory=lambda: Heard(Reading(), "rule"))
    is_miss: bool = False
    """No reader was sure of the message."""

    def decision(self, reason: str) -> Decision:
        """What the journal keeps of it."""
        reading = self.heard.reading
        return Decision(
            verdict="route",
            reason=reason,
            by=self.heard.by,
            confidence=round(reading.confidence, 3),
            alternative=next((n for n, _ in reading.ranked[:2] if n != reading.intent), None),
        )


class Reader:
    """Reads text against a session's state."""

    def __init__(self, state: AgentState, run: Run) -> None:
        self.state, self.run, self.services = state, run, run.services
        self.tools, self.limits = ToolsInView(state, run.services), run.services.limits
        self.languages = run.services.languages_from(state.language)
        self.models = SessionModels(state, run)
        self.asked = state.question
        self.in_hand = self.tools.get(state.tool_in_hand or "")
        self._cues: dict[str, Cues] = {}

    def cues(self, text: str) -> Cues:
        """What a text's wording signals."""
        if text not in self._cues:
            self._cues[text] = read_cues(text, self.languages)
        return self._cues[text]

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
            halves=state.halves if contract.name == state.tool_in_hand else {},
            examples=contract.examples,
        )
        found = await self.run.in_thread(read)
        if state.context and self.cues(text).points:
            found = _with_ids_in_view(found, contract.ids(contract.usable(state.context)), filled)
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
