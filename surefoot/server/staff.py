"""The staff's routes."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from surefoot import Agent, AgentState, Fork, Message, Pending, Replay, Session, Step, Turn
from surefoot.checkpoints.changes import replaced
from surefoot.checkpoints.ledger import WriteRecord, WriteState
from surefoot.checkpoints.switches import Switch
from surefoot.checkpoints.tallies import Objection, SessionOutcome, objections
from surefoot.graph.transitions import edges
from surefoot.incidents import FailureKind
from surefoot.server.guard import Body, PageSize
from surefoot.staff.casework import CaseFile
from surefoot.staff.report import Report
from surefoot.staff.suggestions import Suggestion
from surefoot.state import CaseKind, Post

# A session begun through the library may have a slash in its id, and staff must still reach it.
_SESSION = "/staff/sessions/{session:path}"


class ReviewBody(Body):
    pending_id: str
    approve: bool
    args: dict[str, Any] | None = None
    reason: str | None = None
    language: str | None = None


class NoteBody(Body):
    text: str


class OneCase(Body):
    pending_id: str


class ClaimBody(OneCase):
    force: bool = False


class HandBackBody(BaseModel):
    pending_id: str | None = None


class Settlement(Body):
    pending_id: str
    happened: bool


class StaffReply(Body):
    text: str
    message_id: str | None = None
    expects_answer: bool | None = None


class OneTool(Body):
    tool: str


class Disabling(OneTool):
    message: str | dict[str, str] | None = None


class Rerun(Body):
    from_step: int = 1
    fresh_rules: bool | list[str] = False


class Change(Body):
    at_step: int
    text: str | None = None
    slots: dict[str, Any] | None = None


class InboxQuery(BaseModel):
    limit: PageSize = 50
    after: str | None = None
    queue: str | None = None
    user_id: str | None = None
    kind: CaseKind | None = None
    owner: str | None = None
    search: str | None = None
    language: str | None = None


class SessionsQuery(BaseModel):
    limit: PageSize = 50
    offset: int = 0
    user_id: str | None = None
    search: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    tool: str | None = None
    outcome: SessionOutcome | None = None
    failure: FailureKind | None = None
    reason: str | None = None
    figure: str | None = None


class WritesQuery(BaseModel):
    search: str | None = None
    tool: str | None = None
    state: WriteState | None = None
    limit: PageSize = 50
    offset: int = 0
    user_id: str | None = None
    since: datetime | None = None
    language: str | None = None


class Timeline(BaseModel):
    state: AgentState
    messages: list[Message]
    steps: list[Step]
    edges: list[tuple[str, str]]
    objections: dict[int, list[Objection]]
    """By step number, as is `before`."""
    before: dict[int, dict[str, Any]]
    """What each of a step's `changes` replaced."""


class _Csv(Response):
    media_type = "text/csv"


_ANY_HANDOFF = HandBackBody()


