"""What a tool, a rule or a check may know about the call it serves."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Protocol

from surefoot.state import Attachment, Receipt
from surefoot.text.templates import Text, pick
from surefoot.text.translations import Translations


class Named(Protocol):
    """A tool, as far as other tools need to know it."""

    name: str


def name_of(tool: str | Named) -> str:
    """Return the name of a tool, which may be given by its name."""
    return getattr(tool, "name", tool)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Context:
    """Given to any function that takes `ctx`. In a unit test, build one: `Context("u1")`."""

    user_id: str
    session_id: str = ""
    idempotency_key: str = ""
    deps: Any = None
    language: str = "en"
    request: str = ""
    """The customer's own words, for a tool that searches."""
    tool: str = field(default="", kw_only=True)
    """The name of the tool, for a rule that serves several."""
    _granted: Callable[[str, datetime | timedelta | None], list[Receipt]] = field(
        default=lambda tool, since: [], repr=False
    )
    context: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    """What the host gave `send`, as it was when this call was proposed."""
    attachments: Sequence[Attachment] = field(default=(), kw_only=True)
    """The session's latest links to files, oldest first."""
    request_attachments: Sequence[Attachment] = field(default=(), kw_only=True)
    """Those that belong to this request: no earlier one led to a write or a case with them."""
    _last_found: Any = field(default=None, kw_only=True, repr=False)

    _translations: Callable[[], Translations] | None = field(default=None, repr=False, kw_only=True)

    def translate(self, text: Text) -> str:
        """One of the program's own texts in the customer's language, for use in a larger one."""
        return self._translations()(text) if self._translations else pick(text, self.language)

    def granted(
        self, tool: str | Named, since: datetime | timedelta | None = None
    ) -> list[Receipt]:
        """This user's earlier writes with `tool`, in any session, oldest first.

        Writes of unknown outcome count. `since` is a moment, or a length of time back from now.
        Arguments have the tool's own types, so amounts can be summed.
        """
        return self._granted(name_of(tool), since)
