"""WhatsApp and SMS through Twilio. Needs the `twilio` extra."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from surefoot import Agent, Attachment, Message, Undeliverable, UnknownSession
from surefoot.channels import _needs_extra
from surefoot.checkpoints import outbox
from surefoot.state import Event

with _needs_extra("twilio"):
    from fastapi import APIRouter, HTTPException, Request, Response
    from twilio.base.exceptions import TwilioRestException
    from twilio.http.http_client import TwilioHttpClient
    from twilio.request_validator import RequestValidator
    from twilio.rest import Client

    from surefoot.channels.webhooks import download, known_user, require_text, webhook_router

__all__ = ["router"]

_PREFIX = "twilio:"
_LONGEST_BODY = 1600
_LOCATION = ("Label", "Address", "Latitude", "Longitude")


def router(
    agent: Agent,
    *,
    account_sid: str,
    auth_token: str,
    url: str,
    customer: Callable[[str], Any] | None = None,
    api_url: str = "https://api.twilio.com",
) -> APIRouter:
    """`POST /twilio` takes Twilio's webhooks, and the agent's messages go out by Twilio's API.

    `url` is that route's public address, as Twilio has it. `customer` gives the user's id for an
    address such as `whatsapp:+15550100`. Without one, the address is the id.
    """
    require_text(account_sid=account_sid, auth_token=auth_token, url=url, api_url=api_url)
    channel = _Twilio(agent, account_sid, auth_token, url, customer, api_url.rstrip("/"))
    agent.add_channel("twilio", prefix=_PREFIX, on_message=channel.deliver, media=channel.fetch)
    routes = webhook_router(agent)
    routes.post("/twilio", include_in_schema=False)(channel.webhook)
    return routes


class _Twilio:
    def __init__(
        self,
        agent: Agent,
        account_sid: str,
        auth_token: str,
        url: str,
        customer: Callable[[str], Any] | None,
        api_url: str,
    ) -> None:
        self._agent, self._customer, self._url = agent, customer, urlsplit(url)
        self._auth, self._validator = (account_sid, auth_token), RequestValidator(auth_token)
        http = TwilioHttpClient(timeout=agent.limits.tool_timeout)
        self._client = Client(account_sid, auth_token, http_client=http)
        self._client.api.base_url = api_url
        account = re.escape(f"{api_url}/2010-04-01/Accounts/{account_sid}")
        self._media_url = re.compile(rf"{account}/Messages/\w+/Media/\w+")
        self._parts_sent: dict[tuple[str, int], int] = {}

    async def webhook(self, request: Request) -> Response:
        body = (await request.body()).decode(errors="replace")
        form = dict(parse_qsl(body, keep_blank_values=True))
        # Behind a proxy the request's own address is not the one that Twilio signed.
        signed = self._url._replace(query=request.url.query, fragment="").geturl()
        if not self._validator.validate(
            signed, form, request.headers.get("x-twilio-signature", "")
        ):
            raise HTTPException(403, "X-Twilio-Signature does not match auth_token and url.")
        if missing := {"MessageSid", "From", "To"} - form.keys():
            raise HTTPException(400, f"This is no message: it lacks {', '.join(sorted(missing))}.")
        if form.get("MessageStatus", "received") not in ("received", "receiving"):
            await self._note_status(form["MessageStatus"], request.query_params)
        elif form.get("OptOutType") != "STOP":  # Twilio has answered, and blocks any reply.
            await self._receive(form)
        return Response("<Response/>", media_type="text/xml")

    async def _receive(self, form: Mapping[str, str]) -> None:
        place = ", ".join(filter(None, map(form.get, _LOCATION)))
        text = "\n".join(filter(None, (form.get("Body"), place)))
        files = [
            {"url": form[f"MediaUrl{n}"], "media_type": form.get(f"MediaContentType{n}", "")}
            for n in range(int(form.get("NumMedia") or 0))
        ]
        if text or files:
            user = await known_user(self._customer, form["From"])
            # A number that passes to another user starts a new session.
            session = _PREFIX + ",".join(filter(None, (form["To"], form["From"], user)))
            await self._agent.receive(
                session,
                text,
                user_id=user or form["From"],
                message_id=form["MessageSid"],
                attachments=files,
            )

    async def _note_status(self, status: str, query: Mapping[str, str]) -> None:
        """Twilio may accept a message and fail later, as it does after WhatsApp's 24 hours."""
        if status not in ("failed", "undelivered") or "session" not in query:
            return
        session, id, worker = query["session"], int(query["message"]), self._agent._worker
        with suppress(UnknownSession):  # It has been forgotten in the meantime.
            for message in await self._agent.transcript(session, after=id - 1):
                if message.id == id:
                    key = await worker.db.run(outbox.event_behind, session, id)
                    lost = Event.new("undelivered", str(id), text=message.text, pending_id=key)
                    await worker.submit(session, None, lost)

    def deliver(self, session: str, message: Message) -> None:
        ours, _, rest = session.removeprefix(_PREFIX).partition(",")
        about = urlencode({"session": session, "message": message.id})
        query = "&".join(filter(None, (self._url.query, about)))
        callback = self._url._replace(query=query).geturl()
        parts, key = list(_split(message.text)), (session, message.id)
        for place in range(self._parts_sent.pop(key, 0), len(parts)):
            try:
                self._client.messages.create(
                    to=rest.partition(",")[0],
                    from_=ours,
                    body=parts[place],
                    status_callback=callback,
                )
            except Exception as error:
                if isinstance(error, TwilioRestException) and error.status == 400:
                    raise Undeliverable(f"Twilio refused it with error {error.code}") from error
                if place:  # A retry in this process need not send the earlier parts again.
                    self._parts_sent[key] = place
                raise

    async def fetch(self, file: Attachment) -> bytes | None:
        is_ours = self._media_url.fullmatch(file.url)
        return await download(self._agent, file.url, self._auth) if is_ours else None


def _split(text: str) -> Iterator[str]:
    """Parts that Twilio takes, cut at a line or a space if one is near. An emoji counts as two."""
    while text := text.strip():
        part = text.encode("utf-16-le")[: 2 * _LONGEST_BODY].decode("utf-16-le", errors="ignore")
        if part != text:
            cuts = (part.rfind(gap, len(part) // 2) for gap in "\n ")
            part = part[: next((cut for cut in cuts if cut > 0), None)]
        yield part
        text = text[len(part) :]
