"""A whole app around an agent, for a host that has none: what `surefoot serve` runs."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from surefoot import Agent, SurefootError
from surefoot.jsonable import digest
from surefoot.server.routes import router
from surefoot.telemetry import log

LOOPBACK = ("127.0.0.1", "localhost", "::1")

_COOKIE = "surefoot_visitor"
_SWEEP_SECONDS = 5
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def create_app(
    agent: Agent,
    *,
    token: str,
    customers: Sequence[str],
    colleagues: Sequence[str],
    loopback_only: bool,
) -> FastAPI:
    """A caller is the first of `customers` or of `colleagues`, or the one that `?as=` names.

    With no `customers`, each browser is an anonymous customer of its own.
    """

    async def customer(request: Request) -> str:
        return _chosen(request, customers or [f"visitor-{digest(request.state.visitor)[:24]}"])

    async def staff(request: Request, given: _Bearer) -> str:
        if given is None or not secrets.compare_digest(given.credentials.encode(), token.encode()):
            problem = "Staff need the token that was printed at start, as Authorization: Bearer."
            raise HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})
        return _chosen(request, colleagues)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with agent:
            sweeping = asyncio.create_task(_keep_sweeping(agent))
            yield
            sweeping.cancel()

    # FastAPI's own docs pages load scripts from a CDN.
    app = FastAPI(title="Surefoot", lifespan=lifespan, docs_url=None, redoc_url=None)
    app.include_router(router(agent, customer=customer, staff=staff, console=True))
    app.get("/", include_in_schema=False)(lambda: RedirectResponse("console/"))
    app.add_middleware(_FromThisSite, loopback_only=loopback_only, has_visitors=not customers)
    return app


def _chosen(request: Request, people: Sequence[str]) -> str:
    request.state.surefoot_people = list(people)  # The console offers them in a menu.
    if (name := request.query_params.get("as", people[0])) not in people:
        raise HTTPException(403, f"Nobody here is called {name}.")
    return name


@dataclass
class _FromThisSite:
    """Refuses other origins, and gives each browser a cookie.

    It is plain ASGI, since `app.middleware` would turn a request that is cut short into a 500.
    """

    app: ASGIApp
    loopback_only: bool
    has_visitors: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope)
        if problem := _why_foreign(request, self.loopback_only):
            refusal = JSONResponse({"error": "OtherOrigin", "detail": problem}, 403)
            return await refusal(scope, receive, send)
        known = request.cookies.get(_COOKIE)
        request.state.visitor = known or secrets.token_urlsafe(24)

        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start" and self.has_visitors and not known:
                cookie = f"{_COOKIE}={request.state.visitor}; HttpOnly; Path=/; SameSite=lax"
                MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        return await self.app(scope, receive, with_cookie)


def _why_foreign(request: Request, loopback_only: bool) -> str | None:
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    try:
        name, origin_host = urlsplit(f"//{host}").hostname, urlsplit(origin or f"//{host}").netloc
    except ValueError:
        return "the Host or Origin header is malformed"
    # Another site can point its own name at 127.0.0.1, and so become the same origin.
    if loopback_only and name not in LOOPBACK:
        return "this server answers only as localhost"
    return None if origin_host == host else "requests from other origins are refused"


async def _keep_sweeping(agent: Agent) -> None:
    while True:
        try:
            await agent.sweep()
        except SurefootError as error:
            log.warning("the sweep failed: %s", error)
        await asyncio.sleep(_SWEEP_SECONDS)
