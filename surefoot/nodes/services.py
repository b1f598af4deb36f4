"""What an agent brings to every turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from surefoot.jsonable import Json
from surefoot.llm.client import Models
from surefoot.llm.forms import group_form, reading_form
from surefoot.llm.plan_cache import Experience
from surefoot.policies.limits import Limits
from surefoot.state import AgentState
from surefoot.telemetry import Telemetry
from surefoot.text.language import Language
from surefoot.text.phrasebook import Phrasebook
from surefoot.tools.hooks import Caller
from surefoot.tools.registry import Registry
from surefoot.understanding.intents.model import IntentModel

_TOOLS_AT_ONCE = 15


@dataclass(frozen=True)
class Services:
    tools: Registry
    limits: Limits
    caller: Caller
    languages: Sequence[Language]
    phrasebook: Phrasebook
    intent_model: IntentModel
    custom_embeddings: bool
    understanding: Callable[[str, AgentState], Any] | None
    models: Models
    instructions: str | None
    strict_replies: bool
    telemetry: Telemetry
    experience: Experience = field(default_factory=Experience)

    @cached_property
    def intents(self) -> list[str]:
        return [name for name, contract in self.tools.items() if contract.examples]

    @cached_property
    def writes(self) -> frozenset[str]:
        return frozenset(name for name, contract in self.tools.items() if not contract.read_only)

    @cached_property
    def needed(self) -> frozenset[str]:
        return frozenset(name for contract in self.tools.values() for name in contract.needs)

    @cached_property
    def groups(self) -> list[str]:
        """Empty unless there are so many tools that a model should see one group at a time."""
        groups = sorted({contract.group for contract in self.tools.values() if contract.group})
        return groups if len(self.tools) > _TOOLS_AT_ONCE and len(groups) > 1 else []

    @cached_property
    def reading_form(self) -> Json:
        return reading_form(self.intents)

    @cached_property
    def group_form(self) -> Json:
        return group_form(self.groups)
