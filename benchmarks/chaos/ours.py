"""Surefoot as a contender, through its public interface."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from typing import Any
from unittest.mock import patch

from benchmarks.chaos.fleet import Case, Question, Reply, Setup, Transcript
from benchmarks.chaos.shop import TOOLS, Shop, read
from surefoot import (
    Agent,
    AgentState,
    Context,
    Limits,
    Message,
    Reading,
    StalePending,
    Tool,
    Turn,
    tool,
)
from surefoot.checkpoints import ledger

# Version 1 adds a tool, and words its confirmations differently.
_TOOLS_OF = (TOOLS[:-1], TOOLS)
_LINK = "https://chaos.invalid/"
_SWITCHED_OFF = "Refunds are paused."
_WORDS = ("Refund {amount} on {order_id}?", "Credit {amount} on {order_id}?")


@asynccontextmanager
async def desk(setup: Setup) -> AsyncIterator["Desk"]:
    if not setup.ledger:
        # No row is kept, so every write looks new. Leases and single-use pauses stay.
        patch.object(ledger, "start", lambda *_: ledger.LedgerEntry(state="new")).start()
    if setup.channel:  # Each delivery that is made to fail would be logged.
        logging.getLogger("surefoot").addFilter(lambda line: "on_message" not in line.getMessage())

    def deliver(session: str, message: Message) -> None:
        setup.shop.deliver(session, message.id)

    # Any worker may run a received message, so no router can keep a new tool's requests apart.
    names = TOOLS if setup.channel else _TOOLS_OF[setup.version]
    async with Agent(
        [refund_tool(setup.shop, name, setup.version) for name in names],
        db=setup.db,
        understanding=understand,
        limits=Limits(lease_timeout=setup.lease, tool_timeout=3 * setup.lease, burst_wait=0.1),
        on_message=deliver if setup.channel else None,
    ) as agent:
        yield Desk(agent, setup)


def understand(text: str, state: AgentState) -> Reading:
    intent, slots = read(text)
    return Reading(intent=intent, slots=slots) if intent else Reading(act="thanks")


def refund_tool(shop: Shop, name: str, version: int) -> Tool[..., Any]:
    idempotent = name == "idempotent"

    def refund(ctx: Context, order_id: str, amount: int) -> None:
        """Give money back."""
        shop.pay(order_id, amount, ctx.idempotency_key, honour_key=idempotent, version=version)

    def landed(ctx: Context) -> bool:
        return shop.has_paid(ctx.idempotency_key)

    verify = landed if name == "verify" else None
    return tool(refund, name=name, idempotent=idempotent, verify=verify, confirm=_WORDS[version])


class Desk:
    def __init__(self, agent: Agent, setup: Setup) -> None:
        self._agent, self._shop, self._tools = agent, setup.shop, _TOOLS_OF[setup.version]

    async def migrate(self) -> None:
        """Surefoot has made its tables by now."""

    async def send(self, session: str, user: str, text: str, key: str, shown: str | None) -> Reply:
        if read(text)[0] not in (None, *self._tools):
            raise LookupError("a request for the new tool goes to a new worker")
        sending = self._agent.send(session, text, user_id=user, message_id=key, pending_id=shown)
        return await _reply(sending)

    async def receive(
        self, session: str, user: str, text: str, key: str, shown: str | None
    ) -> None:
        # The link marks the message in the transcript, where several may have the same words.
        await self._agent.receive(
            session, text, user_id=user, message_id=key, pending_id=shown, attachments=[_LINK + key]
        )

    async def delivered_reply(self, session: str, user: str, key: str) -> Reply:
        """Wait until the phone has the reply to a message. This only reads, so it mends nothing."""
        while True:
            await asyncio.sleep(0.15)
            messages = await self._agent.messages(session, user_id=user)
            own = [m.id for m in messages if any(f.url == _LINK + key for f in m.attachments)]
            reply = next((m for m in messages if own and m.id > own[0] and m.role == "agent"), None)
            if reply and reply.id in await asyncio.to_thread(self._shop.delivered, session):
                return _read(reply)
            if own and not reply and (await self._agent.state(session)).handoff:
                return Reply(escalated=True)

    async def press(self, session: str, user: str, button: str, question: str) -> Reply:
        return await _reply(getattr(self._agent, button)(session, question, user_id=user))

    async def transcript(self, session: str, user: str) -> Transcript:
        messages = await self._agent.messages(session, user_id=user)
        receipts = {receipt.id: receipt for message in messages for receipt in message.receipts}
        # A worker that lacks a tool can't tell what is private, so its receipt has no arguments.
        ledger_args = {write.id: write.args for write in await self._agent.writes(user_id=user)}
        return Transcript(
            said=[m.text for m in messages if m.role == "customer" and not m.button],
            refunded=[(r.args or ledger_args[r.id])["amount"] for r in receipts.values()],
            replies=tuple(m.id for m in messages if m.role != "customer"),
        )

    async def switch(self, name: str, on: bool) -> None:
        await (self._agent.enable(name) if on else self._agent.disable(name, message=_SWITCHED_OFF))

    async def inbox(self) -> list[Case]:
        return [Case(p.session_id, p.id, p.kind) for p in await self._agent.inbox(1_000_000)]

    async def resolve(self, case: Case) -> Reply:
        """What staff do: look the payment up in the backend, or give the session back."""
        if case.kind == "handoff":
            return await _reply(self._agent.hand_back(case.session, by="staff"))
        cases = (await self._agent.state(case.session)).cases
        keys = [c.call.key for c in cases if c.pending.id == case.id and c.call]
        happened = any(map(self._shop.has_paid, keys))
        settling = self._agent.settle(case.session, case.id, happened=happened, by="staff")
        return await _reply(settling)


async def _reply(call: Awaitable[Turn]) -> Reply:
    try:
        return _read(await call)
    except StalePending:
        return Reply(stale=True)


def _read(turn: Turn | Message) -> Reply:
    if turn.pending and turn.pending.kind == "confirm":
        shown = turn.pending
        return Reply(Question(shown.id, shown.args["amount"], int("Credit" in shown.summary)))
    return Reply(escalated=turn.status == "escalated", switched_off=_SWITCHED_OFF in turn.text)


# The first agent of a process reads the language packs. Do that once, in the fork server.
Agent([refund_tool(Shop(""), "plain", 0)], db=":memory:", understanding=understand)
