"""The reviewer where it meets other features: budgets, checks, staff, crashes and forks."""

import asyncio
from typing import Annotated

import pytest
from click.testing import CliRunner
from langchain_core.messages import AIMessage

from surefoot import Context, Flow, Limits, Refuse, Review, Slot, procedure, tool, when
from surefoot.cli.looking import print_steps
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat

POLICY = "Refund at most 50."
ASK, REFUND = "refund 40 on PO1001", call("refund", order_id="PO1001", amount=40)


class Reviewer(ScriptedModel):
    """Keeps what it is shown, and answers after the planner does."""

    shown: list[str] = []

    async def _agenerate(self, messages, *args, **kwargs):
        self.shown.append("\n".join(message.text for message in messages))
        await asyncio.sleep(0.01)
        return self._generate(messages)


def over_50(kind, subject):
    return "It is over 50." if kind == "write" and "60" in subject else None


@pytest.fixture
def reviewer():
    return Reviewer([], over_50)


@pytest.fixture
async def chat_with(build, shop, reviewer):
    """Every session that a test leaves must replay."""
    chats = []

    def chat_with(*answers, tools=None, **options):
        model = ScriptedModel(answers) if answers else None
        options = {"model": model, "reviewer": reviewer, "instructions": POLICY} | options
        chats.append(Chat(build(tools or shop.tools(), **options)))
        return chats[-1]

    yield chat_with
    for chat in chats:
        assert (await chat.agent.replay("s")).diff == ""


async def test_a_light_model_reviews_and_its_objection_goes_to_staff(chat_with, shop):
    chat = chat_with(light_model=ScriptedModel([], over_50), reviewer=None)
    assert (await chat.say("refund 60 on PO1001", "yes")).status == "escalated"
    (case,) = await chat.agent.inbox()
    assert ((await chat.agent.case(case.id)).why, shop.refunds) == (["It is over 50."], [])
    assert (await chat.say(ASK, "yes")).receipts


async def test_terms_that_staff_change_need_a_yes_and_no_second_review(chat_with, shop, reviewer):
    chat = chat_with()
    await chat.say("refund 60 on PO1001", "yes")
    (case,) = await chat.agent.inbox()
    turn = await chat.agent.review("s", case.id, approve=True, by="kim", args={"amount": 60.5})
    assert (turn.pending.kind, shop.refunds) == ("confirm", [])
    assert ((await chat.say("yes")).status, len(shop.refunds), len(reviewer.shown)) == (
        "done",
        1,
        1,
    )


async def test_an_objection_that_no_planner_can_explain_goes_to_staff(chat_with):
    chat = chat_with(ValueError("the provider is down"))
    assert (await chat.say("refund 60 on PO1001")).status == "escalated"
    assert "It is over 50." in (await chat.agent.inbox())[0].brief.failed[0]


async def test_with_no_budget_left_for_the_planner_an_objection_goes_to_staff(chat_with):
    chat = chat_with("Sorry.", limits=Limits(max_session_tokens=1))
    assert (await chat.say("refund 60 on PO1001")).status == "escalated"


async def test_a_customers_change_is_reviewed_anew(chat_with, shop):
    chat = chat_with()
    assert (await chat.say(ASK, "make it 60", "yes")).status == "escalated"
    assert not shop.refunds


async def test_a_customers_change_to_staffs_terms_is_reviewed_anew(chat_with, shop):
    chat = chat_with()
    await chat.say("refund 60 on PO1001", "yes")
    (case,) = await chat.agent.inbox()
    await chat.agent.review("s", case.id, approve=True, by="kim", args={"amount": 45})
    assert ((await chat.say("make it 60", "yes")).status, shop.refunds) == ("escalated", [])


async def test_with_the_budget_spent_a_write_goes_to_staff(chat_with, shop):
    chat = chat_with("Which order?", limits=Limits(max_session_tokens=1))
    assert (await chat.say("and the other thing", ASK, "yes")).status == "escalated"
    (case,) = await chat.agent.inbox()
    assert "could not be asked" in (await chat.agent.case(case.id)).why[0]
    assert not shop.refunds


async def test_a_session_that_can_pay_for_no_condition_goes_to_staff(chat_with):
    rules = [when("it is rude", Refuse("rude"))]
    chat = chat_with(message_rules=rules, limits=Limits(max_session_tokens=1))
    assert (await chat.say("hello", ASK)).pending.kind == "handoff"


async def test_a_condition_that_cannot_be_judged_leaves_a_way_to_a_person(chat_with, reviewer):
    reviewer.review = lambda kind, subject: 1 / 0
    chat = chat_with(message_rules=[when("it is rude", Refuse("rude"))])
    assert (await chat.say(ASK)).pending is None
    assert (await chat.say("I want to talk to a human")).status == "escalated"


