"""Twilio and Chatwoot as their docs and source describe them, on loopback."""

import asyncio
import base64
import hmac
import json
import socket
import time
from contextlib import asynccontextmanager
from itertools import count
from urllib.parse import parse_qsl

import httpx
import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

PHOTO = b"\x89PNG\r\n\x1a\n" + b"a crushed box"


@asynccontextmanager
async def served(app):
    """Serves an app on this event loop, and gives its origin."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        serving = asyncio.create_task(server.serve([listener]))
        await until(lambda: server.started or serving.done())
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await serving


async def until(condition):
    async with asyncio.timeout(60):
        while not (found := await c if asyncio.iscoroutine(c := condition()) else c):
            await asyncio.sleep(0.02)
    return found


def client_of(app):
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://behind-a-proxy")


class Twilio:
    SID, TOKEN, URL = "AC" + "1" * 32, "the-auth-token", "https://shop.example/twilio"
    OURS, THEIRS = "whatsapp:+15550100", "whatsapp:+15550199"

    def __init__(self):
        self.sent, self.failures, self.cdn_logins, self.ids = [], [], [], count(1)
        self.app, self.cdn = FastAPI(), FastAPI()
        account = f"/2010-04-01/Accounts/{self.SID}"

        def check_login(request):
            login = base64.b64encode(f"{self.SID}:{self.TOKEN}".encode()).decode()
            if request.headers.get("authorization") != f"Basic {login}":
                raise HTTPException(401)

        @self.app.post(account + "/Messages.json")
        async def create(request: Request):
            check_login(request)
            form = dict(parse_qsl((await request.body()).decode()))
            if self.failures and (status := self.failures.pop(0)):
                return JSONResponse({"code": 21610, "message": "refused"}, status)
            is_one_channel = form["From"].startswith("whats") == form["To"].startswith("whats")
            if not (0 < len(form["Body"].encode("utf-16-le")) <= 3200 and is_one_channel):
                return JSONResponse({"code": 21617, "message": "refused"}, 400)
            self.sent.append(form)
            return JSONResponse({"sid": "SM1", "status": "queued"}, 201)

        @self.app.get(account + "/Messages/{message}/Media/{media}")
        async def media(request: Request):
            check_login(request)
            return RedirectResponse(f"{self.cdn_origin}/photo")

        @self.cdn.get("/photo")
        async def photo(request: Request):
            self.cdn_logins.append(request.headers.get("authorization"))
            return Response(PHOTO, media_type="image/png")

    @property
    def texts(self):
        return [form["Body"] for form in self.sent]

    def photo(self):
        url = f"{self.origin}/2010-04-01/Accounts/{self.SID}/Messages/MM1/Media/ME1"
        return {"NumMedia": "1", "MediaUrl0": url, "MediaContentType0": "image/png"}

    async def post(self, form, url=URL, token=TOKEN):
        signed = url + "".join(name + value for name, value in sorted(form.items()))
        signature = base64.b64encode(hmac.digest(token.encode(), signed.encode(), "sha1"))
        path = url.removeprefix("https://shop.example")
        return await self.host.post(path, data=form, headers={"X-Twilio-Signature": signature})

    def form(self, text, **more):
        form = {"MessageSid": f"SM{next(self.ids)}", "From": self.THEIRS, "To": self.OURS}
        return form | {"Body": text, "NumMedia": "0", "SmsStatus": "received"} | more

    async def write(self, text, **more):
        assert (await self.post(self.form(text, **more))).text == "<Response/>"

    async def ask(self, text, **more):
        before = len(self.sent)
        await self.write(text, **more)
        await self.agent.close()  # The turn has then run, and its reply counts as shown.
        return self.texts[before]


class Chatwoot:
    """One conversation. A bot may only post messages and toggle the status."""

    TOKEN, SECRET = "the-bots-token", "the-bots-secret"

    def __init__(self):
        self.status, self.said, self.notes, self.ids = "pending", [], [], count(1)
        self.app = FastAPI()

        @self.app.post("/api/v1/accounts/3/conversations/7/{action}")
        async def act(action: str, request: Request):
            body = await request.json()
            if request.headers.get("api_access_token") != self.TOKEN:
                raise HTTPException(401)
            if action == "toggle_status":
                self.status = body["status"]
                return
            assert (action, body["message_type"]) == ("messages", "outgoing")
            text = body["content"].replace("{{contact.email}}", "ann@example.com")
            (self.notes if body["private"] else self.said).append(text)
            await self.write(text, "outgoing", "agent_bot", private=body["private"])

        @self.app.get("/rails/active_storage/blobs/redirect/abc/box.png")
        async def photo():
            return Response(PHOTO, media_type="image/png")

    @property
    def conversation(self):
        return {"id": 7, "status": self.status, "meta": {"sender": {"id": 5, "type": "contact"}}}

    async def post(self, event, secret=SECRET, age=0):
        body, at = json.dumps(event), str(int(time.time() - age))
        mac = hmac.new(secret.encode(), f"{at}.{body}".encode(), "sha256").hexdigest()
        headers = {"X-Chatwoot-Timestamp": at, "X-Chatwoot-Signature": f"sha256={mac}"}
        return await self.host.post("/chatwoot", content=body, headers=headers)

    def message(self, text, kind="incoming", sender=None, **more):
        if kind == "incoming" and self.status == "resolved":
            self.status = "pending"
        event = {"event": "message_created", "id": next(self.ids), "content": text}
        event |= {"message_type": kind, "private": False, "conversation": self.conversation}
        who = {"id": 9, "type": sender} if sender else {"id": 5}
        return event | {"account": {"id": 3}, "sender": who} | more

    async def write(self, *args, **more):
        assert (await self.post(self.message(*args, **more))).status_code == 200

    async def ask(self, text, **more):
        before = len(self.said)
        await self.write(text, **more)
        await self.agent.close()
        return self.said[before]

    async def resolve(self):
        self.status = "resolved"
        event = {"event": "conversation_resolved", **self.conversation}
        assert (await self.post(event)).status_code == 200
