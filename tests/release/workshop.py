"""A repair shop's program, and the conversations that it stored in format 2.

It uses the public interface alone. Change it only by an upgrade step that CHANGELOG.md gives users.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from surefoot import Accepted, Agent, Context, Flow, Limits, Review, Slot, procedure, tool
from tests.release.desk import CENTURY, Conversation, Desk, Money, OrderId

Code = Annotated[str, Slot(ask="What is the code?", pattern=r"\d{6}", secret=True)]
PARTS = {"lid": "lid", "cable": "cable"}


def needs_two_approvals(amount: Money):
    if amount > 100:
        return Review("large", "Two colleagues have to approve this.", queue="finance", approvals=2)
    return None


def needs_a_manager():
    return Review("goodwill", "A manager has to approve this.")


def payments(writes):
    @tool(
        examples=["give me store credit", "credit my order"],
        rules=[needs_two_approvals],
        confirm="Credit {amount} on {order_id}?",
    )
    def credit(order_id: OrderId, amount: Money) -> None:
        """Use to give store credit."""
        writes.append(f"credit {amount} {order_id}")

    @tool(
        examples=["pay out to my bank", "pay out"],
        idempotent=True,
        confirm="Pay out {amount}?",
        reply="{amount} has reached your bank.",
    )
    def pay_out(ctx: Context, amount: Money) -> Accepted:
        """Use to pay credit out to a bank."""
        writes.append(f"pay out {amount}")
        return Accepted(ctx.session_id)

    return [credit, pay_out]


def accounts(writes):
    @tool(internal=True, needs_consent=False)
    def send_code() -> None:
        writes.append("send_code")

    @tool(internal=True, read_only=True)
    def check_code(code: Code) -> bool:
        return code == "481516"

    @procedure(internal=True, valid_for=CENTURY)
    async def verified(flow: Flow) -> bool:
        await flow.call(send_code)
        code = await flow.ask("Which code did we send you?", Code, resend=send_code)
        return await flow.call(check_code, code=code)

    @tool(
        examples=["give away my order", "give it away"],
        needs=[verified],
        confirm="Give {order_id} to someone else?",
    )
    def give_away(order_id: OrderId) -> None:
        """Use to pass an order's warranty on."""
        writes.append(f"give away {order_id}")

    @tool(examples=["unlock my device", "unlock it"], confirm="Unlock {order_id}?")
    def unlock(order_id: OrderId, code: Code) -> None:
        """Use to unlock a device."""
        writes.append(f"unlock {order_id} {code}")

    return [send_code, check_code, verified, give_away, unlock]


def repairs(writes):
    @tool(examples=["book a visit"], confirm="Book a visit for {at}?")
    def visit(at: Annotated[datetime, Slot(ask="When?")]) -> None:
        """Use to book an engineer's visit."""
        writes.append(f"visit {at:%Y-%m-%d %H:%M}")

    @tool(internal=True, confirm="Collect {order_id}?")
    def collect(ctx: Context, order_id: OrderId) -> Accepted:
        writes.append(f"collect {order_id}")
        return Accepted(ctx.session_id)

    @tool(internal=True, rules=[needs_a_manager], confirm="Waive the fee on {order_id}?")
    def waive(order_id: OrderId) -> None:
        writes.append(f"waive {order_id}")

    @tool(internal=True, confirm="Fit a new {part} to {order_id}?")
    def fit(order_id: OrderId, part: str) -> None:
        writes.append(f"fit {part} {order_id}")

    @procedure(examples=["repair my order", "I need a repair"])
    async def repair(flow: Flow, order_id: OrderId) -> None:
        """Use to have something repaired."""
        part = await flow.ask("Which part is broken?", choices=PARTS)
        in_warranty = await flow.ask("Is it under warranty?", bool)
        await flow.call(collect if in_warranty else waive, order_id=order_id)
        await flow.call(fit, order_id=order_id, part=part)

    return [visit, collect, waive, fit, repair]


@dataclass
class Kill:
    """The worker is killed inside the write that this move starts."""

    move: str


