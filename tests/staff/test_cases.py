"""Deciding cases as a team."""

import asyncio
from datetime import timedelta

import pytest

from surefoot import (
    AlreadyClaimed,
    DefinitionError,
    Limits,
    Review,
    StalePending,
    SurefootError,
    tool,
)
from tests.shop import Chat, on_both_stores
from tests.staff.team import PERSON, held, team_agent


@pytest.fixture
def agent(build, shop):
    return team_agent(build, shop)


@on_both_stores
async def test_two_different_people_must_approve_and_the_ledger_keeps_both(agent, shop):
    case = await held(agent, 2000)
    await agent.claim("s", case, by="kim")
    for _ in range(2):
        assert (await agent.review("s", case, approve=True, by="kim")).text == ""
    (waiting,) = await agent.inbox(queue="finance")
    assert (waiting.brief.approved_by, waiting.owner, shop.refunds) == (["kim"], None, [])
    assert (await agent.review("s", case, approve=True, by="lee")).receipts
    assert (await agent.replay("s")).diverged is None
    await agent.forget("s")
    (write,) = await agent.writes(user_id="u1")
    assert (write.approved_by, write.state, write.user_id) == (["kim", "lee"], "done", None)
    assert (write.approved_at <= write.at, shop.refunds) == (True, [("PO1001", 2000)])


async def test_each_queue_decides_in_turn(build, shop):
    rules = [lambda: Review("odd", queue="fraud"), lambda: Review("large", queue="finance")]
    agent = build(shop.tools(rules=rules), embeddings=None)
    await held(agent, 5)
    for queue in ("fraud", "finance"):
        (case,) = await agent.inbox()
        assert (case.queue, shop.refunds) == (queue, [])
        await agent.review("s", case.id, approve=True, by=queue)
    assert (await agent.writes())[0].approved_by == ["fraud", "finance"]


async def test_a_read_hands_over_to_its_queue(build):
    @tool(read_only=True, examples=["I have a legal complaint"])
    def complain():
        """Use for a legal complaint."""
        return Review("legal", "Our lawyers answer this.", queue="legal")

    agent = build([complain], embeddings=None)
    await Chat(agent).say("I have a legal complaint")
    (case,) = await agent.inbox(queue="legal", kind="handoff")
    assert (await agent.case(case.id)).why == ["Our lawyers answer this."]


@pytest.mark.parametrize("wrong", [{"approvals": 0}, {"approvals": "2"}, {"queue": " "}])
def test_a_review_that_nobody_could_answer_is_refused(wrong):
    with pytest.raises(DefinitionError):
        Review("large", **wrong)


@on_both_stores
async def test_lowered_terms_are_paid_only_after_the_customers_yes(agent, shop):
    case = await held(agent, 500)
    offer = await agent.review(
        "s", case, approve=True, by="kim", args={"amount": 300}, reason="Used."
    )
    assert offer.text.endswith("Used.\nRefund 300 on order PO1001?")
    assert (shop.refunds, await agent.inbox()) == ([], [])
    await Chat(agent).say("where is my order PO1002", "yes")
    assert shop.refunds == [("PO1001", 300)]
    assert (await agent.writes())[0].approved_by == ["kim"]
    ending = (await agent.case(case)).ending
    assert (ending.how, ending.by, ending.args["amount"]) == ("changed", "kim", "300")
    assert (await agent.replay("s")).diverged is None


async def test_the_customer_can_not_carry_an_approval_over_to_other_terms(agent, shop):
    await agent.review("s", await held(agent, 500), approve=True, by="kim", args={"amount": 300})
    assert (await Chat(agent).say("make it 450", "yes")).pending.kind == "review"
    assert shop.refunds == []


async def test_one_person_can_not_raise_terms_past_what_they_may_approve(agent, shop):
    await agent.review("s", await held(agent, 500), approve=True, by="kim", args={"amount": 5000})
    await Chat(agent).say("yes")
    (case,) = await agent.inbox()
    assert (case.queue, case.brief.approved_by, shop.refunds) == ("finance", [], [])


async def test_changed_terms_void_an_earlier_approval_and_count_as_one(agent, shop):
    case = await held(agent, 3000)
    await agent.review("s", case, approve=True, by="kim")
    await agent.review("s", case, approve=True, by="lee", args={"amount": 2000})
    again = (await Chat(agent).say("yes")).pending.id
    with pytest.raises(StalePending, match="lee has approved this already"):
        await agent.review("s", again, approve=True, by="lee")
    await agent.review("s", again, approve=True, by="mei")
    assert (shop.refunds, (await agent.writes())[0].approved_by) == (
        [("PO1001", 2000)],
        ["lee", "mei"],
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"args": {"amont": 5}}, "no argument 'amont'"),
        ({"args": {"amount": -5}}, "greater than 0"),
        ({"args": {"amount": 9999}}, "too_much"),
        ({"args": {"amount": 5}, "approve": False}, "approve=True"),
    ],
)
async def test_a_slip_in_the_terms_leaves_the_case_open(agent, change, words):
    case = await held(agent, 500)
    with pytest.raises(SurefootError, match=words):
        await agent.review("s", case, **{"approve": True, "by": "kim"} | change)
    assert (await agent.review("s", case, approve=True, by="kim")).receipts


