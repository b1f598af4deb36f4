"""A fork is what would have happened, or says that it can't know."""

from decimal import Decimal

from surefoot import Accepted, Context, Flow, Review, procedure, tool
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat, Money


def limit_of(most):
    def within_limit(ctx: Context, amount: Decimal):
        paid = sum(earlier.args["amount"] for earlier in ctx.granted("refund"))
        return Review("over_limit") if amount + paid > most else None

    return within_limit


def doubts(fork):
    return {(doubt.name, doubt.why) for doubt in fork.doubts}


async def test_rules_see_the_forks_own_writes(agent, shop):
    await Chat(agent).say("refund 20 on PO1001", "yes", "refund 50 on PO1002", "yes")
    fork = await agent.fork("s", 1, slots={"amount": 90})
    assert [receipt.args["amount"] for turn in fork.turns for receipt in turn.receipts] == ["90"]
    assert fork.turns[-1].pending.kind == "review"
    assert doubts(fork) == {("within_limit", "run_today"), ("refund", "simulated")}
    assert len(shop.refunds) == 2


async def test_rules_do_not_see_the_writes_that_the_fork_replaces(agent):
    await Chat(agent, "earlier").say("refund 10 on PO1003", "yes")
    await Chat(agent).say("refund 80 on PO1001", "yes", "refund 50 on PO1002", "yes")
    await Chat(agent, "later").say("refund 10 on PO1002", "yes")
    assert (await agent.fork("s", 1, slots={"amount": 40})).turns[-1].receipts
    assert (await agent.fork("s", 1, slots={"amount": 41})).turns[-1].pending.kind == "review"


async def test_a_fork_calls_its_own_repeat_a_repeat(agent):
    await Chat(agent).say("refund 20 on PO1001", "yes", "refund 30 on PO1001")
    assert "already" in (await agent.fork("s", 1, slots={"amount": 30})).turns[-1].text


async def test_a_changed_rule_is_todays_throughout(build, shop):
    await Chat(build(shop.tools(rules=[limit_of(100)]))).say("refund 60 on PO1001", "yes")
    fork = await build(shop.tools(rules=[limit_of(50)])).fork("s", 1)
    assert (fork.turns[-1].pending.kind, doubts(fork)) == (
        "review",
        {("within_limit", "run_today")},
    )
    same = await build(shop.tools(rules=[limit_of(100)])).fork("s", 1)
    assert (len(same.turns[-1].receipts), same.doubts) == (1, [])


async def test_a_later_turns_read_is_never_taken_and_nobody_apologises(agent, shop):
    chat = Chat(agent)
    await chat.say("hello")
    shop.status["PO1002"] = "shipped"
    await chat.say("where is my order PO1002")
    fork = await agent.fork("s", 1, text="where is my order PO1002")
    assert (fork.turns, doubts(fork)) == ([], {("lookup", "unknown")})
    assert (fork.steps[-1].number, fork.steps[-1].node) == (fork.stopped_at, "execute")


async def test_a_read_after_another_write_of_that_record_is_not_taken(agent):
    await Chat(agent).say(
        "refund 20 on PO1001", "yes", "where is my order PO1002", "where is my order PO1001"
    )
    fork = await agent.fork("s", 1, slots={"amount": 25})
    assert [doubt.why for doubt in fork.doubts if doubt.name == "lookup"] == ["borrowed", "unknown"]
    assert fork.turns[-1].text == "Order PO1002 is paid."


async def test_a_rule_is_not_run_on_a_record_that_has_changed_since(agent, shop):
    await Chat(agent).say("hello", "change my delivery address for PO1002", "5 Main Street")
    shop.status["PO1002"] = "shipped"
    second = next(step.number for step in await agent.history("s") if step.turn == 2)
    reworded = await agent.fork("s", second, text="send PO1002 somewhere else")
    assert reworded.turns[-1].pending.kind == "confirm"
    assert doubts(reworded) == {("not_shipped", "borrowed")}
    sooner = await agent.fork("s", 1, text="change my delivery address for PO1002")
    assert (sooner.turns, doubts(sooner)) == ([], {("not_shipped", "unknown")})


