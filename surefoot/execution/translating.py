"""The seam for languages that have no pack: a model tells them apart, and translates into them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Protocol, TypeAlias

from surefoot.state import AgentState, Frozen, Outcome, Reviewers

if TYPE_CHECKING:
    from surefoot.execution.run import Run

Remark: TypeAlias = Literal[
    "no", "cancel", "restart", "person", "not_received", "holds_on", "goes_back", "asks_for_more"
]


class LanguageReading(Frozen):
    """What a model makes of a message that code can't read. An empty one knows nothing."""

    written_in: str = ""
    asks_for: str = ""
    remark: Remark | None = None
    """What the whole message says, if it is only one of these. It is never a yes."""
    tokens: int = 0
    cost: float = 0


class Translator(Protocol):
    """Each answer is journalled. A failure gives an empty one."""

    async def read(self, state: AgentState, run: "Run", text: str) -> LanguageReading:
        """Tell the language of a customer's message."""

    async def missing(self, state: AgentState, run: "Run") -> dict[str, str]:
        """Translations of those of the program's texts that the session does not yet have."""

    async def messages(self, state: AgentState, run: "Run", texts: Sequence[str]) -> dict[str, str]:
        """Translations of texts that are not among the program's. They are not shared."""


async def translated(state: AgentState, run: "Run", outcome: Outcome) -> Outcome:
    """An outcome with the host's message in the customer's language. Staff keep the original."""
    if not outcome.is_untranslated:
        return outcome
    if outcome.status == "held" and not outcome.reviewers:
        outcome = outcome.but(reviewers=Reviewers(message=outcome.message))
    message = await translated_text(state, run, outcome.message)
    return outcome.but(message=message, is_untranslated=False)


async def translated_text(state: AgentState, run: "Run", text: str) -> str:
    """A message of the host's in the customer's language, or else as it is."""
    services = run.services
    found = services.translations(state).find(text)
    if found or not services.translator or services.has_pack(state.language):
        return found or text
    return (await services.translator().messages(state, run, [text])).get(text, text)
