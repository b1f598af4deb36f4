"""A host's own app, with a login of its own, served on loopback and opened in Chromium."""

import asyncio
import socket
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI, Request

from surefoot.server import router
from tests.server.test_console import PATIENCE_MS


class Host:
    """Whoever `user` names is logged in. While it `is_down`, it answers 503."""

    def __init__(self, agent, **options):
        self.user, self.is_down, self.app = "alice", False, FastAPI()
        routes = router(agent, customer=self.customer, staff=lambda: "kim", console=True, **options)
        self.app.include_router(routes, prefix="/help")

    def customer(self, request: Request):
        return self.user

    async def __call__(self, scope, receive, send):
        if not self.is_down:
            return await self.app(scope, receive, send)
        await send({"type": "http.response.start", "status": 503})
        return await send({"type": "http.response.body"})


@asynccontextmanager
async def opened(browser, host, path="", **options):
    """A page of the host's console. An error in one of its scripts fails the test."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        config = uvicorn.Config(host, lifespan="off", log_config=None, timeout_graceful_shutdown=1)
        server, errors = uvicorn.Server(config), []
        serving = asyncio.create_task(server.serve([listener]))
        context = await browser.new_context(**{"locale": "en-GB"} | options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        try:
            page = await context.new_page()
            await page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}/help/console/{path}")
            yield page
        finally:
            await context.close()
            server.should_exit = True
            await serving
            assert errors == []
