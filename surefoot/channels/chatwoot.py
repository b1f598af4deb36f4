"""The agent as a Chatwoot agent bot. Needs the `chatwoot` extra.

Chatwoot's own status says who has a conversation: the bot while it is pending, and staff once
it is open.
"""

import hmac
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from surefoot import (
    Agent,
    AgentState,
    Attachment,
    Message,
    Pending,
    StalePending,
    Undeliverable,
    UnknownSession,
)
from surefoot.channels import _needs_extra

with _needs_extra("chatwoot"):
    from fastapi import APIRouter, HTTPException, Request

    from surefoot.channels import webhooks

__all__ = ["router"]

_NAME = "chatwoot"
_SIGNATURE_SECONDS = 300
# Chatwoot runs what a bot posts through Liquid, and a note's links can mention a colleague.
_LIQUID = re.compile(r"(?<=\{)(?=[{%])")
_MARKDOWN_LINK = re.compile(r"(?<=\])(?=\()")
_ZERO_WIDTH_SPACE = "\u200b"


def router(
    agent: Agent,
    *,
    url: str,
    account_id: int,
    access_token: str,
    secret: str,
    console_url: str,
    customer: Callable[[dict[str, Any]], Any] | None = None,
) -> APIRouter:
    """`POST /chatwoot` takes the bot's webhooks, and replies and cases go out by Chatwoot's API.

    `url` is Chatwoot's own address, and `console_url` that of the staff console. `customer` gives
    the user's id for a webhook's `conversation`. Without one, the id is made from the contact's.
    """
    webhooks.require_text(
        url=url, access_token=access_token, secret=secret, console_url=console_url
    )
    bot = _Bot(agent, url.rstrip("/"), int(account_id), access_token, secret, console_url, customer)
    agent.add_channel(
        f"{_NAME}:{account_id}",
        prefix=bot.prefix,
        on_message=bot.deliver,
        on_escalation=bot.open_case,
        on_case_closed=bot.close_case,
        media=bot.fetch,
    )
    routes = webhooks.webhook_router(agent)
    routes.post("/chatwoot", include_in_schema=False)(bot.webhook)
    return routes