@pytest.mark.parametrize("tokens", [1, 300, 10_000])
async def test_a_budget_that_runs_out_between_two_calls_replays(chat_with, tokens):
    rules = [when("it is rude", Refuse("rude"))]
    for_chat = {"message_rules": rules, "limits": Limits(max_session_tokens=tokens)}
    assert (
        await chat_with("Which order?", **for_chat).say("and the other thing")
    ).text == "Which order?"


async def test_a_write_is_reviewed_with_the_result_of_what_it_needs(chat_with, shop, reviewer):
    lookup = shop.lookup_tool(examples=[])
    tools = [lookup, shop.refund_tool(needs=[lookup], examples=[]), shop.address_tool()]
    move = call("change_address", order_id="PO1002", address="5 Main St")
    await chat_with([move, REFUND], tools=tools).say(
        "the usual for PO1001 and 40, and for PO1002 it is 5 Main St"
    )
    (shown,) = [text for text in reviewer.shown if "refund({" in text]
    assert "delivered" in shown


async def test_a_write_behind_a_read_is_reviewed_with_its_result(chat_with, reviewer):
    await chat_with([call("lookup", order_id="PO1001"), REFUND]).say("the usual for PO1001 and 40")
    (shown,) = reviewer.shown
    assert "delivered" in shown


async def test_a_message_that_a_rule_refused_never_reaches_the_reviewer(chat_with, reviewer):
    rules = [lambda text: Refuse("card", "No card numbers.") if "4242" in text else None]
    await chat_with(message_rules=rules).say("my card is 4242 4242", ASK)
    (shown,) = reviewer.shown
    assert "4242" not in shown


async def test_a_turn_that_dies_in_its_write_keeps_its_wordy_yes(chat_with, reviewer):
    sent, reached = [], asyncio.Event()

    @tool(idempotent=True, confirm="Pay?", reply="Paid.")
    async def pay(ctx: Context) -> None:
        sent.append(ctx.idempotency_key)
        if len(sent) == 1:
            reached.set()
            await asyncio.Event().wait()

    write = [call("pay"), call("end_request")]
    chat = chat_with(write, write, tools=[pay], limits=Limits(lease_timeout=1))
    await chat.say("and the other thing")
    turn = asyncio.create_task(chat.say("Grand, that suits the whole family nicely."))
    await reached.wait()
    for task in asyncio.all_tasks() - {asyncio.current_task()}:
        task.cancel()
    await asyncio.wait([turn])
    async with asyncio.timeout(20):
        while (await chat.agent.messages("s", user_id="u1"))[-1].text != "Paid.":
            await chat.agent.sweep()
            await asyncio.sleep(0.1)
    assert (len(sent), len(set(sent)), len(reviewer.shown)) == (2, 1, 2)


async def test_words_that_cannot_be_checked_are_not_cut_in_silence(chat_with):
    answer = AIMessage("It goes back to your card.", tool_calls=[REFUND])
    turn = await chat_with(answer, reply_rules=[lambda text: 1 / 0]).say(
        "the usual for PO1001 and 40"
    )
    assert ("could not verify" in turn.text, "card" in turn.text) == (True, False)


async def test_writes_that_are_confirmed_apart_still_share_a_review(chat_with, shop, reviewer):
    both = [REFUND, call("refund", order_id="PO1002", amount=30), call("end_request")]
    chat = chat_with(both, confirm_together=False)
    assert (await chat.say("the usual, 40 for PO1001 and 30 for PO1002", "yes")).text.endswith(
        "on order PO1002?"
    )
    assert (len(shop.refunds), len(reviewer.shown)) == (1, 1)


async def test_the_reviewer_cannot_waive_a_rule(chat_with, shop):
    chat = chat_with()
    assert (await chat.say("refund 500 on PO1001", "yes")).status == "escalated"
    assert not shop.refunds


async def test_no_secret_or_private_argument_reaches_the_reviewer(chat_with, reviewer):
    rule = when("it is odd", Refuse("odd"))

    @tool(internal=True, needs_consent=False, rules=[rule])
    def text_code(digits: str) -> None: ...

    @tool(rules=[rule], confirm="Close it?", reply="Closed.")
    def close(pin: Annotated[str, Slot(secret=True, pattern=r"\d{6}", label="PIN")]) -> None: ...

    @procedure(examples=["close my account"])
    async def leave(flow: Flow) -> None:
        await flow.call(text_code, digits="90817263")
        await flow.call(close)

    chat = chat_with("It is closed.", tools=[text_code, close, leave], message_rules=[rule])
    await chat.say("close my account", "yes", "it is 481593", "and the other thing")
    assert "It is closed." in reviewer.shown[-1]
    assert not [text for text in reviewer.shown if "481593" in text or "90817263" in text]


