"""What a rule, a check or a tool says when the answer is not simply yes."""

from dataclasses import dataclass

from surefoot.errors import DefinitionError
from surefoot.text.templates import Text


@dataclass(frozen=True)
class Refuse:
    """No. From a tool it also means that nothing was changed.

    `code` is for programs and the journal, `message` for the customer.
    """

    code: str
    message: Text = ""


@dataclass(frozen=True)
class Review:
    """Staff must decide. A rule holds the call for approval; a read hands the session over.

    `queue` names the team that decides, and `approvals` is how many different people must agree.
    """

    code: str
    message: Text = ""
    queue: str | None = None
    approvals: int = 1

    def __post_init__(self) -> None:
        if self.queue is not None and not (isinstance(self.queue, str) and self.queue.strip()):
            raise DefinitionError(f"a Review's queue must be a name, not {self.queue!r}")
        if type(self.approvals) is not int or self.approvals < 1:
            raise DefinitionError(f"a Review's approvals must be 1 or more, not {self.approvals!r}")


@dataclass(frozen=True)
class Condition:
    """What `when` returns."""

    text: str
    verdict: Refuse | Review


def when(condition: str, verdict: Refuse | Review) -> Condition:
    """A rule in plain words, which the reviewer judges. The verdict applies if it holds.

    It serves in `message_rules`, in `reply_rules` and in the `rules` of a tool or an agent.
    """
    if not (isinstance(condition, str) and condition.strip()):
        raise DefinitionError(f"when() takes its condition in words, not {condition!r}")
    if not isinstance(verdict, Refuse | Review):
        raise DefinitionError(f"when() takes a Refuse or a Review as its verdict, not {verdict!r}")
    return Condition(condition, verdict)


class ReportedError(Exception):
    """A wrapped tool's own account of its failure. Unlike other exceptions, a model may read it."""


class InputRequired(ReportedError):
    """An MCP server has asked a question, and will not act without an answer."""

    code = "input_required"


@dataclass(frozen=True)
class Accepted:
    """From a write: it is under way, and `agent.complete(reference, ...)` will say how it ended.

    `reference` must name this write alone. `message` replaces the default "it is under way".
    """

    reference: str
    message: Text = ""