CONVERSATIONS = {
    "procedure_question": Conversation(
        ["repair PO1001", "lid"], ["yes", "yes"], ["collect PO1001"]
    ),
    "procedure_confirm": Conversation(
        ["repair PO1001", "lid", "yes"], ["!confirm"], ["collect PO1001"]
    ),
    "procedure_put_aside": Conversation(
        ["repair PO1001", "cable", "credit 10 on PO1002"],
        ["yes", "yes", "yes", "!complete", "yes"],
        ["credit 10 PO1002", "collect PO1001", "fit cable PO1001"],
    ),
    "parked_for_backend": Conversation(
        ["repair PO1002", "lid", "yes", "yes"], ["!complete", "yes"], ["fit lid PO1002"]
    ),
    "parked_for_staff": Conversation(
        ["repair PO1002", "cable", "no", "yes"],
        ["!approve", "yes"],
        ["waive PO1002", "fit cable PO1002"],
    ),
    "behind_needs": Conversation(["give away PO1001"], ["481516", "yes"], ["give away PO1001"]),
    "needs_met": Conversation(
        ["give away PO1001", "481516", "yes"], ["give away PO1002", "yes"], ["give away PO1002"]
    ),
    "secret": Conversation(["unlock PO1001", "yes"], ["232342"], ["unlock PO1001 232342"]),
    "handoff_at_secret": Conversation(
        ["unlock PO1002", "yes", "I want a person", "!reply"], ["232342", "!hand_back"], []
    ),
    # A write that is under way is not made again, and one that has failed may be.
    "under_way": Conversation(["pay out $11", "yes"], ["pay out $11", "yes", "!complete"], []),
    "under_way_to_fail": Conversation(
        ["pay out $12", "yes"], ["!fail", "pay out $12", "yes"], ["pay out 12"]
    ),
    "completed": Conversation(["pay out $13", "yes", "!complete"], ["!complete"], []),
    "claimed": Conversation(
        ["credit 200 on PO1001", "yes", "!claim"], ["!approve", "!second"], ["credit 200 PO1001"]
    ),
    "one_of_two": Conversation(
        ["credit 201 on PO1001", "yes", "!approve"], ["!second"], ["credit 201 PO1001"]
    ),
    "one_of_two_again": Conversation(["credit 202 on PO1001", "yes", "!approve"], ["!approve"], []),
    "changed_terms": Conversation(
        ["credit 203 on PO1001", "yes", "!offer"], ["!confirm"], ["credit 50 PO1001"]
    ),
    "together": Conversation(
        ["credit 14 on PO1001 and credit 15 on PO1002"],
        ["yes"],
        ["credit 14 PO1001", "credit 15 PO1002"],
    ),
    "half_a_datetime": Conversation(
        ["book a visit", "10 March 2090"], ["3pm", "yes"], ["visit 2090-03-10 15:00"]
    ),
    # Only an idempotent write is sent again. Staff are asked about any other.
    "killed": Conversation(["credit 16 on PO1001", Kill("!confirm")], ["thanks", "!happened"], []),
    "killed_idempotent": Conversation(
        ["pay out $17", Kill("!confirm")], ["thanks", "!complete"], ["pay out 17"]
    ),
}


class Workshop(Desk):
    conversations = CONVERSATIONS

    def build(self, **options):
        return Agent(
            [*payments(self.writes), *accounts(self.writes), *repairs(self.writes)],
            limits=Limits(confirm_ttl=CENTURY, review_ttl=CENTURY, accepted_ttl=CENTURY),
            time_zone="Europe/London",
            confirm_together=self.name == "together",
            **options,
        )

    async def make(self, move):
        agent, name = self.agent, self.name
        if move in ("!complete", "!fail"):
            assert await agent.complete(name, ok=move == "!complete"), "no write had that reference"
        elif move == "!claim":
            await agent.claim(name, await self._case(), by="kim")
        elif move == "!second":
            await agent.review(name, await self._case(), approve=True, by="lee")
        elif move == "!offer":
            await agent.review(
                name, await self._case(), approve=True, by="kim", args={"amount": 50}
            )
        else:
            await super().make(move)
