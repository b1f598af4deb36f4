"""Finding sessions, and the manager's report."""

import csv
import io
import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from surefoot import SurefootError, articles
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
    "wrong",
    [
        {"outcome": "fine"},
        {"figure": "fine"},
        {"figure": "days:1"},
        {"since": "today"},
        {"since": timedelta.max},
    ],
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


@pytest.mark.parametrize(("is_answered", "outcome"), [(False, "abandoned"), (True, "handed_back")])
async def test_a_customer_who_gives_up_waiting_is_counted_apart(agent, is_answered, outcome):
    chat = Chat(agent)
    await chat.say("let me talk to a person")
    if is_answered:
        await agent.reply("s", "Hello.", by="kim")
    await chat.decline()
    report = await agent.report()
    waits = report.waits["handoff"]
    assert (report.outcomes, report.abandoned) == ({outcome: 1}, 1 - is_answered)
    assert (waits.closed, waits.median is not None) == (is_answered, is_answered)


async def test_a_question_that_no_article_answers_is_counted(build, tmp_path):
    (folder := tmp_path / "help").mkdir()
    (folder / "returns.md").write_text("# Returns\n\nYou can return an item within 30 days.")
    agent = build([articles(folder, embeddings=None)], embeddings=None)
    await Chat(agent).say("Can I return an item?", "Do you have a loyalty scheme?")
    report = await agent.report()
    assert report.no_article == {"do you have a loyalty scheme": 1}
    assert report.outcomes == {"not_covered": 1}


async def test_the_reviewers_objections_are_counted(build, shop):
    reviewer = ScriptedModel([], lambda kind, subject: "It is too late.")
    agent = build(
        shop.tools(), instructions="Refund on the day.", reviewer=reviewer, embeddings=None
    )
    await Chat(agent).say("refund 40 on PO1001")
    assert (await agent.report()).objections == {"write": 1}
    assert [session.id for session in await agent.sessions(figure="objections:write")] == ["s"]


async def test_the_csv_has_each_figure_and_no_formula(day):
    await Chat(day, "sly").say('=HYPERLINK("zebras", "zebras")')
    rows = list(csv.reader(io.StringIO((await day.report()).to_csv())))
    assert {len(row) for row in rows} == {4}
    for row in [
        ["sessions", "", "", "10"],
        ["model_cost", "", "", "0.0"],
        ["paid", "refund", "amount", "40"],
        ["decisions", "kim", "rejected", "1"],
        ["not_covered", '\'=hyperlink("zebras", "zebras")', "", "1"],
    ]:
        assert row in rows


def session_figures(report):
    """Each figure that links to sessions, by the name that `sessions(figure=)` takes."""
    for name in ("sessions", "finished_alone", "needed_staff", "unfinished", "abandoned"):
        yield name, getattr(report, name)
    for name in ("outcomes", "handoffs", "reviews", "refusals", "objections", "not_covered"):
        yield from ((f"{name}:{key}", count) for key, count in getattr(report, name).items())
    for day in report.days:
        yield f"days:{day.day}", day.finished_alone + day.needed_staff + day.unfinished
    for by, made in report.decisions.items():
        yield from ((f"decisions:{by}:{action}", count) for action, count in made.items())
    for kind, waits in report.waits.items():
        yield from ((f"waits:{kind}:{n}", getattr(waits, n)) for n in ("closed", "abandoned"))


@on_both_stores
@pytest.mark.parametrize("seed", range(3))
async def test_each_figure_is_the_list_that_it_links_to(build, shop, seed):
    agent, chance = build(shop.tools(), embeddings=None), random.Random(seed)
    starts, rejections = [None], Counter()
    for _ in range(45):
        chat = Chat(agent, name := f"s{chance.randrange(10)}", name)
        turn = await chat.say(*chance.choice([*SESSIONS.values(), *[SESSIONS["rejected"]] * 2]))
        kind, by = turn.pending and turn.pending.kind, chance.choice(["kim", "desk:lee"])
        if kind in ("review", "handoff") and chance.random() < 0.3:
            await chat.decline()
        elif kind == "review" and chance.random() < 0.8:
            await agent.review(name, turn.pending.id, approve=(yes := chance.random() < 0.4), by=by)
            rejections[by] += not yes
        elif kind == "handoff" and chance.random() < 0.8:
            await agent.hand_back(name, by=by)
        starts.append(datetime.now(UTC))

    whole = await agent.report()
    assert Counter({by: n.get("rejected", 0) for by, n in whole.decisions.items()}) == rejections
    assert [paid.total for paid in whole.paid] == [sum(amount for _, amount in shop.refunds)]
    await agent.forget(name)
    for since in (None, starts[4], starts[25]):
        report = await agent.report(since)
        for figure, count in session_figures(report):
            listed = await agent.sessions(figure=figure, since=since)
            assert sum(session.times for session in listed) == count, figure
        for tool, states in report.writes.items():
            for state, count in states.items():
                assert len(await agent.writes(since=since, tool=tool, state=state)) == count
        for paid in report.paid:
            listed = await agent.writes(since=since, tool=paid.tool, state="done")
            assert sum(Decimal(write.args[paid.argument]) for write in listed) == paid.total
        for kind, waits in report.waits.items():
            assert len(await agent.inbox(kind=kind)) == waits.open
