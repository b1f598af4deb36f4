"""The router that a host mounts behind its own login."""

from collections.abc import Callable
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Depends, HTTPException

from surefoot import Agent, DefinitionError
from surefoot.server.customers import add_customer_routes
from surefoot.server.guard import ERRORS, GuardedRoute
from surefoot.server.pages import add_console
from surefoot.server.staff import add_staff_routes

# The longest way to write one character in JSON is two \u escapes.
_BYTES_PER_CHARACTER = 12
_BYTES_FOR_IDS = 8192


def router(
    agent: Agent,
    *,
    customer: Callable[..., Any] | None = None,
    staff: Callable[..., Any] | None = None,
    context: Callable[..., Any] | None = None,
    console: bool = False,
) -> APIRouter:
    """Routes for customers, and under `/staff` for staff.

    `customer` and `staff` are FastAPI dependencies. Each returns who is calling, or raises.
    `context` is one more, which returns the `context` of each message. No body can give that.
    `console=True` adds the chat and staff pages under `/console/`.
    """
    if not callable(customer) or not callable(staff):
        raise DefinitionError(
            "router() needs customer= and staff=: two dependencies that return who is calling"
        )
    most = agent.limits.max_message_chars * _BYTES_PER_CHARACTER + _BYTES_FOR_IDS
    routes = APIRouter(route_class=GuardedRoute, responses=ERRORS, max_body_size=most)
    logged_in = Depends(_identity(customer, 401))
    add_customer_routes(routes, agent, logged_in, Depends(context or _no_context))
    add_staff_routes(routes, agent, colleague := Depends(_identity(staff, 403)))
    if console:
        add_console(routes, agent, logged_in, colleague)
    return routes


async def _no_context() -> None:
    return None


def _identity(dependency: Callable[..., Any], status: int) -> Callable[..., Any]:
    async def identity(who: Annotated[Any, Depends(dependency)]) -> str:
        # Above all `None` and `False`, which must not become the users "None" and "False".
        if isinstance(who, bool) or not isinstance(who, str | int | UUID) or who == "":
            raise HTTPException(status, "The login did not give an id for the caller.")
        return str(who)

    return identity
