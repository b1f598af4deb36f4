"""Random mixes of customers, staff, time, deploys and failing tools, against the bank's file."""

import asyncio
import random
import tempfile
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from functools import partial

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from surefoot import Agent, Limits, SessionBusy, StalePending
from tests.runtime.desk import PLAIN, TABLES, Bank, sql
from tests.shop import on_both_stores

pytestmark = on_both_stores

SESSIONS = {"a": "u1", "b": "u1", "c": "u2"}
MOVES = ["ask"] * 4 + ["confirm"] * 4 + ["staff"] * 3 + ["yes", "no", "chat", "old_button", "sweep"]
MOVES += ["staff_write", "staff_cut_in", "deploy", "twin"]
WORDINGS = ["Refund {amount} on {order_id}?", "Credit {amount} on {order_id}?"]


class Desk(RuleBasedStateMachine):
    def __init__(self, store, folder, seen):
        super().__init__()
        self.store, self.seen, self.runner = store, seen, asyncio.Runner()
        self.bank = Bank(tempfile.mkdtemp(dir=folder))
        self.kind = ("plain", "idempotent", "verify")[seen["runs"] % 3]
        seen["runs"] += 1
        self.agent, self.fault, self.wording = None, None, WORDINGS[0]
        self.restart()
        self.runner.run(self.agent.sessions())
        for table in TABLES[1:]:
            sql(store, f"DELETE FROM surefoot_{table}")
        self.shown, self.standing, self.sent = {}, {}, {session: [] for session in SESSIONS}
        self.paid_under, self.staff_wrote = {}, set()
        self.consented, self.approved, self.receipts = set(), set(), set()

    @rule()
    def restart(self, brief=False):
        """With `brief`, each new pause has expired by the time that it is answered."""
        if self.agent:
            self.runner.run(self.agent.close())
        self.start(brief)

    def start(self, brief, has_tool=True):
        ttl = timedelta(microseconds=1) if brief else timedelta(days=1)
        name = "refund" if has_tool else "other"
        tools = self.bank.tools(self.kind, self.fail, confirm=self.wording, name=name)
        self.agent = Agent(
            tools, db=self.store, limits=Limits(confirm_ttl=ttl, review_ttl=ttl), **PLAIN
        )
        self.brief = brief

    async def deploy(self, session):
        """A worker without the tool must leave a pause alone. The next one may word it anew."""
        await self.agent.close()
        if (question := self.standing.get(session)) and not self.shown[question.id][1]:
            self.start(self.brief, has_tool=False)
            with pytest.raises(SessionBusy):
                await self.agent.confirm(session, question.id, user_id=SESSIONS[session])
            await self.agent.close()
        self.wording = self.random.choice(WORDINGS)
        self.start(self.brief)

    def fail(self, point):
        if point == "before paying":
            self.paid_under[len(self.bank.payments)] = self.wording
        if point == self.fault:
            self.fault = None
            self.seen["tool failures"] += 1
            raise ConnectionError

    @rule(seed=st.integers(0, 2**32))
    def some_moves(self, seed):
        self.random = random.Random(seed)
        self.play(self.random.choices(MOVES, k=6))
        if self.random.random() < 0.3:
            self.restart(brief=True)
            self.play(["confirm", "ask", self.random.choice(["confirm", "yes", "staff"]), "sweep"])
            self.restart()

    def play(self, moves):
        for move in moves:
            self.fault = self.random.choice([None, None, "before paying", "after paying"])
            with suppress(StalePending):
                self.runner.run(getattr(self, move)(self.random.choice(list(SESSIONS))))

    async def twice(self, call):
        """Each request is sent twice at once, as by a double click or a retry."""
        first, second = await asyncio.gather(call(), call(), return_exceptions=True)
        if isinstance(first, StalePending) and isinstance(second, StalePending):
            raise first
        assert first == second
        self.receipts |= {receipt.id for receipt in first.receipts}
        await self.resync(first.session_id)
        return first

    async def say(self, session, text):
        self.sent[session].append(text)
        options = {"user_id": SESSIONS[session], "message_id": str(len(self.sent[session]))}
        turn = await self.twice(lambda: self.agent.send(session, text, **options))
        self.note_question(turn)

    def note_question(self, turn):
        if turn.pending and turn.pending.kind == "confirm" and turn.text:
            self.staff_wrote.discard(turn.session_id)

    async def staff_write(self, session):
        if self.sent[session]:
            await self.agent.reply(session, self.random.choice(["A voucher?", "Hi."]), by="staff")
            self.staff_wrote.add(session)

    async def staff_cut_in(self, session):
        await self.ask(session)
        await self.staff_write(session)
        await self.yes(session)

    async def twin(self, session):
        """One user asks for the same in both of their sessions."""
        text = f"refund {self.random.choice([45, 170])} PO1"
        for session in "ab":
            await self.say(session, text)
            await self.yes(session)

    async def press(self, question):
        session = question.session_id
        if question == self.standing.get(session):
            self.consented.add(question.id)
        is_new = question == self.standing.get(session)
        turn = await self.twice(
            lambda: self.agent.confirm(session, question.id, user_id=SESSIONS[session])
        )
        if is_new:
            self.note_question(turn)

    async def resync(self, session):
        """An old button returns an old turn, which says nothing of what stands now."""
        self.standing.pop(session, None)
        if question := (await self.agent.state(session)).pending_confirm:
            self.standing[session] = question
            self.shown.setdefault(question.id, (question, self.brief))

    async def ask(self, session):
        amount, order = self.random.choice([10, 45, 70]), self.random.choice(["PO1", "PO2"])
        await self.say(session, f"refund {amount} {order}")

    async def confirm(self, session):
        if self.standing:
            await self.press(self.random.choice(list(self.standing.values())))

    async def old_button(self, session):
        if self.shown:
            await self.press(self.random.choice(list(self.shown.values()))[0])

    async def yes(self, session):
        if session in self.staff_wrote:
            self.seen["yes to staff"] += session in self.standing
        elif question := self.standing.get(session):
            self.consented.add(question.id)
        await self.say(session, "yes")

    async def no(self, session):
        await self.say(session, "no")

    async def chat(self, session):
        texts = ["hello", "it was approved", "person"]
        await self.say(session, self.random.choice(texts))

    async def sweep(self, session):
        swept = await self.agent.sweep()
        assert (swept.finished, swept.failed) == (0, [])
        self.seen["expired"] += swept.expired
        for session in list(self.standing):
            await self.resync(session)

    async def staff(self, session):
        agent = self.agent
        if case := next(iter(await agent.inbox()), None):
            session = case.session_id
            self.seen[case.kind] += 1
            if case.kind == "handoff":
                self.note_question(await agent.hand_back(session, by="staff"))
                await self.resync(session)
                return
            state = await agent.state(session)
            key = next(held.call.key for held in state.cases if held.pending.id == case.id)
            if case.kind == "review":
                yes = self.random.random() < 0.7
                self.approved |= {key} if yes else set()
                answer = partial(agent.review, session, case.id, approve=yes, by="staff")
            else:
                paid = self.bank.has(key)
                answer = partial(agent.settle, session, case.id, happened=paid, by="staff")
            self.note_question(await self.twice(answer))

    @invariant()
    def no_review_has_a_twin(self):
        cases = [case for case in self.runner.run(self.agent.inbox()) if case.kind == "review"]
        writes = [(SESSIONS[case.session_id], *case.args.values()) for case in cases]
        assert len(writes) == len(set(writes))

    @invariant()
    def each_payment_is_one_live_consent_within_the_limit(self):
        keys, totals, told = [key for key, _, _ in self.bank.payments], Counter(), set()
        assert len(keys) == len(set(keys))
        assert self.receipts <= set(keys) <= self.consented
        for number, (key, order, amount) in enumerate(self.bank.payments):
            question, was_brief = self.shown[key]
            assert question.summary.endswith(self.paid_under[number].format(**question.args))
            write = SESSIONS[question.session_id], order, amount
            if write in told:
                self.seen["repeats"] += 1
                assert "already went through" in question.summary
            told |= {write} if key in self.receipts else set()
            assert question.args == {"order_id": order, "amount": amount}
            assert not was_brief
            totals[SESSIONS[question.session_id]] += int(amount)
            assert totals[SESSIONS[question.session_id]] <= 100 or key in self.approved

    def teardown(self):
        with self.runner:
            self.runner.run(self.nothing_is_lost())

    async def nothing_is_lost(self):
        self.seen["payments"] += len(self.bank.payments)
        in_doubt = set()
        async with self.agent as agent:
            for session in await agent.sessions():
                said = await agent.messages(session.id, user_id=session.user_id)
                typed = [m.text for m in said if m.role == "customer" and not m.button]
                assert typed == self.sent[session.id]
                assert await agent.audit(session.id) == []
                reasons = {step.decision.reason for step in await agent.history(session.id)}
                assert "event_kept_failing" not in reasons
                cases = (await agent.state(session.id)).cases
                in_doubt |= {c.call.key for c in cases if c.pending.kind == "unknown_outcome"}
        assert {key for key, _, _ in self.bank.payments} <= self.receipts | in_doubt


def test_the_promises_hold_for_any_mix_of_events(store, tmp_path):
    seen = Counter()
    run_state_machine_as_test(
        lambda: Desk(store, tmp_path, seen),
        settings=settings(
            max_examples=9,
            stateful_step_count=12,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    wanted = ("payments", "review", "expired", "tool failures", "yes to staff", "repeats")
    assert all(seen[what] for what in wanted), seen
