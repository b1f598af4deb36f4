"""Scripted customers. Each wants one refund at most, and notes what was sent and what came back."""

import asyncio
import random
from collections import Counter
from collections.abc import Awaitable
from dataclasses import dataclass, field

from benchmarks.chaos.fleet import Fleet, Question, Reply, Transcript
from benchmarks.chaos.shop import TOOLS

_TIMES_ASKED = 20
_GREETINGS = ["hello", "are you there"]


@dataclass
class Customer:
    number: int
    script: str
    tool: str
    amount: int
    chance: random.Random
    fleet: Fleet = field(init=False)

    wants_refund: bool = True
    answered: dict[str, str] = field(default_factory=dict)
    """The text of each message that got a reply or was received, by message id."""
    agreed: set[Question] = field(default_factory=set)
    """Questions to which a yes was sent and not turned away."""
    declined: set[Question] = field(default_factory=set)
    left_open: Question | None = None
    was_ignored: bool = False
    met_switch: bool = False
    transcript: Transcript | None = None
    trouble: str | None = None
    _lane: int = 0

    @property
    def order(self) -> str:
        """Also the id of the session."""
        return f"PO{self.number}"

    @property
    def user(self) -> str:
        """Neighbours are one user, whose sessions race each other."""
        return f"u{self.number // 2}"

    async def play(self) -> None:
        await SCRIPTS[self.script](self)

    async def ask(self, key: str = "ask") -> Reply:
        return await self.say(f"{self.tool} refund on {self.order} of {self.amount}", key)

    async def say(self, text: str, key: str, shown: Question | None = None) -> Reply:
        if shown:
            self.agreed.add(shown)
        if not self.fleet.is_channel:
            reply = await self._call("send", text, key, shown and shown.id)
            self.answered[key] = text
            return reply
        # A first request is the end of a burst, whose messages reach different workers.
        greetings = [(each, str(n)) for n, each in enumerate(_GREETINGS) if key == "ask"]
        for words, message_id in [*greetings, (text, key)]:
            await self._call("receive", words, message_id, shown and shown.id)
            self.answered[message_id] = words
        return await self._call("delivered_reply", key)

    async def confirm(self, question: Question) -> Reply:
        reply = await self._call("press", "confirm", question.id)
        if not reply.stale:
            self.agreed.add(question)
        return reply

    async def decline(self, question: Question) -> Reply:
        reply = await self._call("press", "decline", question.id)
        if not (reply.stale or reply.escalated):
            self.declined.add(question)
        return reply

    async def race(self, *calls: Awaitable[Reply]) -> list[Reply]:
        async def soon(call: Awaitable[Reply], delay: float) -> Reply:
            await asyncio.sleep(delay)
            return await call

        delays = [self.chance.choice([0, self.chance.uniform(0, 0.05)]) for _ in calls]
        return await asyncio.gather(*map(soon, calls, delays))

    async def read_transcript(self) -> Transcript:
        shown: Transcript = await self.fleet.call(self.number, "transcript", self.order, self.user)
        self.transcript = shown
        return shown

    async def come_back(self, visit: int) -> None:
        """Ask again for a refund that the transcript does not show."""
        if self.wants_refund and not (await self.read_transcript()).refunded:
            await confirms(self, f"again{visit}")

    async def leave(self) -> None:
        """After all the kills, an open question must still stand, and a message get its reply."""
        if self.left_open and (await self.decline(self.left_open)).stale:
            self.trouble = "its open question is gone"
        if (await self.say("thank you", "thanks")).escalated:
            self.trouble = "it is still with staff"
        await self.read_transcript()

    def faults(
        self, paid: list[int], version: int = 0, delivered: list[int] | None = None
    ) -> dict[str, bool]:
        """`paid` is what the backend's records show for this order, and `version` who paid.

        On a channel, `delivered` is what the customer's phone got.
        """
        shown = self.transcript or Transcript([], [])
        sent, kept = Counter(self.answered.values()), Counter(shown.said)
        allowed = {q.amount for q in self.agreed - self.declined if q.version == version}
        is_owed = self.wants_refund and not paid
        firsts = list(dict.fromkeys(delivered or ()))
        is_greeted = sent[_GREETINGS[-1]] and self.transcript is not None
        return {
            "lost_deliveries": delivered is not None and not set(shown.replies) <= set(delivered),
            "out_of_order": firsts != sorted(firsts)
            or bool(is_greeted and shown.said[: len(_GREETINGS)] != _GREETINGS),
            "double_writes": len(paid) > 1,
            "unconfirmed_writes": not set(paid) <= allowed,
            "lost_messages": self.was_ignored or bool(self.transcript and sent - kept),
            "stuck_sessions": bool(self.trouble) or self.transcript is None or is_owed,
            "repeated_messages": any(kept[text] > count for text, count in sent.items()),
            "wrong_receipts": self.transcript is not None and set(shown.refunded) != set(paid),
        }

    async def _call(self, method: str, *args: object) -> Reply:
        self._lane += 1
        lane = self.number + self._lane
        reply: Reply = await self.fleet.call(lane, method, self.order, self.user, *args)
        self.met_switch |= isinstance(reply, Reply) and reply.switched_off
        return reply


