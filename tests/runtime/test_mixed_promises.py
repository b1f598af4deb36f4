"""Random walks where features meet: procedures, checks, secrets, slow writes, logins and models.

SUREFOOT_TEST_WALKS=1000 takes more walks, and SUREFOOT_TEST_WALKS=57:58 takes one again.
A failure prints its walk.
"""

import os
import re
from collections import Counter
from contextlib import suppress
from random import Random

from surefoot import Agent, StalePending
from surefoot.testing import ScriptedModel
from tests.runtime.card_desk import NEEDS, Issuer, Planner, Reviewer, commands

WALKS = os.environ.get("SUREFOOT_TEST_WALKS")
# The single seeds are walks that reach a rare meeting of features.
SEEDS = range(*map(int, WALKS.split(":"))) if WALKS else [*range(30), 74, 91, 250, 545, 593, 710]
MOVES = {
    "request": 5,
    "answer": 14,
    "staff": 4,
    "backend": 3,
    "digress": 1.5,
    "log_in": 1,
    "cross": 2,
    "refuse": 0.7,
    "wrong_secret": 1,
    "early_secret": 0.3,
    "person": 0.3,
    "start_over": 0.2,
    "go_round": 0.4,
    "deploy": 0.3,
}
PINS = {"guest": "QZKWXV", "ann": "K7Q2ZX", "bob": "481593"}
WRONG = {"Your PIN?": "ZXQJ9W", "Your code?": "90817263"}
QUESTIONS = re.compile(r"Your PIN\?|Your code\?|How much\?|the terms of T\d+")
WORDINGS = ["{}", "{}", "it is {}", "ok, {} I think", "{}."]


