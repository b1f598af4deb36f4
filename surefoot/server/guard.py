"""What every route does around its handler: insist on JSON, and turn errors into statuses."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field

from surefoot import (
    Agent,
    AlreadyClaimed,
    InputTooLarge,
    NotYourSession,
    SessionBusy,
    StalePending,
    StoreError,
    SurefootError,
    TooManyMessages,
    UnknownSession,
)
from surefoot.jsonable import clean, clip
from surefoot.telemetry import log

PageSize = Annotated[int, Field(ge=1, le=500)]


class Body(BaseModel):
    """A request's body. An extra field, such as a `user_id`, is refused."""

    model_config = ConfigDict(extra="forbid", strict=True)


class ErrorBody(BaseModel):
    detail: str
    error: str | None = None


ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorBody, "description": meaning}
    for status, meaning in {
        400: "An id or a number can't be used, or the body is not JSON.",
        401: "The customer is not logged in.",
        403: "The caller is not staff.",
        404: "There is no such session, or it is another user's.",
        409: "The pause was answered or replaced, or has expired, or another colleague has it.",
        413: "The body, the message or an id is too large.",
        415: "The body must be application/json.",
        422: "A field is missing, unknown or of the wrong type.",
        429: "Too many messages in this session, or from this user. Nothing was recorded.",
        503: "The session is busy, the store is down or the server is stopping. Send it again.",
    }.items()
}

_STATUSES = {
    StalePending: 409,
    AlreadyClaimed: 409,
    InputTooLarge: 413,
    TooManyMessages: 429,
    SessionBusy: 503,
}
_PROVIDERS_OWN = ("twilio:", "chatwoot:")
_RETRY_AFTER = {429: {"Retry-After": "60"}, 503: {"Retry-After": "1"}}


class GuardedRoute(APIRoute):
    insists_on_json = True

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            if request.method == "POST":
                # A form on another site can't send JSON, so it can't act with a cookie.
                kind = request.headers.get("content-type", "").partition(";")[0]
                if self.insists_on_json and kind.strip().lower() != "application/json":
                    return _problem(415, "NotJson", "the body must be application/json")
                # Read the body now, or a route that reads none would act and then answer 413.
                await request.body()
            try:
                return await handle(request)
            except RequestValidationError as error:
                faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
                return _problem(422, "BadRequest", "; ".join(faults))
            except SurefootError as error:
                return _problem(*explain(error))
            except asyncio.CancelledError:
                # The server is stopping and will wait no longer. A turn that has begun runs on.
                return _problem(503, "CutShort", "the request was cut short: send it again")

        return guarded


async def refuse_reserved(agent: Agent, session: str, user_id: str) -> None:
    """Such an id names where replies are sent, so only a provider's webhook may start it."""
    if session.startswith(_PROVIDERS_OWN):
        await agent.messages(session, user_id=user_id)


def explain(error: SurefootError) -> tuple[int, str, str]:
    """An error's status, name and detail, as a caller may know them."""
    if isinstance(error, UnknownSession | NotYourSession):
        return 404, "UnknownSession", "there is no such session"
    if isinstance(error, StoreError):
        # The error names the database, so it is logged and not sent to the caller.
        log.error("%s", error)
        return 503, "StoreError", "the store is unavailable: send the request again"
    return _STATUSES.get(type(error), 400), type(error).__name__, str(error)


def _problem(status: int, error: str, detail: str) -> Response:
    problem = ErrorBody(error=error, detail=clip(clean(detail), 500))
    return JSONResponse(problem.model_dump(), status, _RETRY_AFTER.get(status))
