"""Surefoot's routes and console inside a FastAPI app, behind that app's own login."""

from typing import Annotated, NamedTuple

from fastapi import Cookie, Depends, FastAPI, HTTPException

from surefoot import Agent
from surefoot.server import router


class User(NamedTuple):
    id: str
    is_staff: bool = False


# Stands for your store of logins.
LOGINS = {"cookie-of-alice": User("alice"), "cookie-of-kim": User("kim", is_staff=True)}


def logged_in(login: Annotated[str, Cookie()] = "") -> User:
    if login not in LOGINS:
        raise HTTPException(401, "Please log in.")
    return LOGINS[login]


def customer(user: Annotated[User, Depends(logged_in)]) -> str:
    return user.id


def staff(user: Annotated[User, Depends(logged_in)]) -> str:
    if not user.is_staff:
        raise HTTPException(403, "Staff only.")
    return user.id


def create_app(agent: Agent) -> FastAPI:
    app = FastAPI()
    app.include_router(router(agent, customer=customer, staff=staff, console=True), prefix="/help")
    return app
