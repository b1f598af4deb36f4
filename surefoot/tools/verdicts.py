"""What a rule, a check or a tool says when the answer is not simply yes."""

from dataclasses import dataclass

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
    """Staff must decide. A rule holds the call for approval; a read hands the session over."""

    code: str
    message: Text = ""


class ReportedError(Exception):
    """A wrapped tool's own account of its failure. Unlike other exceptions, a model may read it."""