class _Bot:
    def __init__(
        self,
        agent: Agent,
        url: str,
        account_id: int,
        access_token: str,
        secret: str,
        console_url: str,
        customer: Callable[[dict[str, Any]], Any] | None,
    ) -> None:
        self._agent, self._url, self._account_id = agent, url, account_id
        self._token, self._secret = access_token, secret.encode()
        self._console_url, self._customer = console_url, customer
        self.prefix = f"{_NAME}:{account_id}:"

    # From Chatwoot

    async def webhook(self, request: Request) -> None:
        event = await self._verified(request)
        if event.get("event") == "conversation_resolved":
            with suppress(UnknownSession, StalePending):  # There was no handoff to end.
                await self._hand_back(f"{self.prefix}{event['id']}")
        elif event.get("event") == "message_created" and not event.get("private"):
            session = f"{self.prefix}{event['conversation']['id']}"
            if event["message_type"] == "incoming":
                await self._customer_wrote(session, event)
            elif _is_a_persons_reply(event):
                await self._person_wrote(session, event)

    async def _verified(self, request: Request) -> dict[str, Any]:
        at = request.headers.get("x-chatwoot-timestamp", "")
        mac = hmac.new(self._secret, f"{at}.".encode() + await request.body(), "sha256")
        given = request.headers.get("x-chatwoot-signature", "")
        if not hmac.compare_digest(given.encode(), f"sha256={mac.hexdigest()}".encode()):
            raise HTTPException(403, "X-Chatwoot-Signature is missing, or does not match secret.")
        if not at.isdecimal() or abs(time.time() - int(at)) > _SIGNATURE_SECONDS:
            raise HTTPException(403, "X-Chatwoot-Timestamp is more than five minutes from now.")
        event: dict[str, Any] = await request.json()
        if event.get("account", {}).get("id", self._account_id) != self._account_id:
            raise HTTPException(403, "This webhook is for another account than account_id.")
        return event

    async def _customer_wrote(self, session: str, event: dict[str, Any]) -> None:
        conversation, state = event["conversation"], await self._state(session)
        if conversation["status"] != "open":
            if state.handoff:  # The agent is silent, so staff have to see this.
                await self._set_status(session, "open")
        elif not state.handoff:
            cases = [case.pending for case in state.cases]
            if not cases or await self._has_person_written(cases[0]):
                return
        user = await webhooks.known_user(self._customer, conversation)
        text, files = _content(event)
        await self._agent.receive(
            session,
            text,
            user_id=user or f"{self.prefix}contact-{conversation['meta']['sender']['id']}",
            message_id=str(event["id"]),
            attachments=files,
        )

    async def _person_wrote(self, session: str, event: dict[str, Any]) -> None:
        if event["conversation"]["status"] == "pending":
            await self._set_status(session, "open")
        text, files = _content(event)
        # Once the agent has these words, it takes no typed yes for its own earlier question.
        with suppress(UnknownSession, StalePending):
            await self._agent.reply(
                session,
                text or " ".join(file["url"] for file in files),
                by=f"{_NAME}:{event['sender']['id']}",
                message_id=str(event["id"]),
                expects_answer=False,
                claim=False,
            )

    async def _hand_back(self, session: str) -> None:
        for case in (await self._agent.state(session)).cases:
            if case.pending.kind == "handoff":
                await self._agent.claim(session, case.pending.id, by=_NAME, force=True)
        await self._agent.hand_back(session, by=_NAME)

    # To Chatwoot

    async def deliver(self, session: str, message: Message) -> None:
        if message.role == "staff":
            as_staff_see_it, *_ = await self._agent.transcript(session, after=message.id - 1)
            if _is_from_chatwoot(as_staff_see_it):
                return
        await self._write(session, message.text, private=False)

    async def open_case(self, case: Pending) -> None:
        file = await self._agent.case(case.id)
        if file.ending or not (brief := file.case.brief):
            return
        lines = [
            file.case.summary,
            *file.why,
            brief.repeat,
            "\n".join(f"> {line}" for line in brief.asked.splitlines()),
            *(f"✓ {line}" for line in brief.done),
            *(f"✗ {line}" for line in brief.failed),
            *(attachment.url for attachment in brief.attachments),
            f"{self._console_url}#inbox={quote(case.id, safe='')}",
        ]
        note = _MARKDOWN_LINK.sub(_ZERO_WIDTH_SPACE, "\n\n".join(filter(None, lines)))
        await self._set_status(case.session_id, "open")
        await self._write(case.session_id, note, private=True)

    async def close_case(self, case: Pending) -> None:
        """The bot has the conversation again, unless a person is still busy with it."""
        ending = (await self._agent.case(case.id)).ending
        if (ending and ending.by == _NAME) or (await self._state(case.session_id)).cases:
            return
        if case.kind == "handoff" or not await self._has_person_written(case):
            await self._set_status(case.session_id, "pending")

    async def fetch(self, file: Attachment) -> bytes | None:
        is_ours = file.url.startswith(f"{self._url}/rails/active_storage/")
        return await webhooks.download(self._agent, file.url) if is_ours else None

    async def _write(self, session: str, text: str, *, private: bool) -> None:
        content = _LIQUID.sub(_ZERO_WIDTH_SPACE, text)
        body = {"content": content, "message_type": "outgoing", "private": private}
        await self._post(session, "messages", body)

    async def _set_status(self, session: str, status: str) -> None:
        await self._post(session, "toggle_status", {"status": status})

    async def _post(self, session: str, action: str, body: dict[str, Any]) -> None:
        conversation = quote(session.removeprefix(self.prefix), safe="")
        path = f"api/v1/accounts/{self._account_id}/conversations/{conversation}/{action}"
        async with webhooks.http_client(self._agent) as client:
            headers = {"api_access_token": self._token}
            response = await client.post(f"{self._url}/{path}", json=body, headers=headers)
        if response.status_code == 404:
            raise Undeliverable(f"Chatwoot has no conversation {conversation}")
        response.raise_for_status()

    async def _state(self, session: str) -> AgentState:
        with suppress(UnknownSession):
            return await self._agent.state(session)
        return AgentState()

    async def _has_person_written(self, since: Pending) -> bool:
        opened_at = (await self._agent.case(since.id)).case.opened_at
        said = await self._agent.transcript(since.session_id)
        return any(_is_from_chatwoot(m) and m.at >= (opened_at or m.at) for m in said)


def _is_a_persons_reply(event: dict[str, Any]) -> bool:
    """Campaigns go out under a colleague's name, and automation rules and bots under none."""
    is_campaign = (event.get("additional_attributes") or {}).get("campaign_id")
    is_persons = (event.get("sender") or {}).get("type") == "user"
    return event["message_type"] == "outgoing" and is_persons and not is_campaign


def _is_from_chatwoot(message: Message) -> bool:
    return message.role == "staff" and (message.by or "").startswith(f"{_NAME}:")


def _content(event: dict[str, Any]) -> tuple[str, list[dict[str, str]]]:
    """A message's text and files. A place or a contact card has a title and no file."""
    lines, files = [event.get("content")], []
    for item in event.get("attachments") or ():
        lines.append(item.get("fallback_title"))
        if item.get("data_url"):
            kind = "image/*" if item["file_type"] == "image" else "application/octet-stream"
            files.append({"url": item["data_url"], "media_type": kind})
    return "\n".join(filter(None, lines)), files
