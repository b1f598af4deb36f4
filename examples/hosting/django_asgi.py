"""A Django project's `asgi.py`, with the router at /help behind Django's own login."""

from importlib import import_module

from django.conf import settings
from django.contrib.auth import get_user
from django.core.asgi import get_asgi_application
from django.db import close_old_connections
from django.http import HttpRequest
from fastapi import Depends, FastAPI, Request

from surefoot import Agent
from surefoot.server import router


def django_user(request: Request):
    """FastAPI runs this in a thread, so it may use Django's ORM."""
    key = request.cookies.get(settings.SESSION_COOKIE_NAME)
    visit = HttpRequest()
    visit.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
    try:
        return get_user(visit)
    finally:
        close_old_connections()


def customer(user=Depends(django_user)) -> int | None:  # noqa: B008
    return user.pk  # A visitor who has not logged in has none.


def staff(user=Depends(django_user)) -> str | None:  # noqa: B008
    return user.get_username() if user.is_staff else None


def create_application(agent: Agent) -> FastAPI:
    async def lifespan(app: FastAPI):
        async with agent:
            yield

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.include_router(router(agent, customer=customer, staff=staff, console=True), prefix="/help")
    app.mount("/", get_asgi_application())
    return app
