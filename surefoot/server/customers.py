"""The customer's routes."""

from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from datetime import datetime
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Header, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel

from surefoot import Agent, Attachment, Message, SurefootError, Turn, UnknownSession
from surefoot.server.guard import Body, PageSize, refuse_reserved
from surefoot.server.shutdown import listen_for_shutdown, until_shutdown

Shown = TypeVar("Shown", Turn, Message)


class Send(Body):
    text: str
    message_id: str | None = None
    pending_id: str | None = None
    attachments: list[Attachment] = []
    time_zone: str | None = None
    locale: str | None = None
    language: str | None = None


class Button(Body):
    pending_id: str


class Listed(BaseModel):
    id: str
    first_message: str
    updated_at: datetime
    waits_for_staff: bool


def add_customer_routes(routes: APIRouter, agent: Agent, customer: Any, context: Any) -> None:
    User = Annotated[str, customer]
    tags: list[Any] = ["customer"]

    @routes.get("/sessions", tags=tags)
    async def conversations(user_id: User, limit: PageSize = 50, offset: int = 0) -> list[Listed]:
        """The customer's own conversations, newest first."""
        found = await agent.sessions(limit, user_id=user_id, offset=offset)
        return [Listed(waits_for_staff=s.outcome == "with_staff", **dict(s)) for s in found]

    @routes.post("/sessions/{session}/messages", tags=tags)
    async def send(session: str, body: Send, user_id: User, known: Annotated[Any, context]) -> Turn:
        """Send one message. A retry with the same `message_id` returns the first answer."""
        await refuse_reserved(agent, session, user_id)
        turn = await agent.send(session, user_id=user_id, context=known, **body.model_dump())
        return _without_results(turn)

    @routes.post("/sessions/{session}/receive", tags=tags, status_code=202, response_class=Response)
    async def receive(
        session: str, body: Send, user_id: User, known: Annotated[Any, context]
    ) -> None:
        """Store one message and return at once. Its answer comes on the session's events."""
        await refuse_reserved(agent, session, user_id)
        await agent.receive(session, user_id=user_id, context=known, **body.model_dump())

    @routes.get("/sessions/{session}/messages", tags=tags)
    async def messages(session: str, user_id: User, after: int = 0) -> list[Message]:
        """The transcript, after the message with this id."""
        found = await agent.messages(session, user_id=user_id, after=after)
        return [_without_results(message) for message in found]

    @routes.post("/sessions/{session}/confirm", tags=tags)
    async def confirm(session: str, body: Button, user_id: User) -> Turn:
        """Confirm a write. Repeating it returns the first answer."""
        return _without_results(await agent.confirm(session, body.pending_id, user_id=user_id))

    @routes.post("/sessions/{session}/decline", tags=tags)
    async def decline(session: str, body: Button, user_id: User) -> Turn:
        """Decline a write, withdraw one that waits for review, or leave a handoff."""
        return _without_results(await agent.decline(session, body.pending_id, user_id=user_id))

    async def start(
        session: str, user_id: User, after: int = 0, last_event_id: Annotated[int, Header()] = 0
    ) -> int:
        listen_for_shutdown()
        after = max(after, last_event_id)
        # The owner is checked before the stream begins, while a status can still be sent.
        with suppress(UnknownSession):
            await agent.messages(session, user_id=user_id, after=after)
        return after

    @routes.get("/sessions/{session}/events", tags=tags, response_class=EventSourceResponse)
    async def follow(
        session: str, user_id: User, after: Annotated[int, Depends(start)]
    ) -> AsyncIterator[ServerSentEvent]:
        """Server-sent events: `progress` names a step; `message` is a line of the transcript."""
        # After an error the browser reconnects, and then gets the error's status.
        with suppress(SurefootError):
            async with aclosing(agent.follow(session, user_id=user_id, after=after)) as updates:
                async for item in until_shutdown(updates):
                    yield _event(item)


def _event(item: Message | str) -> ServerSentEvent:
    if isinstance(item, str):
        return ServerSentEvent(event="progress", data={"step": item})
    return ServerSentEvent(event="message", id=str(item.id), data=_without_results(item))


def _without_results(shown: Shown) -> Shown:
    """What a write returned is for the host. The customer has been told their part by `reply`."""
    receipts = [receipt.but(result=None) for receipt in shown.receipts]
    return shown.model_copy(update={"receipts": receipts})
