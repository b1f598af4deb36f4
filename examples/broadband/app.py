"""The provider's web app: its own login, the bank's webhook, and the desk under /help."""

import asyncio
import hmac
import logging
import os
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Literal

from fastapi import Cookie, Depends, FastAPI, Header, HTTPException, Response
from pydantic import BaseModel
from sqlalchemy import delete, update

from examples.broadband.desk import build_agent
from examples.broadband.records import Customer, Login, Refund, hashed, open_records, token_hash
from surefoot import Agent, StoreError
from surefoot.server import router


class Credentials(BaseModel):
    name: str
    password: str


class BankNews(BaseModel):
    reference: str
    status: Literal["paid", "failed"]


class Notice(BaseModel):
    session: str
    user_id: str
    text: str


def create_app(folder: str = ".") -> FastAPI:
    """`BANK_TOKEN` in the environment is what the bank sends with its webhook."""
    records = open_records(f"sqlite:///{folder}/broadband.db")
    agent = build_agent(f"{folder}/broadband-desk.db", records)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with agent:
            sweeping = asyncio.create_task(_sweep_often(agent))
            yield
            sweeping.cancel()

    app = FastAPI(lifespan=lifespan)

    def give_cookie(response: Response, user_id: str) -> str:
        token = secrets.token_urlsafe()
        with records.begin() as db:
            db.add(Login(token=token_hash(token), user_id=user_id))
        response.set_cookie("login", token, httponly=True)
        return user_id

    def visitor(response: Response, login: Annotated[str, Cookie()] = "") -> str:
        """A customer's id, or else a guest's."""
        with records() as db:
            if known := db.get(Login, token_hash(login)):
                return known.user_id
        return give_cookie(response, f"guest-{secrets.token_hex(8)}")

    def staff(user_id: Annotated[str, Depends(visitor)]) -> str:
        with records() as db:
            if (account := db.get(Customer, user_id)) and account.is_staff:
                return user_id
        raise HTTPException(403, "Staff only.")

    def page(x_invoice: Annotated[str | None, Header()] = None) -> dict[str, str]:
        """An invoice's page names it in a header. The slot's choices still decide whose it is."""
        return {"invoice_id": x_invoice} if x_invoice else {}

    @app.post("/login", status_code=204)
    def log_in(
        given: Credentials, response: Response, was: Annotated[str, Depends(visitor)]
    ) -> None:
        with records.begin() as db:
            account = db.get(Customer, given.name)
            tried = hashed(given.password, account.salt if account else b"nobody")
            if not (account and hmac.compare_digest(tried, account.password_hash)):
                raise HTTPException(401, "Wrong name or password.")
            if is_guest := db.get(Customer, was) is None:
                db.execute(delete(Login).filter_by(user_id=was))
        give_cookie(response, given.name)
        for session in agent.sync.sessions(user_id=was) if is_guest else ():
            agent.sync.identify(session.id, user_id=given.name, previous=was)

    @app.post("/webhooks/bank", status_code=204)
    def hear_from_bank(news: BankNews, x_bank_token: Annotated[str, Header()] = "") -> None:
        token = os.environ.get("BANK_TOKEN", "")
        if not (token and hmac.compare_digest(x_bank_token.encode(), token.encode())):
            raise HTTPException(401, "That is not the bank's token.")
        with records.begin() as db:
            db.execute(
                update(Refund).filter_by(reference=news.reference).values(status=news.status)
            )
        agent.sync.complete(news.reference, ok=news.status == "paid")

    @app.post("/notices", status_code=204, dependencies=[Depends(staff)])
    async def tell(notice: Notice) -> None:
        """Write first, as when an engineer sets out."""
        await agent.notify(notice.session, notice.text, user_id=notice.user_id)

    desk = router(agent, customer=visitor, staff=staff, context=page, console=True)
    app.include_router(desk, prefix="/help")
    return app


async def _sweep_often(agent: Agent) -> None:
    while True:
        await asyncio.sleep(60)
        try:
            await agent.sweep()
        except StoreError:
            logging.exception("The sweep failed, and will be tried again.")