async def test_after_a_login_the_reviewer_judges_for_the_new_user(chat_with, reviewer):
    chat = chat_with()
    await chat.say("refund 60 on PO1001")
    await chat.agent.identify("s", user_id="ann", previous="u1")
    assert (await chat.agent.send("s", "yes", user_id="ann")).receipts == []
    await chat.agent.send("s", "refund 40 on PO1002", user_id="ann")
    assert '"user_id":"ann"' in reviewer.shown[-1]


async def test_no_condition_is_judged_while_staff_have_the_session(chat_with, reviewer):
    reviewer.review = lambda kind, subject: "He is hurt."
    chat = chat_with("Hm?", message_rules=[when("hurt", Review("safety", "Help is coming."))])
    turn = await chat.say("I think that my son has a broken leg", "are you there?")
    assert (turn.status, len(reviewer.shown), len(await chat.agent.inbox())) == ("escalated", 1, 1)
    assert "leg" in (await chat.agent.inbox())[0].brief.asked


async def test_an_objection_is_printed_with_its_step(chat_with):
    chat = chat_with()
    await chat.say("refund 60 on PO1001")
    with CliRunner().isolation() as (out, *_):
        print_steps(await chat.agent.history("s"))
        assert "the reviewer objects (write): It is over 50." in out.getvalue().decode()


async def test_a_fork_flags_a_review_that_was_never_made(chat_with, reviewer):
    chat = chat_with()
    await chat.say(ASK, "yes")
    fork = await chat.agent.fork("s", 1, slots={"amount": 30})
    assert ("review", "write") in [(doubt.kind, doubt.name) for doubt in fork.doubts]
    assert (len(fork.turns[-1].receipts), len(reviewer.shown)) == (1, 1)


@pytest.mark.parametrize("has_its_own", [True, False])
async def test_a_fork_with_another_model_is_reviewed_afresh(chat_with, reviewer, has_its_own):
    chat = chat_with(REFUND, reviewer=reviewer if has_its_own else None)
    await chat.say("and the other thing with PO1001")
    script = [call("refund", order_id="PO1001", amount=60), "That is too much, sorry."]
    fork = await chat.agent.fork(
        "s", 1, model=ScriptedModel(script, None if has_its_own else over_50)
    )
    assert fork.turns[0].text == "That is too much, sorry."
    assert "review" not in [doubt.kind for doubt in fork.doubts]


async def test_drift_asks_the_planner_alone(chat_with, reviewer):
    chat = chat_with(REFUND)
    await chat.say("and the other thing with PO1001")
    found = await chat.agent.drift("s", model=ScriptedModel([REFUND]))
    assert ([each.verdict for each in found], len(reviewer.shown)) == (["same"], 1)


async def test_words_written_before_a_write_ran_do_not_replace_its_report(build):
    @tool
    def cancel_trip(trip_id: str) -> None:
        """Use to cancel a trip."""

    @tool
    def add_bag(trip_id: str) -> None:
        """Use to add a bag."""

    cancel, bag = call("cancel_trip", trip_id="TR1"), call("add_bag", trip_id="TR2")
    model = ScriptedModel([cancel, AIMessage("A bag costs nothing.", tool_calls=[cancel, bag])])
    chat = Chat(build([cancel_trip, add_bag], model=model))
    turn = await chat.say("call off TR1", "Yes, do that. My son would like a bag on TR2.")
    assert [receipt.tool for receipt in turn.receipts] == ["cancel_trip"]
    assert "TR1" in turn.text
    assert "A bag costs nothing." in turn.text


async def test_an_id_is_named_by_its_own_record_and_not_by_one_that_refers_to_it(build):
    @tool(read_only=True)
    def account() -> dict:
        """Use to see the account."""
        return {
            "cards": {"C1": {"brand": "visa", "last_four": "6830"}},
            "history": [{"kind": "payment", "card_id": "C1"}],
            "product": {"name": "Boots", "variants": {"V2": {"options": {"size": "8"}}}},
        }

    @tool
    def buy(variant_id: str, card_id: str) -> None:
        """Use to buy."""

    model = ScriptedModel([call("account"), call("buy", variant_id="V2", card_id="C1")])
    turn = await Chat(build([account, buy], model=model)).say("those, on my usual card")
    assert "V2 (Boots, size: 8)" in turn.text
    assert "C1 (visa, last four: 6830)" in turn.text
