"""The router that a host mounts behind its own login."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Depends, HTTPException

from surefoot import Agent, DefinitionError
from surefoot.server.chat import add_chat_routes
from surefoot.server.customers import add_customer_routes
from surefoot.server.guard import ERRORS, GuardedRoute
from surefoot.server.pages import add_console
from surefoot.server.staff import add_staff_routes
from surefoot.server.uploads import upload_routes

# The longest way to write one character in JSON is two \u escapes.
_BYTES_PER_CHARACTER = 12
_BYTES_FOR_IDS = 8192


def router(
    agent: Agent,
    *,
    customer: Callable[..., Any] | None = None,
    staff: Callable[..., Any] | None = None,
    context: Callable[..., Any] | None = None,
    upload: Callable[[str, bytes, str], Any] | None = None,
    console: bool = False,
    widget: Sequence[str] = (),
) -> APIRouter:
    """Routes for customers, and under `/staff` for staff.

    `customer` and `staff` are FastAPI dependencies. Each returns who is calling, or raises.
    `context` is one more, which returns the `context` of each message. No body can give that.
    `upload(user_id, data, media_type)` stores a customer's photo, and returns its link.
    `console=True` adds the chat and staff pages under `/console/`.
    `widget` lists the origins whose pages may show that chat, by `/console/widget.js`.
    """
    if not callable(customer) or not callable(staff):
        raise DefinitionError(
            "router() needs customer= and staff=: two dependencies that return who is calling"
        )
    if not (upload is None or callable(upload)):
        raise DefinitionError(f"upload must be a function that stores a photo, not {upload!r}")
    most = agent.limits.max_message_chars * _BYTES_PER_CHARACTER + _BYTES_FOR_IDS
    routes = APIRouter(route_class=GuardedRoute, responses=ERRORS, max_body_size=most)
    logged_in = Depends(identity(customer, 401))
    add_customer_routes(routes, agent, logged_in, Depends(context or no_context))
    add_staff_routes(routes, agent, colleague := Depends(identity(staff, 403)))
    if upload:
        routes.include_router(upload_routes(agent, logged_in, upload))
    if console or widget:
        add_chat_routes(routes, agent, logged_in, takes_photos=upload is not None)
        add_console(routes, agent, colleague, widget)
    return routes


async def no_context() -> None:
    return None


def is_an_id(who: Any) -> bool:
    """Above all `None` and `False` are not, or they would become the users "None" and "False"."""
    return isinstance(who, str | int | UUID) and not isinstance(who, bool) and who != ""


def identity(dependency: Callable[..., Any], status: int) -> Callable[..., Any]:
    """A dependency that gives the caller's id, or refuses with this status."""

    async def caller(who: Annotated[Any, Depends(dependency)]) -> str:
        if not is_an_id(who):
            raise HTTPException(status, "The login did not give an id for the caller.")
        return str(who)

    return caller