def add_staff_routes(routes: APIRouter, agent: Agent, staff: Any) -> None:
    Name = Annotated[str, staff]
    only_staff: dict[str, Any] = {"tags": ["staff"], "dependencies": [staff]}

    @routes.get("/staff/inbox", **only_staff)
    async def inbox(query: Annotated[InboxQuery, Query()]) -> list[Pending]:
        """What waits for staff, oldest first. `after` is the last id seen."""
        return await agent.inbox(**query.model_dump())

    @routes.get("/staff/cases/{pending_id}", **only_staff)
    async def case(pending_id: str, language: str | None = None) -> CaseFile:
        """One case, open or closed: why it waits or how it ended, and its customer's record."""
        return await agent.case(pending_id, language=language)

    @routes.get("/staff/writes", **only_staff)
    async def writes(query: Annotated[WritesQuery, Query()]) -> list[WriteRecord]:
        """The ledger, newest first, with who approved or settled each write."""
        return await agent.writes(**query.model_dump())

    @routes.get("/staff/report", **only_staff)
    async def report(since: datetime | None = None) -> Report:
        """A manager's figures."""
        return await agent.report(since)

    @routes.get("/staff/report.csv", response_class=_Csv, **only_staff)
    async def report_as_csv(since: datetime | None = None) -> Response:
        """The same figures, for a spreadsheet."""
        return _Csv((await agent.report(since)).to_csv().encode("utf-8-sig"))

    @routes.get("/staff/sessions", **only_staff)
    async def sessions(query: Annotated[SessionsQuery, Query()]) -> list[Session]:
        """The latest sessions, newest first."""
        return await agent.sessions(**query.model_dump())

    @routes.get(f"{_SESSION}/messages", **only_staff)
    async def transcript(session: str, after: int = 0) -> list[Message]:
        """Any session's transcript, with colleagues' names and decisions."""
        return await agent.transcript(session, after=after)

    @routes.get(f"{_SESSION}/timeline", **only_staff)
    async def timeline(session: str) -> Timeline:
        """A session's state, transcript and steps, with the graph's edges."""
        state, steps = await agent.state(session), await agent.history(session)
        return Timeline(
            state=state,
            messages=await agent.transcript(session),
            steps=steps,
            edges=edges("__start__", "__end__"),
            objections={step.number: found for step in steps if (found := [*objections(step)])},
            before=replaced(steps),
        )

    @routes.post(f"{_SESSION}/claim", **only_staff)
    async def claim(session: str, body: ClaimBody, by: Name) -> Pending:
        """Take a case, so that nobody else can answer it. `force` takes it from a colleague."""
        return await agent.claim(session, by=by, **body.model_dump())

    @routes.post(f"{_SESSION}/release", **only_staff)
    async def release(session: str, body: OneCase, by: Name) -> Pending:
        """Give a claimed case back to its queue."""
        return await agent.release(session, body.pending_id, by=by)

    @routes.post(f"{_SESSION}/mark-read", **only_staff)
    async def mark_read(session: str, body: OneCase, by: Name) -> Pending:
        """Clear a case's unread mark until its customer writes again."""
        return await agent.mark_read(session, body.pending_id, by=by)

    @routes.post(f"{_SESSION}/review", **only_staff)
    async def review(session: str, body: ReviewBody, by: Name) -> Turn:
        """Approve or reject a call that waits for review, or approve it with other `args`."""
        return await agent.review(session, by=by, **body.model_dump())

    @routes.post(f"{_SESSION}/settle", **only_staff)
    async def settle(session: str, body: Settlement, by: Name) -> Turn:
        """Say whether a write of unknown outcome took place."""
        return await agent.settle(session, by=by, **body.model_dump())

    @routes.post(f"{_SESSION}/reply", **only_staff)
    async def reply(session: str, body: StaffReply, by: Name) -> Turn:
        """Write to the customer."""
        return await agent.reply(session, by=by, **body.model_dump())

    @routes.get("/staff/switches", **only_staff)
    async def switches() -> list[Switch]:
        """Who has switched which tool, and when, newest first."""
        return await agent.switches()

    @routes.post("/staff/disable", **only_staff)
    async def disable(body: Disabling, by: Name) -> Switch:
        """Switch a tool off on every worker. Customers who want it get `message`."""
        return await agent.disable(body.tool, message=body.message, by=by)

    @routes.post("/staff/enable", **only_staff)
    async def enable(body: OneTool, by: Name) -> Switch:
        """Switch a tool on again."""
        return await agent.enable(body.tool, by=by)

    @routes.post(f"{_SESSION}/take-over", **only_staff)
    async def take_over(session: str, by: Name) -> Turn:
        """Silence the agent until the session is handed back."""
        return await agent.take_over(session, by=by)

    @routes.post(f"{_SESSION}/suggest", **only_staff)
    async def suggest(session: str) -> Suggestion:
        """What the agent would do now. Reads run. Nothing is written or sent."""
        return await agent.suggest(session)

    @routes.post(f"{_SESSION}/note", **only_staff)
    async def note(session: str, body: NoteBody, by: Name) -> Post:
        """Leave a note that only staff can read."""
        return await agent.note(session, body.text, by=by)

    @routes.post(f"{_SESSION}/hand-back", **only_staff)
    async def hand_back(session: str, by: Name, body: HandBackBody = _ANY_HANDOFF) -> Turn:
        """End a handoff, so that the agent answers again. With `pending_id`, only that one."""
        return await agent.hand_back(session, by=by, pending_id=body.pending_id)

    @routes.post(f"{_SESSION}/replay", **only_staff)
    async def replay(session: str, body: Rerun) -> Replay:
        """Run today's code over the session's recorded inputs. Nothing is changed."""
        return await agent.replay(session, **body.model_dump())

    @routes.post(f"{_SESSION}/fork", **only_staff)
    async def fork(session: str, body: Change) -> Fork:
        """What would have happened with another message or other slots. Nothing is changed."""
        return await agent.fork(session, **body.model_dump())
