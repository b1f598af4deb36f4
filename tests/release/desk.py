"""A shop's program, and the conversations that it stored in format 1 and again in format 2.

It uses the public interface alone. Change it only by an upgrade step that CHANGELOG.md gives users.
"""

from collections import deque
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from surefoot import Agent, Context, Limits, Reading, Refuse, Review, Slot, tool
from surefoot.testing import ScriptedModel, call

CENTURY = timedelta(days=36_500)
ORDERS = {"PO1001": "Kettle", "PO1002": "Lamp"}
OrderId = Annotated[str, Slot(ask="Which order?", pattern=r"PO\d+", choices=lambda: ORDERS)]
Money = Annotated[Decimal, Field(gt=0, decimal_places=2)]


def within_limit(ctx: Context, amount: Decimal):
    if amount + sum(earlier.args["amount"] for earlier in ctx.granted("refund")) > 100:
        return Review("over_limit", "A colleague has to approve this.")
    return None


def fee() -> Decimal:
    return Decimal("9.00")


def tools(writes):
    @tool(read_only=True, examples=["where is my order"], reply="{order_id} is {result.status}.")
    def lookup(order_id: OrderId) -> dict:
        """Use to see an order's status."""
        return {"id": order_id, "status": "delivered"}

    @tool(
        examples=["I want a refund", "give me my money back", "我要退款"],
        rules=[within_limit],
        confirm={"en": "Refund {amount} on {order_id}?", "zh": "为 {order_id} 退款 {amount} 吗？"},
        reply={"en": "I refunded {amount} on {order_id}.", "zh": "已为 {order_id} 退款 {amount}。"},
    )
    def refund(order_id: OrderId, amount: Money) -> None:
        """Use when the customer wants money back."""
        writes.append(f"refund {amount} {order_id}")
        if amount == 13:
            raise ConnectionError("the money left, and the line dropped")

    @tool(confirm="Take the wrapping off {order_id}?")
    def unwrap(order_id: OrderId) -> None:
        """Use to take gift wrapping off."""
        writes.append(f"unwrap {order_id}")

    @tool(needs=[lookup], quote=fee, undo=unwrap, confirm="Wrap {order_id} for {quote}?")
    def wrap(order_id: OrderId) -> None:
        """Use to wrap an order as a gift."""
        writes.append(f"wrap {order_id}")

    @tool(confirm="Engrave {order_id}?")
    def engrave(order_id: OrderId) -> Refuse | None:
        """Use to engrave an order."""
        return Refuse("no_engraver", "The engraver is away.")

    return [lookup, refund, unwrap, wrap, engrave]


def commands(text, state):
    """Reads "refund PO1001 40; lookup PO1002". Anything else is left to the model."""
    readings = []
    for verb, *values in map(str.split, text.split(";")):
        if verb not in ("lookup", "refund", "wrap", "engrave"):
            return None
        slots = {"order_id" if value in ORDERS else "amount": value for value in values}
        readings.append(Reading(intent=verb, slots=slots))
    return Reading(intent=readings[0].intent, slots=readings[0].slots, also=readings[1:])


@dataclass
class Conversation:
    """What was said under the release, what is said after the upgrade, and what that writes."""

    stored: list
    then: list
    writes: list
    reader: str = "commands"


@dataclass
class Model:
    """The model's next answer."""

    answer: object


@dataclass
class Crash:
    """The worker dies before it commits this move."""

    move: str


