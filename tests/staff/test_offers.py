"""Other terms that staff offer, and the talk around them."""

import pytest

from surefoot import AlreadyClaimed, StalePending, SurefootError
from tests.shop import Chat, on_both_stores
from tests.staff.team import PERSON, held, team_agent

QUESTION = "Refund 300 on order PO1001?"


@pytest.fixture
def agent(build, shop):
    return team_agent(build, shop)


@pytest.fixture
async def case(agent):
    """A review of 500, for which kim has offered 300."""
    case = await held(agent, 500)
    await agent.review("s", case, approve=True, by="kim", args={"amount": 300})
    return case


async def test_an_offer_is_put_again_under_a_colleagues_message(agent, case, shop):
    offer = (await agent.case(case)).offer
    again = await agent.reply("s", "Please confirm.", by="kim")
    assert (again.text, again.pending.id) == (QUESTION, offer.id)
    await Chat(agent).say("yes")
    assert (shop.refunds, (await agent.case(case)).offer) == ([("PO1001", 300)], None)
    assert (await agent.replay("s")).diverged is None


async def test_a_yes_to_a_colleagues_question_pays_nothing_and_the_offer_follows(agent, case, shop):
    await agent.reply("s", "Is it the blue one?", by="kim")
    turn = await Chat(agent).say("yes")
    assert (turn.text.endswith(QUESTION), turn.pending.kind, shop.refunds) == (True, "confirm", [])
    await Chat(agent).say("yes")
    assert shop.refunds == [("PO1001", 300)]


@pytest.mark.parametrize("by_button", [False, True])
async def test_an_offer_outlasts_a_handoff(agent, case, shop, by_button):
    turn = await Chat(agent).say(PERSON)
    assert (turn.pending.kind, "offer still stands" in turn.text) == ("handoff", True)
    await agent.reply("s", "It is our best offer.", by="lee")
    await Chat(agent).say("yes")
    offer = (await agent.case(turn.pending.id)).offer
    assert (offer.args["amount"], shop.refunds) == ("300", [])
    if by_button:
        await agent.confirm("s", offer.id, user_id="u1")
    else:
        assert (await agent.hand_back("s", by="lee")).text.endswith(QUESTION)
        await Chat(agent).say("yes")
    assert (shop.refunds, (await agent.writes())[0].approved_by) == ([("PO1001", 300)], ["kim"])
    assert (await agent.replay("s")).diverged is None


@on_both_stores
async def test_a_new_offer_replaces_the_one_that_waits(agent, case, shop):
    handoff = (await Chat(agent).say(PERSON)).pending.id
    await agent.claim("s", handoff, by="lee")
    old = (await agent.case(handoff)).offer
    with pytest.raises(AlreadyClaimed):
        await agent.review("s", old.id, approve=True, by="kim", args={"amount": 310})
    new = await agent.review("s", old.id, approve=True, by="lee", args={"amount": 350})
    with pytest.raises(StalePending):
        await agent.confirm("s", old.id, user_id="u1")
    await agent.confirm("s", new.pending.id, user_id="u1")
    with pytest.raises(StalePending):
        await agent.review("s", new.pending.id, approve=True, by="lee", args={"amount": 360})
    assert (shop.refunds, (await agent.writes())[0].approved_by) == ([("PO1001", 350)], ["lee"])


async def test_staff_can_answer_neither_an_offer_nor_the_customers_own_confirmation(
    agent, case, shop
):
    own = await Chat(agent, "own").say("refund 40 on PO1001")
    offer = (await agent.case(case)).offer
    for session, pending, args in [("own", own.pending, {"amount": 5}), ("s", offer, None)]:
        with pytest.raises(StalePending):
            await agent.review(session, pending.id, approve=True, by="kim", args=args)
    assert shop.refunds == []


@pytest.mark.parametrize("last", [{}, {"approve": False}, {"args": {"amount": 1500}}])
async def test_every_approvers_reason_reaches_the_customer(agent, last):
    case = await held(agent, 2000)
    await agent.review("s", case, approve=True, by="kim", reason="You are loyal.")
    turn = await agent.review(
        "s", case, **{"approve": True, "by": "lee", "reason": "Sorry."} | last
    )
    assert [turn.text.count(reason) for reason in ("You are loyal.", "Sorry.")] == [1, 1]


@pytest.mark.parametrize("farewell", ["thanks, bye", "Thank you!", "再见"])
async def test_a_goodbye_opens_no_case(agent, farewell):
    await Chat(agent).say(PERSON)
    await agent.hand_back("s", by="kim")
    await agent.reply("s", "Have a nice day.", by="kim", expects_answer=True)
    assert ((await Chat(agent).say(farewell)).status, await agent.inbox()) == ("done", [])


@pytest.mark.parametrize(
    ("amount", "language", "words"),
    [
        ("500.00", None, "the same terms"),
        (-1, "en", "^The amount must be more than 0.$"),
        ("lots", "en", "^“lots” is not a valid amount.$"),
        (9999, "zh", "^规则不允许这些条件：That is more than the order cost.$"),
    ],
)
async def test_unusable_terms_pay_nothing_and_are_explained(agent, shop, amount, language, words):
    case, terms = await held(agent, 500), {"args": {"amount": amount}, "language": language}
    with pytest.raises(SurefootError, match=words):
        await agent.review("s", case, approve=True, by="kim", **terms)
    assert (shop.refunds, len(await agent.inbox())) == ([], 1)
