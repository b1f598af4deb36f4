"""Finding sessions, and the manager's report."""

from datetime import UTC, datetime, timedelta

import pytest

from surefoot import SurefootError
from surefoot.testing import ScriptedModel, call
from tests.runtime.desk import contents, sql
from tests.shop import Chat, on_both_stores

SESSIONS = {
    "written": ["refund 40 on PO1001", "yes", "thanks"],
    "refused": ["change my delivery address for PO1003"],
    "answered": ["change my delivery address for PO1003", "where is my order PO1003"],
    "declined": ["refund 41 on PO1001", "no"],
    "not_covered": ["Do you sell  Zebras?", "do you sell zebras"],
    "no_request": ["hello"],
    "with_customer": ["refund 42 on PO1001"],
    "with_staff": ["let me talk to a person"],
    "rejected": ["refund 500 on PO1001", "yes"],
}


@pytest.fixture
async def day(build, shop):
    """A session for each outcome, named after it."""
    agent = build(shop.tools(), embeddings=None)
    for name, texts in SESSIONS.items():
        turn = await Chat(agent, name, f"user-{name}").say(*texts)
    await agent.review("rejected", turn.pending.id, approve=False, by="kim")
    return agent


@on_both_stores
async def test_sessions_are_found_by_what_happened_in_them(day):
    listed = {s.id: (s.outcome, s.first_message) for s in await day.sessions()}
    assert listed == {name: (name, texts[0]) for name, texts in SESSIONS.items()}
    soon = datetime.now(UTC) + timedelta(minutes=1)
    for filters, found in [
        ({"outcome": "refused"}, ["answered", "refused"]),
        ({"outcome": "with_staff"}, ["with_staff"]),
        ({"reason": "shipped", "tool": "lookup"}, ["answered"]),
        ({"reason": "not_shipped", "offset": 1}, ["refused"]),
        ({"reason": "customer_asked"}, ["with_staff"]),
        ({"reason": "within_limit"}, ["rejected"]),
        ({"search": "USER-WITH_ refund"}, ["with_customer"]),
        ({"since": soon}, []),
        ({"until": timedelta(hours=1)}, []),
        ({"since": timedelta(hours=1), "until": soon, "limit": 1}, ["rejected"]),
    ]:
        assert [session.id for session in await day.sessions(**filters)] == found, filters


@pytest.mark.parametrize(
    "wrong", [{"outcome": "fine"}, {"since": "today"}, {"since": timedelta.max}]
)
async def test_a_filter_that_means_nothing_is_refused(agent, wrong):
    with pytest.raises(SurefootError, match=next(iter(wrong))):
        await agent.sessions(**wrong)


@on_both_stores
async def test_the_report_counts_a_day_without_its_journals(day, store):
    sql(store, "DELETE FROM surefoot_turns")
    report = await day.report(timedelta(hours=1))
    assert (report.sessions, report.finished_alone, report.needed_staff, report.unfinished) == (
        9,
        6,
        2,
        1,
    )
    assert report.outcomes == dict.fromkeys(SESSIONS, 1)
    assert (report.handoffs, report.reviews) == ({"customer_asked": 1}, {"over_limit": 1})
    assert (report.refusals, report.writes) == ({"shipped": 2}, {"refund": {"done": 1}})
    assert report.not_covered == {"do you sell zebras": 2}
    assert [(kind, w.closed, w.open) for kind, w in report.waits.items()] == [
        ("handoff", 0, 1),
        ("review", 1, 0),
    ]
    assert 0 < report.waits["review"].median < 60
    later = await day.report(datetime.now(UTC))
    assert (later.sessions, later.refusals, later.writes) == (0, {}, {})


async def test_a_handoff_waits_until_its_first_reply(agent):
    await Chat(agent).say("let me talk to a person")
    for text in ("Hello.", "Goodbye."):
        await agent.reply("s", text, by="kim")
    await agent.hand_back("s", by="kim")
    asked, _, answered, *_ = await agent.transcript("s")
    assert (await agent.report()).waits["handoff"].longest == (
        answered.at - asked.at
    ).total_seconds()


async def test_cost_is_summed_and_a_blocked_reply_is_found(build, shop):
    lie = "I have refunded 99 on order PO1001."
    agent = build(shop.tools(), model=ScriptedModel([call("lookup", order_id="PO1001"), lie, lie]))
    await Chat(agent).say("zzz qqq PO1001")
    assert [session.id for session in await agent.sessions(reason="reply_replaced")] == ["s"]
    assert (await agent.report()).tokens == sum(step.tokens for step in await agent.history("s"))


@on_both_stores
async def test_forgetting_takes_a_customers_words_out_of_the_figures(day, store):
    for session in ("not_covered", "rejected"):
        await day.forget(session)
    assert [word for word in ("zebras", "user-rejected") if word in str(contents(store))] == []
