"""Customer-service agents that act. A model may propose anything; a state machine decides."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from surefoot.agent import Agent
    from surefoot.checkpoints.journal import Step
    from surefoot.checkpoints.sessions import Message, Session
    from surefoot.errors import (
        AlreadyClaimed,
        DefinitionError,
        InputTooLarge,
        NotYourSession,
        SessionBusy,
        StalePending,
        StoreError,
        SurefootError,
        TooManyMessages,
        Undeliverable,
        UnknownSession,
    )
    from surefoot.help_centre.tool import articles
    from surefoot.policies.limits import Limits
    from surefoot.replay.fork import Fork
    from surefoot.replay.replay import Replay
    from surefoot.state import AgentState, Attachment, Pending, Reading, Receipt, Turn
    from surefoot.tools.context import Context
    from surefoot.tools.definition import Tool, tool
    from surefoot.tools.procedures import Flow, Stopped, procedure
    from surefoot.tools.slots import Slot
    from surefoot.tools.verdicts import Accepted, Refuse, Review, when

__all__ = [
    "Accepted",
    "Agent",
    "AgentState",
    "AlreadyClaimed",
    "Attachment",
    "Context",
    "DefinitionError",
    "Flow",
    "Fork",
    "InputTooLarge",
    "Limits",
    "Message",
    "NotYourSession",
    "Pending",
    "Reading",
    "Receipt",
    "Refuse",
    "Replay",
    "Review",
    "Session",
    "SessionBusy",
    "Slot",
    "StalePending",
    "Step",
    "Stopped",
    "StoreError",
    "SurefootError",
    "TooManyMessages",
    "Tool",
    "Turn",
    "Undeliverable",
    "UnknownSession",
    "articles",
    "procedure",
    "tool",
    "when",
]

# Lightest first. Names load on first use, so that `surefoot --help` does not wait for LangGraph.
_HOMES = (
    "errors",
    "state",
    "tools.verdicts",
    "tools.context",
    "tools.slots",
    "tools.definition",
    "tools.procedures",
    "policies.limits",
    "checkpoints.journal",
    "agent",
)
_PLUG_INS = {"Fork": ["replay.fork"], "Replay": ["replay.replay"], "articles": ["help_centre.tool"]}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in __all__:
            for home in _PLUG_INS.get(name, _HOMES):
                if found := getattr(import_module(f"surefoot.{home}"), name, None):
                    globals()[name] = found
                    return found
        raise AttributeError(f"module 'surefoot' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
