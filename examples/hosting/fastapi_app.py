"""Surefoot's routes and console inside a FastAPI app, behind that app's own login."""

from typing import Annotated

from fastapi import Cookie, Depends, FastAPI, HTTPException

from surefoot import Agent
from surefoot.server import router

# Stands for your session store: login cookie -> (user, role).
LOGINS = {"cookie-of-alice": ("alice", "customer"), "cookie-of-kim": ("kim", "staff")}


def logged_in(login: Annotated[str, Cookie()] = "") -> tuple[str, str]:
    if login not in LOGINS:
        raise HTTPException(401, "Please log in.")
    return LOGINS[login]


def customer(who: Annotated[tuple[str, str], Depends(logged_in)]) -> str:
    return who[0]


def staff(who: Annotated[tuple[str, str], Depends(logged_in)]) -> str:
    if who[1] != "staff":
        raise HTTPException(403, "Staff only.")
    return who[0]


def create_app(agent: Agent) -> FastAPI:
    app = FastAPI()
    app.include_router(router(agent, customer=customer, staff=staff, console=True), prefix="/help")
    return app
