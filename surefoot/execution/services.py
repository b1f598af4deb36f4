"""What an agent brings to every turn."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from surefoot.execution.reviews import Reviewer
from surefoot.execution.translating import Translator
from surefoot.jsonable import Json
from surefoot.llm.client import Models
from surefoot.llm.forms import AGREES, ANSWER, DECLINES, group_form, reading_form
from surefoot.llm.plan_cache import Experience
from surefoot.policies.limits import Limits
from surefoot.state import AgentState, Args, Call, Reading
from surefoot.telemetry import Telemetry
from surefoot.text.language import Language
from surefoot.text.locales import Conventions, conventions_of, locale_for, zone_of
from surefoot.text.phrasebook import Phrasebook
from surefoot.text.templates import Text, version_in
from surefoot.text.translations import Translations
from surefoot.tools.contract import Contract
from surefoot.tools.hooks import Caller
from surefoot.tools.registry import Registry
from surefoot.tools.verdicts import Condition

if TYPE_CHECKING:
    from surefoot.execution.run import AnswerReader, Reader, Run, TextRule

_TOOLS_AT_ONCE = 15


@dataclass(frozen=True)
class Services:
    """The same for every session. Nothing here changes, but for what `experience` learns."""

    tools: Registry
    limits: Limits
    caller: Caller
    languages: Sequence[Language]
    phrasebook: Phrasebook
    reader: "Callable[[AgentState, Run], Reader]"
    answer_reader: "Callable[[AgentState, Run], AnswerReader]"
    classify: Callable[[str], list[Reading]]
    """The requests that the tools' examples find in a text. It blocks."""
    message_rules: "Sequence[TextRule]"
    reply_rules: "Sequence[TextRule]"
    message_conditions: Sequence[Condition]
    reviewer: Reviewer | None
    understanding: Callable[[str, AgentState], Any] | None
    models: Models
    instructions: str | None
    strict_replies: bool
    strict_consent: bool
    confirm_together: bool | None
    telemetry: Telemetry
    time_zone: str | None = None
    locale: str | None = None
    default_language: str = "en"
    translator: Callable[[], Translator] | None = None
    """Set if there is a reviewer. It is loaded on first use."""
    start_with_staff: bool = False
    experience: Experience = field(default_factory=Experience)

    def has_pack(self, code: str) -> bool:
        """Whether code can read this language."""
        return any(language.code == code for language in self.languages)

    def translations(self, state: AgentState, language: str | None = None) -> Translations:
        """The translations in hand for the session's language, or for one that it had."""
        language, dates = language or state.language, []
        known = state.translations.get(language, {}) | self.phrasebook.shipped.get(language, {})
        if not known:
            return Translations(language)
        for value in state.request.values.values():
            with suppress(TypeError, ValueError):
                dates.append(date.fromisoformat(value))
        locale = locale_for(language, state.host.locale or self.locale)
        return Translations(language, known, locale, dates)

    def needs_translating(self, state: AgentState, text: Text) -> bool:
        """Whether there may be a translation of a text of the host's, or one may be made."""
        language = state.language
        is_translated = language in state.translations or self.phrasebook.shipped.get(language)
        return bool(text and is_translated and not version_in(text, language))

    def say(self, state: AgentState, key: str, /, **values: Any) -> str:
        """Surefoot's own wording under a key, in the session's language."""
        return self.phrasebook.say(self.translations(state), key, **values)

    def languages_from(self, code: str) -> list[Language]:
        """The agent's languages, with this one first."""
        return sorted(self.languages, key=lambda language: language.code != code)

    def local_time(self, state: AgentState) -> datetime:
        """When the event came, by the customer's clock. With no zone known, it is naive."""
        if zone := state.host.time_zone or self.time_zone:
            return state.input.at.astimezone(zone_of(zone))
        return state.input.at.astimezone().replace(tzinfo=None)

    def conventions(self, state: AgentState) -> Conventions:
        """How the customer writes numbers and dates."""
        return conventions_of(state.host.locale or self.locale)

    def ids_among(self, tool: str | None, args: Args) -> Args:
        """Those of a tool's arguments that name a record."""
        return self.tools[tool].ids(args) if tool and tool in self.tools else {}

    def is_write(self, call: Call) -> bool:
        """Whether a call changes something. A deploy may have removed its tool."""
        return call.asked is not None or call.tool in self.writes

    def is_confirmed_with_others(self, call: Call) -> bool:
        """Whether a write may share its confirmation. By default, only a model's writes do."""
        together = self.confirm_together
        return call.is_from_model if together is None else together and call.is_requested

    def can_take(self, call: Call) -> bool:
        """Whether today's tools still take a call, which may be older than the last deploy."""
        try:
            self.tools[call.tool].typed(call.args)
        except (KeyError, ValidationError):
            return False
        return True

    def tools_of(self, group: str | None, but: Collection[str] = ()) -> list[Contract]:
        """A group's tools, those in no group, and whatever they need. None is internal."""
        chosen = [c for c in self.tools.values() if group is None or c.group in (group, None)]
        needed = {name for contract in chosen for name in contract.needs}
        offered = (c for c in self.tools.values() if c.is_offered and c.name not in but)
        return [c for c in offered if c in chosen or c.name in needed]

    def unavailable(self, state: AgentState) -> list[str]:
        """The requests that a model may still report, though their tools are switched off."""
        off = (self.tools.get(name) for name in state.host.disabled)
        return [contract.name for contract in off if contract and contract.is_offered]

    @cached_property
    def intents(self) -> list[str]:
        """The tools that have examples, and so can be recognised without a model."""
        return [name for name, contract in self.tools.items() if contract.examples]

    @cached_property
    def writes(self) -> frozenset[str]:
        """The names of the tools that change something."""
        return frozenset(name for name, contract in self.tools.items() if not contract.read_only)

    @cached_property
    def needed(self) -> frozenset[str]:
        """The names of the tools that others list in `needs`."""
        return frozenset(name for contract in self.tools.values() for name in contract.needs)

    @cached_property
    def groups(self) -> list[str]:
        """Empty unless there are so many tools that a model should see one group at a time."""
        groups = sorted({contract.group for contract in self.tools.values() if contract.group})
        return groups if len(self.tools) > _TOOLS_AT_ONCE and len(groups) > 1 else []

    @cached_property
    def reading_form(self) -> Json:
        return self.reading_form_with([])

    def reading_form_with(self, more: Sequence[str]) -> Json:
        """The form for a reading, with further requests beside the intents."""
        tools = self.tools.values()
        answers = [ANSWER] if any(contract.is_procedure for contract in tools) else []
        has_own_writes = answers or self.needed & self.writes or any(c.undo for c in tools)
        requests = dict.fromkeys([*self.intents, *more])
        return reading_form([*requests, *answers, *([AGREES, DECLINES] if has_own_writes else [])])

    @cached_property
    def group_form(self) -> Json:
        return group_form(self.groups)
