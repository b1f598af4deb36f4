"""The state of a session, and the values in it. A leaf: every layer may import it.

All of it is stored, so a field may be added with a default, but never renamed or removed without
a migration.
"""

from surefoot.state.calls import COMPLETED, Approval, Call, Labels, Observation, Outcome, Reviewers
from surefoot.state.events import Event, EventKind
from surefoot.state.frozen import Frozen
from surefoot.state.readings import UNPLACED, UNSURE, Act, Decider, Problem, Reading
from surefoot.state.requests import Logged, Plan, ProcedureLog, Question, Request
from surefoot.state.session import ANSWER_TO_STAFF, AgentState, Case, Draft, Owner, UnderWay
from surefoot.state.turns import (
    Args,
    Attachment,
    Brief,
    CaseKind,
    Pending,
    Post,
    Receipt,
    Status,
    Turn,
)

__all__ = [
    "ANSWER_TO_STAFF",
    "COMPLETED",
    "UNPLACED",
    "UNSURE",
    "Act",
    "AgentState",
    "Approval",
    "Args",
    "Attachment",
    "Brief",
    "Call",
    "Case",
    "CaseKind",
    "Decider",
    "Draft",
    "Event",
    "EventKind",
    "Frozen",
    "Labels",
    "Logged",
    "Observation",
    "Outcome",
    "Owner",
    "Pending",
    "Plan",
    "Post",
    "Problem",
    "ProcedureLog",
    "Question",
    "Reading",
    "Receipt",
    "Request",
    "Reviewers",
    "Status",
    "Turn",
    "UnderWay",
]  # fmt: skip