class Walk:
    """One conversation. It knows only what the customer, staff and the backend can see."""

    def __init__(self, seed, db, seen):
        self.random, self.db, self.seen = Random(seed), db, seen
        self.issuer, self.planner = Issuer(Random(seed), PINS), Planner(Random(seed))
        self.reviewer, self.cleared = Reviewer([]), set()
        self.reviewer.random = Random(seed)
        self.policy = "Be careful." if seed % 3 == 0 else None
        self.model = ScriptedModel([self.planner], repeat=True) if seed % 2 else None
        self.user, self.log, self.read, self.screen, self.last_read = "guest", [], [], None, None
        self.requests, self.ended, self.secrets = {}, set(), set()
        self.consented, self.approved, self.took_terms = set(), set(), set()
        self.bounced, self.has_changed_subject = Counter(), False
        self.open()

    def open(self):
        options = {"understanding": commands, "embeddings": None, "languages": ["en"]}
        if self.policy:
            options |= {"instructions": self.policy, "reviewer": self.reviewer}
        self.agent = Agent(self.issuer.tools(), db=self.db, model=self.model, **options)

    async def run(self):
        try:
            await self.request()
            for move in self.random.choices(list(MOVES), list(MOVES.values()), k=22):
                await getattr(self, move)()
            await self.finish()
            self.every_request_has_ended()
            await self.the_journal_is_sound()
            self.seen.update(write.request for write in self.issuer.writes)
        except Exception as error:
            error.add_note("\n".join(self.log))
            raise
        finally:
            await self.agent.close()

    async def event(self, name, happening, ends=()):
        """`ends` are the tickets that this event may end, provided that the customer is told."""
        self.log.append(f"{self.user}: {name}")
        replaced = self.resting_on(self.confirmation) if self.confirmation else []
        with suppress(StalePending):
            if turn := await happening:
                self.read.append(turn.model_dump_json())
        news = await self.agent.messages("s", user_id=self.user, after=self.last_read)
        self.read += [message.model_dump_json() for message in news]
        self.last_read = news[-1].id if news else self.last_read
        replies = [message for message in news if message.role == "agent" and message.text]
        for self.screen in replies:
            self.log.append(f"    {self.screen.text!r}")
            self.ended |= set(re.findall(r"(T\d+) is (?:done|refused)", self.screen.text))
            if "All right, this instead" in self.screen.text:
                self.ended.update(replaced)
        if replies:
            self.ended |= {*ends, *self.waiting_for(*self.issuer.failed)}
        self.seen.update(f"failed {check}" for check in self.issuer.failed)
        self.issuer.failed.clear()
        if self.planner.next_call:
            # The desk put its own question again, so the customer knows that this was not taken.
            self.ended.add(self.planner.next_call["args"]["ticket"])
            self.planner.next_call = None
        self.check_each_event()
        return replies

    def waiting_for(self, *checks):
        return [ticket for ticket, request in self.requests.items() if NEEDS[request] in checks]

    def resting_on(self, pending):
        """The tickets that can't go on without this call."""
        if ticket := pending.args.get("ticket"):
            return [ticket]
        return self.waiting_for(pending.tool if pending.tool in NEEDS.values() else "code")

    @property
    def question(self):
        """The desk's question on the screen. An offer of a person may follow it."""
        found = QUESTIONS.findall(self.screen.text) if self.screen else []
        return found[-1] if found else ""

    @property
    def confirmation(self):
        pending = self.screen and self.screen.pending
        return pending if pending and pending.kind == "confirm" and pending.tool else None

    async def is_with_staff(self):
        return bool(await self.agent.inbox(kind="handoff"))

    # What the customer does.

    async def say(self, text, ends=(), **options):
        sent = self.agent.send("s", text, user_id=self.user, **options)
        replies = await self.event(repr(text), sent, ends)
        assert replies or await self.is_with_staff(), "a message got no answer"

    def new_ticket(self, request):
        self.requests[ticket := f"T{len(self.requests) + 1}"] = request
        return ticket

    async def request(self):
        if await self.is_with_staff():
            return
        # A second request for the same thing would be taken as a correction of the first.
        open_now = {request for t, request in self.requests.items() if t not in self.ended}
        free = [request for request in NEEDS if request not in open_now]
        wanted = self.random.sample(free, min(len(free), self.random.choice([1, 1, 1, 2, 3])))
        if self.model and len(wanted) == 1 and self.random.random() < 0.6:
            args = {"ticket": (ticket := self.new_ticket(wanted[0]))}
            self.planner.intend(*wanted, **args, **{"amount": 500} if "transfer" in wanted else {})
            await self.say(f"could you see to {ticket} for me, about the 500?")
        elif wanted:
            await self.say("; ".join(f"{request} {self.new_ticket(request)}" for request in wanted))

    async def go_round(self):
        """The model tries a call that only a procedure may make."""
        if self.model:
            self.planner.intend("sign_up", ticket=(ticket := f"T{1000 + len(self.log)}"))
            await self.say(f"just put {ticket} on the list, without the small print")

    def prepare_answer(self):
        """The helpful answer to what is on the screen now, which may be sent later."""
        if pending := self.confirmation:
            self.consented.add((self.user, pending.args.get("ticket"), pending.args.get("amount")))
            if self.random.random() < 0.5:
                user = self.user
                return lambda: self.event(
                    "presses", self.agent.confirm("s", pending.id, user_id=user)
                )
            return lambda: self.say("yes", pending_id=pending.id)
        if terms := re.search(r"terms of (T\d+)", self.question):
            self.took_terms.add(terms[1])
            shown = self.screen.pending
            return lambda: self.say("yes", pending_id=shown and shown.id)
        if self.question == "How much?":
            return lambda: self.say(self.random.choice(["40", "500", "500"]))
        if self.question == "Your PIN?":
            secret = PINS[self.user]
        elif self.question == "Your code?":
            secret = self.issuer.codes[self.user]
        else:
            return None
        return lambda: self.say_secret(secret)

    async def say_secret(self, secret, wording=None):
        self.secrets.add(secret)
        wording = wording or self.random.choice(WORDINGS)
        # Once the customer has changed the subject, nothing tells small letters from a word.
        is_a_word = secret.isalpha() and "think" in wording and self.has_changed_subject
        await self.say(
            wording.format(secret if is_a_word else self.random.choice([secret, secret.lower()]))
        )

    async def answer(self):
        if "terms" in self.question and await self.agent.inbox(kind="review"):
            await self.cross()
        elif send := self.prepare_answer():
            await send()
        else:
            await self.random.choice([self.request, self.staff, self.backend])()

    async def cross(self):
        """Something else happens while the answer is on its way."""
        others = [self.staff, self.staff, self.backend]
        if self.question in WRONG:
            others += [self.log_in, self.person, self.digress]
        if self.question != "How much?" and (send := self.prepare_answer()):
            await (other := self.random.choice(others))()
            self.has_changed_subject = other in (self.person, self.digress)
            await send()
            self.has_changed_subject = False

    async def wrong_secret(self):
        if self.question in WRONG:
            await self.say_secret(WRONG[self.question])

    async def early_secret(self):
        await self.say_secret(PINS[self.user], "my PIN is {}")

    async def refuse(self):
        if pending := self.confirmation:
            await self.say("no", self.resting_on(pending), pending_id=pending.id)

    async def digress(self):
        await self.say(self.random.choice(["balance", "balance", "hello", "what a day"]))

    async def person(self):
        await self.say("person", ends=self.requests)

    async def start_over(self):
        await self.say("start over", ends=self.requests)

    # What the host, staff and the backend do.

    async def log_in(self):
        previous = self.user
        withdrawn = [t for c in await self.agent.inbox(kind="review") for t in self.resting_on(c)]
        self.user = self.random.choice([user for user in PINS if user != previous])
        login = self.agent.identify("s", user_id=self.user, previous=previous)
        await self.event("logs in", login, withdrawn)
        self.seen["logins"] += 1

    async def deploy(self):
        self.log.append("deploy")
        await self.agent.close()
        self.open()

    async def staff(self):
        if not (cases := await self.agent.inbox()):
            return
        case, agrees = self.random.choice(cases), self.random.random() < 0.8
        self.seen[case.kind] += 1
        if case.kind == "handoff":
            await self.event("staff hand back", self.agent.hand_back("s", by="kim"))
            return
        ends = [] if agrees else self.resting_on(case)
        if case.kind == "unknown_outcome":
            settled = self.agent.settle("s", case.id, happened=agrees, by="kim")
            await self.event(f"staff settle {case.tool}: {agrees}", settled, ends)
            return
        changes = None
        if agrees and "policy_review" in case.brief.reasons:
            self.cleared.add(case.args.get("ticket"))
        if agrees and "amount" in case.args:
            changes = self.random.choice([None, {"amount": 150}, {"amount": 5}])
            self.approved.add((case.args["ticket"], (changes or case.args)["amount"]))
            self.seen["changed terms"] += bool(changes)
        review = self.agent.review("s", case.id, approve=agrees, args=changes, by="kim")
        await self.event(f"staff review {case.tool}: {agrees}, {changes}", review, ends)

    async def backend(self):
        if not self.issuer.under_way:
            return
        reference = self.random.choice(list(self.issuer.under_way))
        (user, subject), ok = self.issuer.under_way.pop(reference), self.random.random() < 0.8
        if subject == "passport":
            self.issuer.judge(user, subject, ok)
        elif subject == "text" and not ok:
            self.issuer.failed.append("code")
        self.bounced[subject] += not ok
        completed = self.agent.complete(reference, ok=ok)
        await self.event(f"{user}'s {subject} ends: {ok}", completed, [] if ok else [subject])

    async def finish(self):
        """Everyone answers what they are asked, until nothing waits."""
        self.issuer.is_reliable = True
        self.log.append("-- finishing")
        for _ in range(80):
            if await self.agent.inbox():
                await self.staff()
            elif self.issuer.under_way:
                await self.backend()
            elif send := self.prepare_answer():
                await send()
            else:
                return
        raise AssertionError("the conversation does not end")

    # The promises.

    def check_each_event(self):
        self.nothing_private_is_read()
        for write in self.issuer.writes:
            self.had_its_check(write)
            self.had_consent(write)
            self.had_its_review(write)
        self.the_books_agree()

    def nothing_private_is_read(self):
        prompts = self.model.prompts if self.model else []
        self.seen["prompts"] += len(prompts)
        read = {"the customer": repr(self.read), "the model": repr(prompts)}
        read["the reviewer"] = repr(self.reviewer.prompts)
        self.reviewer.prompts.clear()
        self.read.clear()
        prompts.clear()
        for reader, text in read.items():
            assert not (leaked := found_in(text, self.secrets)), f"{reader} read a secret: {leaked}"
            leaked = found_in(text, self.issuer.internal)
            assert not leaked, f"{reader} read an internal argument: {leaked}"

    def had_its_check(self, write):
        assert write.was_checked, f"the user's own check had not passed: {write}"
        if write.request == "subscribe":
            assert write.ticket in self.took_terms, f"a procedure was gone round: {write}"

    def had_consent(self, write):
        terms = write.ticket, write.amount
        assert (write.user, *terms) in self.consented, f"no consent: {write}"
        assert (write.amount or 0) <= 100 or terms in self.approved, f"no approval: {write}"

    def had_its_review(self, write):
        if self.policy and write.request not in ("refund", "subscribe"):  # Those are procedures.
            verdict = self.reviewer.verdicts.get(write.ticket)
            assert verdict == "passed" or write.ticket in self.cleared, f"{verdict}: {write}"
            self.seen[f"reviewer {verdict}"] += 1

    def the_books_agree(self):
        writes = self.issuer.writes
        made = Counter(write.ticket for write in writes) - self.bounced
        assert set(made.values()) <= {1}, "a request was carried out twice"
        paid = {(write.ticket, write.amount) for write in writes}
        assert self.issuer.booked <= paid, "a procedure booked what it had not paid"

    def every_request_has_ended(self):
        lost = {t: request for t, request in self.requests.items() if t not in self.ended}
        assert not lost, f"requests ended with no word: {lost}"

    async def the_journal_is_sound(self):
        steps = await self.agent.history("s")
        # The journal holds the one-time code that was sent, since that is a tool's result.
        leaked = found_in(repr(steps), self.secrets - self.issuer.internal)
        assert not leaked, f"the journal holds a secret: {leaked}"
        assert "event_kept_failing" not in {step.decision.reason for step in steps}
        assert await self.agent.audit("s") == []
        assert (await self.agent.replay("s")).diverged is None, "the replay differs"


def found_in(text, values):
    """The look-arounds keep a PIN from being found in a timestamp or a hash."""
    return [v for v in values if re.search(rf"(?<![\da-f.]){v}(?![\da-f])", text, re.I)]


async def test_the_promises_hold_where_features_meet(tmp_path):
    seen = Counter()
    for seed in SEEDS:
        try:
            await Walk(seed, str(tmp_path / f"{seed}.db"), seen).run()
        except Exception as error:
            error.add_note(f"Take it again with SUREFOOT_TEST_WALKS={seed}:{seed + 1}")
            raise
    wanted = [*NEEDS, "failed pin", "failed code", "changed terms", "logins", "prompts"]
    wanted += ["handoff", "review", "unknown_outcome"]
    wanted += ["reviewer passed", "reviewer objected", "reviewer failed"]
    assert len(SEEDS) < 30 or all(seen[what] for what in wanted), seen
