"""The state of a session, and the values in it. A leaf: every layer may import it.

All of it is stored, so a field may be added with a default, but never renamed or removed without
a migration.
"""

from surefoot.state.calls import COMPLETED, Approval, Call, Labels, Observation, Outcome, Reviewers
from surefoot.state.events import Event, EventKind
from surefoot.state.frozen import Frozen
from surefoot.state.requests import Logged, Plan, ProcedureLog, Question, Task
from surefoot.state.session import ANSWER_TO_STAFF, AgentState, Case, Memory, UnderWay
from surefoot.state.turns import Args, Attachment, Brief, CaseKind, Pending, Receipt, Status, Turn

__all__ = [
    "ANSWER_TO_STAFF", "COMPLETED", "AgentState", "Approval", "Args", "Attachment", "Brief", "Call",
    "Case", "CaseKind", "Event", "EventKind", "Frozen", "Labels", "Logged", "Memory", "Observation",
    "Outcome", "Pending", "Plan", "ProcedureLog", "Question", "Receipt", "Reviewers", "Status",
    "Task", "Turn", "UnderWay",
]  # fmt: skip