async def test_a_rule_is_not_run_on_a_record_that_only_the_fork_has_written_to(agent):
    await Chat(agent).say("refund 20 on PO1001", "yes", "change my delivery address for PO1002")
    fork = await agent.fork("s", 1, slots={"order_id": "PO1002"})
    assert (len(fork.turns), fork.doubts[-1].name, fork.doubts[-1].why) == (
        2,
        "not_shipped",
        "unknown",
    )


async def test_a_prompt_that_was_never_answered_ends_the_fork(build, shop):
    agent = build(shop.tools(), model=ScriptedModel([call("lookup", order_id="PO1001"), "Fine."]))
    await Chat(agent).say("zzz qqq PO1001")
    fork = await agent.fork("s", 1, text="and the other thing with PO1002")
    assert (fork.turns, doubts(fork)) == ([], {("strong_model", "unknown")})


async def test_an_unchanged_fork_shows_a_model_the_same_conversation(build, shop):
    said = [call("lookup", order_id="PO1001"), "Which part of it?", "Fine."]
    agent = build(shop.tools(), model=ScriptedModel(said))
    await Chat(agent).say("zzz qqq PO1001", "qqq zzz")
    fork = await agent.fork("s", 1)
    assert ([turn.text for turn in fork.turns], fork.doubts) == (said[1:], [])


async def test_staffs_decision_on_other_terms_is_flagged_and_their_words_are_kept(agent):
    turn = await Chat(agent).say("refund 500 on PO1001", "yes")
    await agent.reply("s", "Did it arrive broken?", by="kim")
    await Chat(agent).say("refund me, it did")
    await agent.review("s", turn.pending.id, approve=True, by="kim")
    more = await agent.fork("s", 1, slots={"amount": 900})
    assert "passed your answer" in more.turns[3].text
    assert ("review", "assumed") in doubts(more)
    assert ("review", "skipped") in doubts(await agent.fork("s", 1, slots={"amount": 9}))


def slow_desk(paid):
    @tool(internal=True, rules=[limit_of(100)])
    def refund(amount: Money):
        """Pay."""
        paid.append(amount)
        return Accepted(f"bank-{amount}")

    @procedure(examples=["I want my money back"])
    async def claim(flow: Flow):
        """Use when the customer wants money back."""
        await flow.call(refund, amount=await flow.ask("How much?", Money))
        await flow.say("That is all.")

    return [claim, refund]


async def test_a_fork_follows_a_procedure_through_other_terms_and_a_late_completion(build):
    agent = build(slow_desk(paid := []), embeddings=None)
    turn = await Chat(agent).say("I want my money back", "500", "yes")
    await agent.review("s", turn.pending.id, approve=True, by="kim", args={"amount": 200})
    await Chat(agent).say("yes")
    await agent.complete("bank-200", ok=True)
    told = [m.text for m in await agent.transcript("s") if m.role == "agent"]
    assert (paid, told[-1].endswith("That is all.")) == ([200], True)
    same = await agent.fork("s", 1)
    assert ([turn.text for turn in same.turns], same.doubts) == (told, [])
    second = next(step.number for step in await agent.history("s") if step.turn == 2)
    assert ("late", "skipped") in doubts(await agent.fork("s", second, text="50"))


async def test_a_replay_tells_a_changed_backend_from_changed_code(build, shop):
    agent = build(shop.tools(rules=[limit_of(100)]))
    await Chat(agent).say("refund 60 on PO1001", "yes", "change my delivery address for PO1002")
    assert (await agent.replay("s", fresh_rules=True)).cause is None
    shop.status["PO1002"] = "shipped"
    moved = await build(shop.tools(rules=[limit_of(100)])).replay("s", fresh_rules=True)
    assert (moved.cause, moved.rule) == ("backend", "not_shipped")
    changed = await build(shop.tools(rules=[limit_of(50)])).replay("s", fresh_rules=True)
    assert (changed.cause, changed.rule) == ("code", "within_limit")
    reworded = await build(shop.tools(rules=[limit_of(100)], reply="Paid.")).replay("s")
    assert (reworded.cause, reworded.rule) == ("code", None)
