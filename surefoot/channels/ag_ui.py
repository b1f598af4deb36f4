"""The AG-UI protocol, which CopilotKit and other front ends speak. Needs the `ag-ui` extra."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Annotated, Any

from langchain_core.callbacks import AsyncCallbackHandler
from langchain_core.runnables import RunnableConfig

from surefoot import (
    Agent,
    DefinitionError,
    Message,
    SessionBusy,
    StalePending,
    StoreError,
    SurefootError,
    UnknownSession,
)
from surefoot.channels import _needs_extra
from surefoot.checkpoints import arrivals
from surefoot.staff.casework import wording_for

with _needs_extra("ag-ui"):
    from ag_ui import core as ui
    from ag_ui.encoder import EventEncoder
    from fastapi import APIRouter, Depends
    from fastapi.responses import StreamingResponse

    from surefoot.server.guard import GuardedRoute, explain, refuse_reserved
    from surefoot.server.routes import identity, no_context

__all__ = ["router"]

_MOST_BYTES = 2**22  # A client sends the whole conversation with each run.
_OUR_ID = re.compile(r"surefoot-(\d{1,9})")
_ANSWER = {
    "type": "object",
    "properties": {"approved": {"type": "boolean"}},
    "required": ["approved"],
}


def router(
    agent: Agent, *, customer: Callable[..., Any], context: Callable[..., Any] | None = None
) -> APIRouter:
    """`POST /ag-ui` takes a run, whose thread is the session.

    `customer` and `context` are FastAPI dependencies, as in `surefoot.server.router`.
    """
    if not callable(customer):
        raise DefinitionError("router() needs customer=: a dependency that returns who is calling")
    routes = APIRouter(route_class=GuardedRoute, max_body_size=_MOST_BYTES)

    @routes.post("/ag-ui", include_in_schema=False)
    async def run(
        body: ui.RunAgentInput,
        user_id: Annotated[str, Depends(identity(customer, 401))],
        known: Annotated[Any, Depends(context or no_context)],
    ) -> StreamingResponse:
        await refuse_reserved(agent, body.thread_id, user_id)
        run, encoder = _Run(agent, body, user_id, known), EventEncoder()
        await run.begin()
        lines = (encoder.encode(event) async for event in run.events())
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        return StreamingResponse(lines, media_type=encoder.get_content_type(), headers=headers)

    return routes


class _ToolCalls(AsyncCallbackHandler):
    """The name of each tool as it is called, and `None` once the run's turns are over."""

    def __init__(self) -> None:
        self.names: asyncio.Queue[str | None] = asyncio.Queue()

    async def on_tool_start(self, serialized: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        self.names.put_nowait(serialized.get("name", ""))


class _Run:
    """One request. The store holds the conversation: of the client's copy, only the end is read."""

    def __init__(self, agent: Agent, given: ui.RunAgentInput, user_id: str, context: Any) -> None:
        self._agent, self._given, self._context = agent, given, context
        self._session, self._user_id = given.thread_id, user_id
        ours = (_OUR_ID.fullmatch(message.id) for message in given.messages)
        self._seen = max((int(found[1]) for found in ours if found), default=0)
        self._new: list[ui.UserMessage] = []
        self._language = ""
        self._pending_id: str | None = None
        self._was_stale = False

    async def begin(self) -> None:
        """Check the session's owner while a status can still be sent, and find what is new."""
        read: list[str] = []
        with suppress(UnknownSession):
            unseen = await self._messages(self._seen)
            read = await self._agent._worker.db.run(arrivals.message_ids, self._session)
            state = await self._agent.state(self._session)
            self._language = state.language
            # A typed yes must not answer a confirmation that never reached this client.
            if state.pending_confirm and any(message.pending for message in unseen):
                self._pending_id = "unseen"
        last = takewhile(
            lambda m: m.role != "assistant" and not _OUR_ID.fullmatch(m.id),
            reversed(self._given.messages),
        )
        self._new = [m for m in last if isinstance(m, ui.UserMessage) and m.id not in read][::-1]

    async def events(self) -> AsyncIterator[ui.BaseEvent]:
        yield ui.RunStartedEvent(thread_id=self._session, run_id=self._given.run_id)
        calls = _ToolCalls()
        turns = asyncio.create_task(self._act({"callbacks": [calls]}))
        turns.add_done_callback(lambda _: calls.names.put_nowait(None))
        try:
            async for event in self._progress(calls):
                yield event
            await turns
            for event in await self._outcome():
                yield event
        except SurefootError as error:
            if self._new and not isinstance(error, SessionBusy | StoreError):
                # The client would send a refused message again with each later one.
                kept = [message for message in self._given.messages if message not in self._new]
                yield ui.MessagesSnapshotEvent(messages=kept)
            _, code, detail = explain(error)
            yield ui.RunErrorEvent(message=detail, code=code)

    async def _act(self, config: RunnableConfig) -> None:
        agent, session, user_id = self._agent, self._session, self._user_id
        text, files = _content(self._new)
        for answer in self._given.resume or ():
            self._pending_id = answer.interrupt_id
            if answer.status == "cancelled" and self._new:
                continue  # The customer typed instead, and the message says what they want.
            press = agent.confirm if _is_approved(answer) else agent.decline
            try:
                await press(session, answer.interrupt_id, user_id=user_id, config=config)
            except StalePending:  # After an error, the client would hold the interrupt for ever.
                self._was_stale = True
        if self._new:
            await agent.send(
                session,
                text,
                user_id=user_id,
                message_id=self._new[-1].id,
                pending_id=self._pending_id,
                context=self._context,
                attachments=files,
                config=config,
            )

    async def _progress(self, calls: _ToolCalls) -> AsyncIterator[ui.BaseEvent]:
        """A step for each call, under its tool's label. An internal tool's name is not shown."""
        services, step = self._agent._worker.services, None
        while (name := await calls.names.get()) is not None:
            tool = services.tools.get(name)
            if tool and (tool.label or tool.is_offered):
                if step:
                    yield ui.StepFinishedEvent(step_name=step)
                step = wording_for(services, self._language).title(name)
                yield ui.StepStartedEvent(step_name=step)
        if step:
            yield ui.StepFinishedEvent(step_name=step)

    async def _outcome(self) -> list[ui.BaseEvent]:
        said, standing = [], None
        with suppress(UnknownSession):
            said = await self._messages(0)
            standing = (await self._agent.state(self._session)).pending_confirm
        news = [message for message in said if message.id > self._seen]
        if self._given.messages:  # A client with none is given the whole conversation back.
            if not self._seen:
                news = list(takewhile(lambda m: m.role != "customer", reversed(news)))[::-1]
            news = [message for message in news if message.role != "customer"]
        last = said[-1] if said else None
        finished = ui.RunFinishedEvent(
            thread_id=self._session,
            run_id=self._given.run_id,
            result={"choices": last.choices if last else {}, "stale": self._was_stale},
            outcome=_interrupt(said, standing.id) if standing else None,
        )
        return [*(event for message in news for event in _text(message)), finished]

    async def _messages(self, after: int) -> list[Message]:
        return await self._agent.messages(self._session, user_id=self._user_id, after=after)


def _content(messages: list[ui.UserMessage]) -> tuple[str, list[dict[str, str]]]:
    """Messages with no reply between them are read as one, so none answers an unseen question."""
    lines, files = [], []
    for message in messages:
        content = message.content
        for part in [ui.TextPart(text=content)] if isinstance(content, str) else content:
            if isinstance(part, ui.TextPart):
                lines.append(part.text)
            elif isinstance(source := getattr(part, "source", None), ui.UrlSource):
                files.append({"url": source.value, "media_type": source.mime_type or ""})
            else:
                raise SurefootError("a file must be sent as a link: upload it, and give its URL")
    return "\n".join(lines), files


def _is_approved(answer: ui.ResumeEntry) -> bool:
    if answer.status == "cancelled":
        return False
    # Any further field may be a changed term, and a yes agrees only to the write as it was shown.
    is_plain = isinstance(answer.payload, dict) and len(answer.payload) == 1
    approved = answer.payload.get("approved") if is_plain else answer.payload  # type: ignore[union-attr]
    if not isinstance(approved, bool):
        raise SurefootError('resolve a confirmation with {"approved": true} or {"approved": false}')
    return approved


def _text(message: Message) -> Iterator[ui.BaseEvent]:
    if message.text:
        id, is_own = f"surefoot-{message.id}", message.role == "customer"
        yield ui.TextMessageStartEvent(message_id=id, role="user" if is_own else "assistant")
        yield ui.TextMessageContentEvent(message_id=id, delta=message.text)
        yield ui.TextMessageEndEvent(message_id=id)


def _interrupt(said: list[Message], pending_id: str) -> ui.RunFinishedInterruptOutcome | None:
    for message in reversed(said):
        if (pending := message.pending) and pending.id == pending_id:
            interrupt = ui.Interrupt(
                id=pending.id,
                reason="confirmation",
                message=message.body,
                response_schema=_ANSWER,
                expires_at=pending.expires_at.isoformat() if pending.expires_at else None,
                metadata={"buttons": message.buttons},
            )
            return ui.RunFinishedInterruptOutcome(interrupts=[interrupt])
    return None