CONVERSATIONS = {
    "paid": Conversation(["refund PO1001 60", "!confirm"], ["refund PO1002 60", "yes"], []),
    "declined": Conversation(["refund PO1001 20", "!decline"], ["yes"], []),
    "button": Conversation(["refund PO1001 21"], ["!confirm"], ["refund 21 PO1001"]),
    "typed": Conversation(["refund PO1001 22"], ["yes"], ["refund 22 PO1001"]),
    "digression": Conversation(
        ["refund PO1001 23", "lookup PO1002"], ["yes"], ["refund 23 PO1001"]
    ),
    "queue": Conversation(
        ["refund PO1001 24; refund PO1002 25"],
        ["yes", "yes"],
        ["refund 24 PO1001", "refund 25 PO1002"],
    ),
    "quote": Conversation(["wrap PO1001"], ["!confirm"], ["wrap PO1001"]),
    "undo": Conversation(["wrap PO1002; engrave PO1002", "yes", "yes"], ["yes"], ["unwrap PO1002"]),
    "review": Conversation(["refund PO1001 500", "yes"], ["!approve"], ["refund 500 PO1001"]),
    "approved": Conversation(["refund PO1001 501", "yes", "!approve"], ["thanks"], []),
    "rejected": Conversation(["refund PO1001 502", "yes", "!reject"], ["thanks"], []),
    "unknown": Conversation(["refund PO1001 13", "yes"], ["!happened"], []),
    "settled": Conversation(["refund PO1002 13", "yes", "!happened"], ["thanks"], []),
    "handoff": Conversation(
        ["I want a person", "!reply", "你好 😀"],
        ["!hand_back", "refund PO1001 26", "yes"],
        ["refund 26 PO1001"],
    ),
    "crash_after_write": Conversation(["refund PO1001 27", Crash("!confirm")], ["thanks"], []),
    "crash_before_write": Conversation(
        [Crash("refund PO1001 28")], ["hold on", "!confirm"], ["refund 28 PO1001"]
    ),
    "slot": Conversation(
        ["I want a refund", "PO1002"], ["29", "yes"], ["refund 29 PO1002"], "local"
    ),
    "chinese": Conversation(["我要退款", "PO1001", "30"], ["确认"], ["refund 30 PO1001"], "local"),
    "plan": Conversation(
        [
            Model(call("lookup", order_id="PO1001")),
            Model(call("refund", order_id="PO1001", amount=31)),
            "see to PO1001, 31 would be fair",
        ],
        [Model("Is there anything else?"), "!confirm"],
        ["refund 31 PO1001"],
        "model",
    ),
    "model_question": Conversation(
        [Model("Which order do you mean?"), "something is wrong, 32 would be fair"],
        [Model(call("refund", order_id="PO1002", amount=32)), "PO1002", Model(""), "!confirm"],
        ["refund 32 PO1002"],
        "model",
    ),
}


class Desk:
    """One conversation. Its name is the id of both its session and its user."""

    conversations = CONVERSATIONS

    def __init__(self, name, db, wording=None, writes=None):
        self.name, self.conversation, self._answers = name, self.conversations[name], deque()
        self.writes = [] if writes is None else writes
        self.agent = self.build(db=db, embeddings=None, wording=wording)

    def build(self, **options):
        reader = self.conversation.reader
        model = ScriptedModel([lambda prompt: self._answers.popleft()], repeat=True)
        return Agent(
            tools(self.writes),
            model=model if reader == "model" else None,
            understanding=None if reader == "local" else commands,
            limits=Limits(confirm_ttl=CENTURY, review_ttl=CENTURY),
            **options,
        )

    async def make(self, move):
        agent, name = self.agent, self.name
        if isinstance(move, Model):
            self._answers.append(move.answer)
        elif move in ("!confirm", "!decline"):
            pending = (await agent.state(name)).pending_confirm
            await getattr(agent, move[1:])(name, pending.id, user_id=name)
        elif move in ("!approve", "!reject"):
            await agent.review(name, await self._case(), approve=move == "!approve", by="kim")
        elif move == "!happened":
            await agent.settle(name, await self._case(), happened=True, by="kim")
        elif move == "!reply":
            await agent.reply(name, "How can I help?", by="kim")
        elif move == "!hand_back":
            await agent.hand_back(name, by="kim")
        else:
            await agent.send(name, move, user_id=name)

    async def contents(self):
        """All that the public interface says of the session, as JSON values."""
        agent, name = self.agent, self.name
        state = {"intent", "slots", "missing_slots", "pending_confirm", "status", "language"}
        steps = {"changes": True, "claims": True, "exchanges": {"__all__": {"input", "output"}}}
        messages = await agent.messages(name, user_id=name)
        return {
            "sessions": [_json(session) for session in await agent.sessions(user_id=name)],
            "messages": [_json(message) for message in messages],
            "inbox": [_json(case) for case in await agent.inbox() if case.session_id == name],
            "transcript": [_json(message) for message in await agent.transcript(name)],
            "writes": [_json(write) for write in await agent.writes(user_id=name)],
            "state": _json(await agent.state(name), include=state),
            "history": [_json(step, exclude=steps) for step in await agent.history(name)],
        }

    async def _case(self):
        return next(case.id for case in await self.agent.inbox() if case.session_id == self.name)


def _json(value, **options):
    return value.model_dump(mode="json", **options)