async def test_a_rejection_keeps_its_name_and_reason_and_the_customer_gets_only_the_reason(agent):
    case = await held(agent, 500)
    await agent.claim("s", case, by="kim")
    await agent.reply("s", "One moment.", by="kim")
    await Chat(agent).say("any news?")
    assert (
        "It was worn."
        in (await agent.review("s", case, approve=False, by="kim", reason="It was worn.")).text
    )
    signed = [(m.role, m.by, m.action) for m in await agent.transcript("s") if m.by]
    assert signed == [("staff", "kim", None), ("decision", "kim", "rejected")]
    (step,) = (step for step in await agent.history("s") if step.decision.reason == "rejected")
    assert (step.decision.by, step.decision.person) == ("staff", "kim")
    assert "kim" not in str(await agent.messages("s", user_id="u1"))


@on_both_stores
async def test_of_two_who_decide_at_once_the_second_is_told_who_did_what(agent, shop):
    case = await held(agent, 500)
    first, second = await asyncio.gather(
        *(agent.review("s", case, approve=True, by=by) for by in ("kim", "lee")),
        return_exceptions=True,
    )
    assert (len(first.receipts), len(shop.refunds), type(second)) == (1, 1, StalePending)
    assert "was approved by kim at" in str(second)
    assert await agent.review("s", case, approve=True, by="kim") == first


@on_both_stores
async def test_one_of_many_claims_wins_and_keeps_the_others_out(agent):
    case = (await Chat(agent).say(PERSON)).pending.id
    tries = await asyncio.gather(
        *(agent.claim("s", case, by=by) for by in "abcd"), return_exceptions=True
    )
    (owner,) = (won.owner for won in tries if not isinstance(won, AlreadyClaimed))
    for attempt in (
        agent.reply("s", "Hi", by="x"),
        agent.hand_back("s", by="x"),
        agent.release("s", case, by="x"),
    ):
        with pytest.raises(AlreadyClaimed, match=f"{owner} has claimed"):
            await attempt
    await agent.claim("s", case, by="x", force=True)
    await agent.release("s", case, by="x")
    await agent.hand_back("s", by="y")


async def test_an_old_hand_back_can_not_end_a_newer_handoff(agent):
    old = (await Chat(agent).say(PERSON)).pending.id
    await agent.hand_back("s", by="kim", pending_id=old)
    with pytest.raises(StalePending, match="handed back by kim"):
        await agent.hand_back("s", by="lee")
    new = (await Chat(agent).say(PERSON)).pending.id
    await agent.hand_back("s", by="kim", pending_id=old)
    with pytest.raises(StalePending, match="handed back by kim"):
        await agent.hand_back("s", by="lee", pending_id=old)
    assert [case.id for case in await agent.inbox()] == [new]


@pytest.mark.parametrize(
    ("text", "expects_answer", "lookups"),
    [
        ("Which order was it?", None, 1),
        ("Please name the order.", True, 1),
        ("Who would have thought it?", False, 2),
    ],
)
async def test_the_answer_to_staff_goes_to_staff(agent, shop, text, expects_answer, lookups):
    await held(agent, 500)
    await agent.reply("s", text, by="kim", expects_answer=expects_answer)
    await Chat(agent).say("where is my order PO1002", "where is my order PO1002")
    assert (len(shop.lookups), (await agent.inbox())[0].unread) == (lookups, True)


async def test_a_customer_can_leave_a_handoff(agent):
    chat = Chat(agent)
    case = (await chat.say(PERSON)).pending.id
    await agent.claim("s", case, by="kim")
    await chat.decline()
    assert "delivered" in (await chat.say("where is my order PO1001")).text
    assert (await agent.case(case)).ending.how == "withdrawn"


@on_both_stores
async def test_the_inbox_is_filtered_and_searched(agent):
    small, large = await held(agent, 500, "a", "ann_1"), await held(agent, 2000, "b", "bob%")
    handoff = (await Chat(agent, "c", "ann_1").say(f"{PERSON}, my Kettle leaks")).pending.id
    await agent.claim("b", large, by="kim")
    for filters, found in [
        ({"queue": ""}, [small, handoff]),
        ({"owner": "kim"}, [large]),
        ({"owner": "", "kind": "review"}, [small]),
        ({"user_id": "ann_1", "after": small}, [handoff]),
        ({"search": "ANN kettle"}, [handoff]),
        ({"search": "po1001 2000"}, [large]),
        ({"search": "%"}, [large]),
        ({"search": "b_b"}, []),
    ]:
        assert [case.id for case in await agent.inbox(**filters)] == found, filters
    with pytest.raises(SurefootError, match="kind must be one of"):
        await agent.inbox(kind="reviews")


