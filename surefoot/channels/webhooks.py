"""What the adapters for providers share: settings, the webhook's router, and fetching a photo."""

import inspect
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

import httpx
from fastapi import APIRouter, FastAPI

from surefoot import Agent, DefinitionError
from surefoot.server.guard import GuardedRoute
from surefoot.server.routes import is_an_id

_MOST_BYTES = 2**21
_tls = cache(httpx.create_ssl_context)


class _WebhookRoute(GuardedRoute):
    # A signature stands in for the cookie, so a form from another site can do nothing.
    insists_on_json = False


def webhook_router(agent: Agent) -> APIRouter:
    """A router that starts the agent with its app, so that a restart takes up what was left."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with agent:
            yield

    return APIRouter(route_class=_WebhookRoute, lifespan=lifespan, max_body_size=_MOST_BYTES)


def require_text(**settings: Any) -> None:
    """An unset environment variable must not become a secret that anyone can sign with."""
    for name, value in settings.items():
        if not isinstance(value, str) or not value or value != value.strip():
            raise DefinitionError(f"{name} must be a string, not empty, with no space around it")
        if name.endswith("url") and not value.startswith(("http://", "https://")):
            raise DefinitionError(f"{name} must begin with https:// or http://, unlike {value!r}")


async def known_user(customer: Callable[[Any], Any] | None, sender: Any) -> str | None:
    """The id that the host's function gives a sender, if it knows them."""
    found = customer(sender) if customer else None
    found = await found if inspect.isawaitable(found) else found
    if found is not None and not is_an_id(found):
        raise DefinitionError(f"customer= must return an id or None, not {type(found).__name__}")
    return None if found is None else str(found)


def http_client(agent: Agent) -> httpx.AsyncClient:
    """A client for one call, since an agent may serve several event loops."""
    return httpx.AsyncClient(verify=_tls(), timeout=agent.limits.tool_timeout)


async def download(agent: Agent, url: str, auth: tuple[str, str] | None = None) -> bytes:
    """A file, read no further than shows it to be too large. Another host gets no `auth`."""
    data = bytearray()
    async with (
        http_client(agent) as client,
        client.stream("GET", url, auth=auth, follow_redirects=True) as response,
    ):
        async for chunk in response.raise_for_status().aiter_bytes():
            data += chunk
            if len(data) > agent.limits.max_image_bytes:
                break
    return bytes(data)
