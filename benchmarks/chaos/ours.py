"""Surefoot as a contender, through its public interface."""

from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from typing import Any
from unittest.mock import patch

from benchmarks.chaos.fleet import Case, Question, Reply, Setup, Transcript
from benchmarks.chaos.shop import TOOLS, Shop, read
from surefoot import Agent, AgentState, Context, Limits, Reading, StalePending, Tool, Turn, tool
from surefoot.checkpoints import ledger

# Version 1 adds a tool, and words its confirmations differently.
_TOOLS_OF = (TOOLS[:-1], TOOLS)
_WORDS = ("Refund {amount} on {order_id}?", "Credit {amount} on {order_id}?")


@asynccontextmanager
async def desk(setup: Setup) -> AsyncIterator["Desk"]:
    if not setup.ledger:
        # No row is kept, so every write looks new. Leases and single-use pauses stay.
        patch.object(ledger, "start", lambda *_: ledger.Entry(state="new")).start()
    async with Agent(
        [refund_tool(setup.shop, name, setup.version) for name in _TOOLS_OF[setup.version]],
        db=setup.db,
        understanding=understand,
        limits=Limits(lease_timeout=setup.lease, tool_timeout=3 * setup.lease),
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

    async def press(self, session: str, user: str, button: str, question: str) -> Reply:
        return await _reply(getattr(self._agent, button)(session, question, user_id=user))

    async def transcript(self, session: str, user: str) -> Transcript:
        messages = await self._agent.messages(session, user_id=user)
        receipts = {receipt.id: receipt for message in messages for receipt in message.receipts}
        return Transcript(
            said=[m.text for m in messages if m.role == "customer" and not m.button],
            refunded=[receipt.args["amount"] for receipt in receipts.values()],
        )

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
        turn = await call
    except StalePending:
        return Reply(stale=True)
    if turn.pending and turn.pending.kind == "confirm":
        shown = turn.pending
        return Reply(Question(shown.id, shown.args["amount"], int("Credit" in shown.summary)))
    return Reply(escalated=turn.status == "escalated")


# The first agent of a process reads the language packs. Do that once, in the fork server.
Agent([refund_tool(Shop(""), "plain", 0)], db=":memory:", understanding=understand)