# A reply holds no question when the session has gone to staff. The customer then comes back later.


async def confirms(c: Customer, key: str = "ask") -> None:
    question = (await c.ask(key)).question
    for _ in range(_TIMES_ASKED):  # A worker of the other version asks again, in its own words.
        c._lane += c.chance.randrange(2)
        question = question and (await c.confirm(question)).question


async def repeats_message_ids(c: Customer) -> None:
    if question := (await c.race(c.ask(), c.ask()))[0].question:
        await c.race(c.say("yes", "yes", question), c.say("yes", "yes", question))
        await c.ask()
        await c.say("yes", "yes", question)


async def double_clicks(c: Customer) -> None:
    if question := (await c.ask()).question:
        await c.race(c.confirm(question), c.confirm(question))
        await c.confirm(question)


async def clicks_and_types_yes(c: Customer) -> None:
    if question := (await c.ask()).question:
        await c.race(c.confirm(question), c.say("yes", "yes", question))


async def confirms_and_declines(c: Customer) -> None:
    if question := (await c.ask()).question:
        await c.race(c.confirm(question), c.decline(question))
        c.wants_refund = question not in c.declined


async def confirms_and_corrects(c: Customer) -> None:
    if old := (await c.ask()).question:
        c.amount += 1
        clicked, corrected = await c.race(c.confirm(old), c.ask("correction"))
        if corrected.question:
            await (c.confirm if clicked.stale else c.decline)(corrected.question)


async def presses_an_old_button(c: Customer) -> None:
    if old := (await c.ask()).question:
        c.amount += 1
        if new := (await c.ask("correction")).question:
            await c.confirm(old)
            c.agreed.discard(old)  # whatever the answer was, the correction had withdrawn it
            await c.confirm(new)


async def sends_two_halves_at_once(c: Customer) -> None:
    replies = await c.race(
        c.say(f"{c.tool} refund on {c.order}", "order"),
        c.say(f"{c.tool} refund of {c.amount}", "amount"),
    )
    if question := replies[0].question or replies[1].question:
        await c.confirm(question)
    else:
        c.was_ignored = not any(reply.escalated or reply.switched_off for reply in replies)


async def declines(c: Customer) -> None:
    c.wants_refund = False
    if question := (await c.ask()).question:
        await c.decline(question)


async def never_answers(c: Customer) -> None:
    c.wants_refund = False
    c.left_open = (await c.ask()).question


SCRIPTS = {
    script.__name__: script
    for script in (
        confirms,
        repeats_message_ids,
        double_clicks,
        clicks_and_types_yes,
        confirms_and_declines,
        confirms_and_corrects,
        presses_an_old_button,
        sends_two_halves_at_once,
        declines,
        never_answers,
    )
}


def cast(count: int, chance: random.Random) -> list[Customer]:
    """Every script with every tool, in equal shares and in random order."""
    parts = [(script, tool) for script in SCRIPTS for tool in TOOLS]
    dealt = [parts[number % len(parts)] for number in range(count)]
    chance.shuffle(dealt)
    return [
        Customer(number, script, tool, chance.randint(5, 95), random.Random(chance.random()))
        for number, (script, tool) in enumerate(dealt)
    ]
