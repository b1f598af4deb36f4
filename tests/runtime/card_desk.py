"""A card issuer's desk in which every feature meets every other, and its own record of the truth.

Each request carries a ticket such as T7, by which it can be followed to its end.
"""

import asyncio
import re
from dataclasses import dataclass, field
from random import Random
from typing import Annotated

from surefoot import Accepted, Context, Flow, Reading, Refuse, Review, Slot, procedure, tool
from surefoot.testing import ScriptedModel, call

Ticket = Annotated[str, Slot(ask="Which ticket?", pattern=r"T\d+")]
Amount = Annotated[int, Slot(ask="How much?")]
Pin = Annotated[str, Slot(ask="Your PIN?", pattern=r"[A-Z0-9]{6}", secret=True, label="PIN")]
Code = Annotated[str, Slot(pattern=r"\d{8}", secret=True, label="code")]

NEEDS = {
    "freeze": "pin",
    "transfer": None,
    "replace": "code",
    "upgrade": "passport",
    "unlock": "papers",
    "refund": None,
    "subscribe": None,
}
"""What a customer can ask for, and the check that must pass first."""


@dataclass(frozen=True)
class Write:
    user: str
    ticket: str
    request: str
    amount: int | None
    was_checked: bool


@dataclass
class Issuer:
    random: Random
    pins: dict[str, str]
    codes: dict[str, str] = field(default_factory=dict)
    internal: set[str] = field(default_factory=set)
    """The arguments of silent writes."""
    passed: set[tuple[str, str]] = field(default_factory=set)
    failed: list[str] = field(default_factory=list)
    """The checks that have failed since the walk last looked."""
    under_way: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The user and the subject of each reference."""
    writes: list[Write] = field(default_factory=list)
    booked: set[tuple[str, int]] = field(default_factory=set)
    is_reliable: bool = False

    def write(self, ctx, request, ticket, amount=None):
        was_checked = NEEDS[request] is None or (ctx.user_id, NEEDS[request]) in self.passed
        self.writes.append(Write(ctx.user_id, ticket, request, amount, was_checked))

    def judge(self, user, check, has_passed):
        if has_passed:
            self.passed.add((user, check))
        else:
            self.failed.append(check)
        return has_passed

    def accept(self, ctx, subject):
        self.under_way[ctx.idempotency_key] = ctx.user_id, subject
        return Accepted(ctx.idempotency_key)

    def tools(self):
        return [*self._checked_requests(), *self._other_requests()]

    def _checked_requests(self):
        """Four requests, behind a read, a procedure, a slow write and a review."""

        @tool(internal=True, read_only=True, label="PIN check")
        async def check_pin(ctx: Context, pin: Pin) -> bool:
            return self.judge(ctx.user_id, "pin", pin.upper() == self.pins[ctx.user_id])

        @tool(internal=True, read_only=True)
        async def new_code(ctx: Context) -> str:
            self.codes[ctx.user_id] = code = str(self.random.randrange(10**7, 10**8))
            self.internal.add(code)
            return code

        @tool(internal=True, needs_consent=False, timeout=0.1)
        async def text_code(ctx: Context, digits: str) -> Accepted | Refuse | None:
            ways = ["works", "works", "works", "raises", "hangs", "accepts", "refuses"]
            match "works" if self.is_reliable else self.random.choice(ways):
                case "raises":
                    raise ConnectionError(f"could not send {digits}")
                case "hangs":
                    await asyncio.Event().wait()
                case "accepts":
                    return self.accept(ctx, "text")
                case "refuses":
                    self.failed.append("code")
                    return Refuse("no_signal", "I could not text you.")
            return None

        @tool(internal=True, read_only=True)
        async def check_code(ctx: Context, code: Code) -> bool:
            return self.judge(ctx.user_id, "code", code == self.codes.get(ctx.user_id))

        @procedure(internal=True, label="code check")
        async def has_the_phone(flow: Flow) -> bool:
            await flow.call(text_code, digits=await flow.call(new_code))
            return await flow.call(check_code, code=await flow.ask("Your code?", Code))

        @tool(confirm="Check your passport?", reply="Your passport is checked.")
        async def passport(ctx: Context) -> Accepted:
            """Use to have a passport checked."""
            return self.accept(ctx, "passport")

        def by_hand() -> Review:
            return Review("papers", "A colleague reads your papers.")

        @tool(internal=True, rules=[by_hand], confirm="Send your papers?", reply="Papers are in.")
        async def papers(ctx: Context) -> None:
            self.judge(ctx.user_id, "papers", True)

        @procedure(internal=True, label="papers check")
        async def has_papers(flow: Flow) -> None:
            await flow.call(papers)

        def behind(check, name):
            async def request(ctx: Context, ticket: Ticket) -> None:
                """Use when the customer asks for it by name."""
                self.write(ctx, name, ticket)

            words = {"confirm": f"Shall I {name} {{ticket}}?", "reply": "{ticket} is done."}
            return tool(request, name=name, needs=[check], **words)

        return [
            *(check_pin, behind(check_pin, "freeze")),
            *(new_code, text_code, check_code, has_the_phone, behind(has_the_phone, "replace")),
            *(passport, behind(passport, "upgrade")),
            *(papers, has_papers, behind(has_papers, "unlock")),
        ]

    def _other_requests(self):
        def within_limit(amount: int) -> Review | None:
            return Review("large", "A colleague approves large sums.") if amount > 100 else None

        pays = {"confirm": "Pay {amount} on {ticket}?", "reply": "{ticket} is done."}

        @tool(rules=[within_limit], **pays)
        async def transfer(ctx: Context, ticket: Ticket, amount: Amount, pin: Pin) -> Refuse | None:
            """Use to send money."""
            if pin.upper() != self.pins[ctx.user_id]:
                return Refuse("wrong_pin", f"{ticket} is refused.")
            return self.write(ctx, "transfer", ticket, amount)

        @tool(internal=True, rules=[within_limit], **pays)
        async def pay_back(ctx: Context, ticket: Ticket, amount: Amount) -> Accepted:
            self.write(ctx, "refund", ticket, amount)
            return self.accept(ctx, ticket)

        @tool(internal=True, needs_consent=False)
        async def book(ticket: str, amount: int, account: str) -> None:
            self.internal.add(account)
            self.booked.add((ticket, amount))
            if not self.is_reliable and self.random.random() < 0.3:
                raise ConnectionError

        @procedure()
        async def refund(flow: Flow, ticket: Ticket) -> None:
            """Use to pay a charge back."""
            amount = await flow.ask("How much?", int, name="amount")
            await flow.call(pay_back, ticket=ticket, amount=amount)
            await flow.call(book, ticket=ticket, amount=amount, account="suspense-account")

        # It is not marked internal, and still only its procedure may call it.
        @tool(confirm="Sign {ticket} up?", reply="{ticket} is done.")
        async def sign_up(ctx: Context, ticket: Ticket) -> None:
            """Use to sign up for the newsletter."""
            self.write(ctx, "subscribe", ticket)

        @procedure()
        async def subscribe(flow: Flow, ticket: Ticket) -> None:
            """Use when the customer wants the newsletter."""
            if await flow.ask(f"Do you accept the terms of {ticket}?", bool):
                await flow.call(sign_up, ticket=ticket)
            else:
                await flow.say(f"{ticket} is refused.")

        @tool(read_only=True, reply="Your balance is {result}.")
        async def balance() -> int:
            """Use to see the balance."""
            return 12

        return [transfer, pay_back, book, refund, sign_up, subscribe, balance]


def commands(text, state):
    """Reads "freeze T1; balance", a sum and "person". Anything else is left to the model."""
    if text == "person":
        return Reading(act="person")
    if text in ("40", "500"):
        return Reading(slots={"amount": text})
    found = [re.fullmatch(r"(\w+)(?: (T\d+))?", part) for part in text.split("; ")]
    if not all(match and match[1] in [*NEEDS, "balance"] for match in found):
        return Reading(confidence=0)
    first, *rest = (Reading(intent=m[1], slots={"ticket": m[2]} if m[2] else {}) for m in found)
    return first.but(also=rest)


@dataclass
class Planner:
    """The script of a model: it makes the call that the walk has in mind, and else only asks.

    At an objection, it insists or gives up.
    """

    random: Random
    next_call: dict | None = None

    def intend(self, name, **args):
        self.next_call = call(name, **args)

    def __call__(self, prompt):
        answer, self.next_call = self.next_call, None
        last = max((at for at, said in enumerate(prompt) if said.type == "ai"), default=0)
        if any("A reviewer objects" in message.text for message in prompt[last:]):
            made = prompt[last].tool_calls[-1]
            gives_up = f"{made['args'].get('ticket')} is refused."
            return self.random.choice([call(made["name"], **made["args"]), gives_up])
        return answer or "Is there anything else?"


class Reviewer(ScriptedModel):
    """Objects to writes, and fails, at random. It keeps what it is shown in `prompts`."""

    random: Random | None = None
    verdicts: dict[str, str] = {}
    """What it last made of each ticket's write."""

    def _generate(self, messages, *args, **kwargs):
        self.prompts.append(messages)
        verdict = self.random.choice(["passed", "passed", "objected", "failed"])
        asked = messages[-1].text.rpartition('{"changes"')
        tickets = re.findall(r"T\d+", asked[2]) if asked[1] else []
        self.verdicts.update(dict.fromkeys(tickets, verdict))
        if verdict == "failed":
            raise ValueError("the provider is down")
        self.review = lambda *_: "Not allowed." if tickets and verdict == "objected" else None
        return super()._generate(messages)