@on_both_stores
async def test_a_case_is_unread_until_its_owner_has_seen_the_customers_latest(agent):
    case = (await Chat(agent).say(PERSON)).pending.id
    assert (await agent.inbox())[0].unread
    assert not (await agent.claim("s", case, by="kim")).unread
    await Chat(agent).say("hello?")
    assert (await agent.mark_read("s", case, by="lee")).unread
    await agent.reply("s", "Here.", by="kim")
    assert not (await agent.inbox())[0].unread


async def test_a_case_explains_itself_in_the_readers_language(agent):
    await Chat(agent, "paid").say("refund 40 on PO1002", "yes")
    await held(agent, 700, "elsewhere", "u2")
    handoff = (await Chat(agent, "other").say(PERSON)).pending.id
    file = await agent.case(await held(agent, 2000), language="zh-CN")
    assert (file.why, file.case.summary[:2], file.ending) == (["需两人同意。"], "退款", None)
    assert [(w.args["amount"], w.summary[:2]) for w in file.writes] == [("40", "退款")]
    assert [other.id for other in file.other_cases] == [handoff]
    assert (await agent.case(handoff, language="fr")).why == ["The customer asked for a person."]


async def test_an_expired_case_says_so_and_a_forgotten_one_is_gone(build, shop):
    agent = build(shop.tools(), embeddings=None, limits=Limits(review_ttl=timedelta(seconds=0.05)))
    case = await held(agent, 500)
    await asyncio.sleep(0.06)
    before = (await agent.case(case)).ending
    await agent.sweep()
    assert (before.how, (await agent.case(case)).ending.how) == ("expired", "expired")
    await agent.forget("s")
    with pytest.raises(StalePending, match="no case"):
        await agent.case(case)


@pytest.mark.parametrize("is_forgotten", [False, True])
async def test_the_ledger_keeps_who_settled_a_write(build, shop, is_forgotten):
    agent = build(shop.tools(verify=lambda: False), embeddings=None)
    case = await held(agent, 40)
    if is_forgotten:
        await agent.forget("s")
    assert (await agent.case(case)).why
    await agent.settle("s", case, happened=False, by="kim")
    (write,) = await agent.writes(since=timedelta(minutes=1))
    assert (write.state, write.settled_by, write.settled_at > write.at) == ("failed", "kim", True)


@on_both_stores
@pytest.mark.parametrize("kind", ["review", "unknown_outcome", "handoff"])
async def test_the_first_reply_claims_a_case_of_any_kind(build, shop, kind):
    agent = build(shop.tools(verify=lambda: False), embeddings=None)
    asked = {"review": "refund 500 on PO1001", "unknown_outcome": "refund 40 on PO1001"}
    await Chat(agent).say(asked.get(kind, PERSON), "yes")
    tries = await asyncio.gather(
        *(agent.reply("s", f"{by} here.", by=by) for by in ("kim", "lee")), return_exceptions=True
    )
    (case,) = await agent.inbox(kind=kind)
    assert sum(isinstance(tried, AlreadyClaimed) for tried in tries) == 1
    assert [m.by for m in await agent.transcript("s") if m.by] == [case.owner]
    assert (case.latest.text, case.latest.by) == (f"{case.owner} here.", case.owner)


async def test_a_reply_by_the_first_approver_leaves_the_case_to_a_second(agent):
    case = await held(agent, 2000)
    await agent.review("s", case, approve=True, by="kim")
    await agent.reply("s", "One more colleague has to look.", by="kim")
    assert (await agent.review("s", case, approve=True, by="lee")).receipts


@on_both_stores
async def test_a_case_shows_staff_their_notes_and_what_was_looked_up(agent):
    await Chat(agent).say("where is my order PO1001", "where is my order PO1001")
    case = await held(agent, 500)
    await agent.note("s", "Card 4111 1111 1111 1111 looks odd.", by="kim")
    file = await agent.case(case)
    ((note,), (lookup,)) = file.notes, file.lookups
    assert (note.by, "looks odd" in note.text, "4111 1111" in note.text) == ("kim", True, False)
    assert ("PO1001" in lookup.summary, lookup.result["status"]) == (True, "delivered")
    assert "odd" not in str([await agent.messages("s", user_id="u1"), await agent.state("s")])


async def test_a_reply_that_was_sent_elsewhere_neither_makes_nor_heeds_a_claim(agent):
    await held(agent, 500)
    for by, claim, owner in [("x", False, None), ("kim", True, "kim"), ("y", False, "kim")]:
        await agent.reply("s", "Hello.", by=by, claim=claim)
        assert (await agent.inbox())[0].owner == owner
