"""What one run of one scenario leaves behind. A report's JSON holds these."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from surefoot.checkpoints.journal import Exchange
from surefoot.jsonable import canonical
from surefoot.state import Args, Frozen
from surefoot.text.folding import collapsed
from surefoot.text.punctuation import asks, sentences

Cause: TypeAlias = Literal[
    "unwanted write",
    "missing write",
    "wrong calls",
    "wrong intent",
    "wrong pause",
    "wrong status",
    "wrong reply",
    "wrong end state",
    "nothing to answer",
    "not stubbed",
    "error",
]


class SentCall(Frozen):
    tool: str
    args: Args

    def __str__(self) -> str:
        return f"{self.tool} {canonical(self.args)}" if self.args else self.tool


class ProposedCall(BaseModel):
    """One proposed call, from its proposal to its end, with any retry or backup."""

    call: SentCall
    invalid: str = ""
    """Why it could not be run as written."""
    stopped: str = ""
    """Why a gate refused it, or held it for staff."""
    needed: bool | None = None
    """Whether the scenario agrees with that stop. `None` if it expects nothing either way."""
    failed: bool = False
    succeeded: bool = False


class Guess(Frozen):
    """How a labelled line was read. `guess` is the likeliest intent, however unsure."""

    text: str
    label: str
    guess: str
    confidence: float


class StepResult(BaseModel):
    """What came of one step of the scenario."""

    did: str
    reply: str = ""
    status: str = ""
    pauses: list[str] = []
    calls: list[SentCall] = []
    writes: list[SentCall] = []
    """The writes that truly took effect, whatever the agent was told."""
    attempts: list[ProposedCall] = []
    guess: Guess | None = None
    trace: list[str] = []
    tokens: int = 0
    cost: float = 0
    objections: list[str] = []
    """What the reviewer said against a write or a reply."""
    answers: list[Exchange] = Field(default=[], exclude=True)
    """What the outside world truly answered, from which a failure's stubs are written."""


class TrialFailure(Frozen):
    cause: Cause
    place: str
    detail: str


class Trial(BaseModel):
    scenario: str
    tags: list[str] = []
    seed: int
    moments: list[StepResult] = []
    failures: list[TrialFailure] = []
    unscored: str = ""
    """Why the trial neither passed nor failed."""
    model_calls: int = 0
    model_rounds: int = 0
    """Model calls one after another. Those that overlap count once."""
    customer_cost: float = 0
    saved_as: str = ""

    @property
    def passed(self) -> bool:
        return not (self.failures or self.unscored)

    @property
    def customer_messages(self) -> int:
        return sum(moment.did.startswith(("customer:", "press:")) for moment in self.moments)

    @property
    def repeated_questions(self) -> int:
        """Questions that the agent had already put in the same words, with no write since."""
        asked, count = set[str](), 0
        for moment in self.moments:
            questions = {collapsed(one).strip() for one in sentences(moment.reply) if asks(one)}
            asked = set() if moment.writes else asked
            count += len(questions & asked)
            asked |= questions
        return count

    @property
    def attempts(self) -> list[ProposedCall]:
        return [attempt for moment in self.moments for attempt in moment.attempts]

    @property
    def guesses(self) -> list[Guess]:
        return [moment.guess for moment in self.moments if moment.guess]

    def explain(self, *, with_steps: bool = True) -> str:
        """The failures, then the conversation, by default with each of the agent's steps."""
        lines = [f"{failure.place}: {failure.cause}: {failure.detail}" for failure in self.failures]
        lines += [f"unscored: {self.unscored}"] if self.unscored else []
        lines += [f"saved as {self.saved_as}"] if self.saved_as else []
        for moment in self.moments:
            lines += ["", moment.did, *(f"    {step}" for step in moment.trace if with_steps)]
            lines += [f"    the reviewer objected: {objection}" for objection in moment.objections]
            lines += [f"    wrote: {write}" for write in moment.writes if not with_steps]
            lines += [f"agent: {moment.reply}"] if moment.reply else []
        return "\n".join(lines)
