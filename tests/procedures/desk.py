"""A subscription desk with procedures, and the backend that it changes."""

from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel

from surefoot import Context, Flow, Refuse, Review, Slot, procedure, tool

CODE = "481516"
Code = Annotated[str, Slot(pattern=r"\d{6}", secret=True, label={"en": "code", "zh": "验证码"})]
Amount = Annotated[Decimal, Slot(ask="How much?")]
OFFER = "Would you stay for half price?"
WHICH_CODE = "Which code did we send you?"


class Offer(BaseModel):
    id: str
    label: str


@dataclass
class Desk:
    """Each tool and procedure is an attribute, so that a test can put its own beside them."""

    offer: Offer | None = field(default_factory=lambda: Offer(id="O1", label="half price"))
    valid_for: timedelta = timedelta(minutes=15)
    writes: list = field(default_factory=list)
    codes_sent: int = 0
    tried: list = field(default_factory=list)

    def __post_init__(self):
        @tool(internal=True, needs_consent=False)
        def send_code() -> str:
            self.codes_sent += 1
            return "sent by gateway 7"

        @tool(internal=True, read_only=True)
        def check_code(code: Code) -> bool:
            self.tried.append(code)
            return code == CODE

        @procedure(valid_for=self.valid_for, internal=True, label="identity check")
        async def verified(flow: Flow) -> None:
            await flow.call(send_code)
            for _ in range(3):
                code = await flow.ask(WHICH_CODE, Code, resend=send_code)
                if await flow.call(check_code, code=code):
                    return
            await flow.hand_over("not_verified")

        @tool(internal=True, read_only=True)
        def best_offer() -> Offer | None:
            return self.offer

        @tool(internal=True, confirm="Take the offer?", reply="The offer is yours.")
        def accept_offer(offer_id: str) -> None:
            self.writes.append(offer_id)

        @tool(internal=True, confirm="End your contract?", reply="Your contract has ended.")
        def end_contract() -> None:
            self.writes.append("ended")

        @procedure(examples=["cancel my subscription", "取消我的订阅"], needs=[verified])
        async def leave(flow: Flow) -> None:
            """Use when the customer wants to end their contract."""
            offer = await flow.call(best_offer)
            if offer and await flow.ask(f"Would you stay for {offer.label}?", bool):
                await flow.call(accept_offer, offer_id=offer.id)
            else:
                await flow.call(end_contract)

        def within_limit(amount: Decimal) -> Refuse | Review | None:
            if amount > 500:
                return Refuse("too_much", "That is too much.")
            return Review("large") if amount > 100 else None

        @tool(internal=True, rules=[within_limit], confirm="Pay {amount}?", reply="Paid {amount}.")
        def pay(amount: Amount) -> str:
            self.writes.append(amount)
            return f"T{len(self.writes)}"

        @tool(read_only=True, examples=["what is my balance"], reply="You owe {result}.")
        def balance(ctx: Context) -> int:
            """Use to see what the customer owes."""
            return 12

        self.verified, self.check_code, self.send_code = verified, check_code, send_code
        self.leave, self.end_contract, self.pay = leave, end_contract, pay
        self.tools = [
            *(send_code, check_code, verified, best_offer, accept_offer, end_contract),
            *(pay, balance, leave),
        ]

    def with_body(self, body, **options):
        """The tools, and `body` as a procedure that "settle my account" starts."""
        options = {"name": "settle", "examples": ["settle my account"]} | options
        return [*self.tools, procedure(body, **options)]
