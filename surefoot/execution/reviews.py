"""The seam for the reviewer: a model that is asked one narrow question, and fills in a form."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Protocol, TypeAlias

from pydantic import Field

from surefoot.state import AgentState, Frozen

if TYPE_CHECKING:
    from surefoot.execution.run import Run

ReviewKind: TypeAlias = Literal["write", "reply", "consent", "condition"]


class Opinion(Frozen):
    """The reviewer's answer. An empty one objects to nothing."""

    objects_to: list[int] = Field(default_factory=list)
    """The indexes of the subjects that it objects to, or of the conditions that hold."""
    reason: str = ""
    clause: str = ""
    """The words of the policy that an objection rests on."""
    alternative: str = ""
    confidence: float = 1
    photos: list[str] = Field(default_factory=list)
    """The SHA-256 of each image that it was shown."""
    error: str = ""
    """Why there is no opinion: the model failed, or did not fill in its form."""
    tokens: int = 0
    cost: float = 0

    @property
    def objection(self) -> str:
        """The objection in words, for the planner and for staff."""
        clause = f'The policy says: "{self.clause}"' if self.clause else ""
        return " ".join(filter(None, [self.reason, clause, self.alternative]))


class Reviewer(Protocol):
    """It can stop a write, a reply or a yes. It can't waive a rule or a gate."""

    async def ask(
        self,
        state: AgentState,
        run: "Run",
        kind: ReviewKind,
        subjects: Sequence[str],
        *,
        question: str = "",
        conditions: Sequence[str] = (),
        with_record: bool = True,
    ) -> Opinion:
        """Judge writes, or else one reply or message. `question` is what a yes would answer.

        Without the record of the conversation, the reviewer sees nothing but these arguments.
        """
