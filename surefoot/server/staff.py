"""The staff's routes."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel

from surefoot import Agent, AgentState, Fork, Message, Pending, Replay, Session, Step, Turn
from surefoot.graph.transitions import edges
from surefoot.server.guard import Body

PageSize = Annotated[int, Query(ge=1, le=500)]
# A session begun through the library may have a slash in its id, and staff must still reach it.
_SESSION = "/staff/sessions/{session:path}"


class Verdict(Body):
    pending_id: str
    approve: bool


class Settlement(Body):
    pending_id: str
    happened: bool


class StaffReply(Body):
    text: str
    message_id: str | None = None


class Rerun(Body):
    from_step: int = 1
    fresh_rules: bool = False


class Change(Body):
    at_step: int
    text: str | None = None
    slots: dict[str, Any] | None = None


class Timeline(BaseModel):
    state: AgentState
    messages: list[Message]
    steps: list[Step]
    edges: list[tuple[str, str]]


def add_staff_routes(routes: APIRouter, agent: Agent, staff: Any) -> None:
    Name = Annotated[str, staff]
    only_staff: dict[str, Any] = {"tags": ["staff"], "dependencies": [staff]}

    @routes.get("/staff/inbox", **only_staff)
    async def inbox(limit: PageSize = 50, after: str | None = None) -> list[Pending]:
        """What waits for staff, oldest first. `after` is the last id seen."""
        return await agent.inbox(limit, after)

    @routes.get("/staff/sessions", **only_staff)
    async def sessions(limit: PageSize = 50, user_id: str | None = None) -> list[Session]:
        """The latest sessions, newest first."""
        return await agent.sessions(limit, user_id=user_id)

    @routes.get(f"{_SESSION}/messages", **only_staff)
    async def transcript(session: str, after: int = 0) -> list[Message]:
        """Any session's transcript, after the message with this id."""
        owner = (await agent.state(session)).user_id
        return await agent.messages(session, user_id=owner, after=after)

    @routes.get(f"{_SESSION}/timeline", **only_staff)
    async def timeline(session: str) -> Timeline:
        """A session's state, transcript and steps, with the graph's edges."""
        state = await agent.state(session)
        return Timeline(
            state=state,
            messages=await agent.messages(session, user_id=state.user_id),
            steps=await agent.history(session),
            edges=edges("__start__", "__end__"),
        )

    @routes.post(f"{_SESSION}/review", **only_staff)
    async def review(session: str, body: Verdict, by: Name) -> Turn:
        """Approve or reject a call that waits for review."""
        return await agent.review(session, by=by, **body.model_dump())

    @routes.post(f"{_SESSION}/settle", **only_staff)
    async def settle(session: str, body: Settlement, by: Name) -> Turn:
        """Say whether a write of unknown outcome took place."""
        return await agent.settle(session, by=by, **body.model_dump())

    @routes.post(f"{_SESSION}/reply", **only_staff)
    async def reply(session: str, body: StaffReply, by: Name) -> Turn:
        """Write to the customer."""
        return await agent.reply(session, by=by, **body.model_dump())

    @routes.post(f"{_SESSION}/hand-back", **only_staff)
    async def hand_back(session: str, by: Name) -> Turn:
        """End a handoff, so that the agent answers again."""
        return await agent.hand_back(session, by=by)

    @routes.post(f"{_SESSION}/replay", **only_staff)
    async def replay(session: str, body: Rerun) -> Replay:
        """Run today's code over the session's recorded inputs. Nothing is changed."""
        return await agent.replay(session, **body.model_dump())

    @routes.post(f"{_SESSION}/fork", **only_staff)
    async def fork(session: str, body: Change) -> Fork:
        """What would have happened with another message or other slots. Nothing is changed."""
        return await agent.fork(session, **body.model_dump())
