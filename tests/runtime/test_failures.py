"""Failures in the journal, and what a replay says of its own limits."""

import asyncio
import threading
from typing import Annotated

import pytest
from opentelemetry.sdk.trace import TracerProvider

from surefoot import Limits, Refuse, Slot, tool
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat

BALANCE = {"read_only": True, "name": "balance", "examples": ["what is my balance"]}
Pin = Annotated[str, Slot(pattern=r"\d{6}", secret=True)]


async def failures(agent):
    return [failure for step in await agent.history("s") for failure in step.failures]


async def test_an_exception_is_journalled_with_its_cause_and_stays_out_of_the_log(build, caplog):
    def look_up():
        """Use to see the balance."""
        try:
            return {}["owed"]
        except KeyError as error:
            raise RuntimeError("no row for " + "Ann Lee") from error

    agent = build([tool(look_up, **BALANCE)], embeddings=None)
    turn = await Chat(agent).say("what is my balance")
    await Chat(agent, "other").say("hello")
    found = (await failures(agent))[0]
    assert (found.kind, found.name) == ("exception", "tool balance")
    for part in ("in look_up", "KeyError: 'owed'", "RuntimeError: no row for Ann Lee"):
        assert part in found.traceback
    assert "Ann Lee" not in caplog.text + turn.model_dump_json()
    assert [session.id for session in await agent.sessions(failure="exception")] == ["s"]
    assert await agent.sessions(failure="timeout") == []


async def test_a_traceback_quotes_no_message_from_a_call_with_a_secret(build):
    @tool(**BALANCE)
    def look_up(pin: Pin):
        """Use to see the balance."""
        raise RuntimeError("failed") from ValueError(f"GET /check/x{pin}x")

    agent = build([look_up], embeddings=None)
    await Chat(agent).say("what is my balance", "481516")
    assert "ValueError" in (await failures(agent))[0].traceback
    assert "481516" not in str(await agent.history("s"))


@pytest.mark.parametrize("is_async", [False, True])
async def test_a_timeout_shows_where_the_tool_stood(build, is_async):
    released = threading.Event()

    def stuck_in_a_thread():
        """Use to see the balance."""
        released.wait(30)

    async def stuck_on_the_loop():
        """Use to see the balance."""
        await asyncio.Event().wait()

    stuck = stuck_on_the_loop if is_async else stuck_in_a_thread
    agent = build([tool(stuck, **BALANCE)], embeddings=None, limits=Limits(tool_timeout=0.3))
    await Chat(agent).say("what is my balance")
    released.set()
    assert any(f"in {stuck.__name__}" in found.traceback for found in await failures(agent))
    assert len(await agent.sessions(failure="timeout")) == 1


async def test_an_outage_is_an_error_and_its_step_names_the_model_and_the_trace(build, shop):
    class Named(ScriptedModel):
        model_name: str = "acme-large"

    model = Named([ValueError("it is down")], repeat=True)
    agent = build(shop.tools(), model=model, tracer_provider=TracerProvider())
    await Chat(agent).say("zzz qqq")
    (session,) = await agent.sessions(failure="model_outage")
    assert (session.outcome, session.reason) == ("error", "model_outage")
    steps = await agent.history("s")
    step = next(step for step in steps if step.failures)
    assert "ValueError: it is down" in step.failures[0].traceback
    assert step.models == [step.failures[0].name] == ["acme-large"]
    assert [len(trace) for trace in {step.trace_id for step in steps}] == [32]
    assert [step.at for step in steps] == sorted(step.at for step in steps)


async def test_a_read_that_fails_beside_others_is_marked_too(build):
    @tool(read_only=True)
    def look_up(number: int) -> int:
        """Use to divide."""
        return 6 // number

    model = ScriptedModel([[call("look_up", number=1), call("look_up", number=0)], "Sorry."])
    agent = build([look_up], model=model, embeddings=None)
    await Chat(agent).say("zzz qqq")
    sent = [s for s in await agent.history("s") if s.node == "execute"]
    failed = [step for step in sent if step.exchanges[-1].output["status"] == "failed"]
    marks = [s for s in await agent.history("s") if s.failures]
    assert len(marks) == len(failed) > 0


async def test_a_replay_names_a_changed_rule_that_it_did_not_run(build, shop):
    def limit_of(most):
        def within(amount):
            return Refuse("too_much", "Too much.") if amount > most else None

        return within

    await Chat(build(shop.tools(rules=[limit_of(100)]))).say("refund 60 on PO1001", "yes")
    assert (await build(shop.tools(rules=[limit_of(100)])).replay("s")).changed_rules == []
    today = build(shop.tools(rules=[limit_of(50)]))
    assert (await today.replay("s")).changed_rules == ["within"]
    fresh = await today.replay("s", fresh_rules=True)
    assert (fresh.changed_rules, fresh.cause, fresh.rule) == ([], "code", "within")


async def test_reworded_text_is_not_blamed_on_the_backend(build, shop):
    words = {"no": "Too much."}

    def within(amount):
        return Refuse("too_much", words["no"]) if amount > 100 else None

    await Chat(build(shop.tools(rules=[within]))).say("refund 500 on PO1001")
    words["no"] = "That is too much."
    found = await build(shop.tools(rules=[within])).replay("s", fresh_rules=True)
    assert (found.cause, found.rule) == ("unknown", "within")


async def test_a_backend_change_with_no_effect_is_not_blamed_for_a_reworded_template(build):
    orders = {"A1": "lamp"}
    Order = Annotated[str, Slot(pattern=r"A\d", choices=lambda: orders)]

    def cancel(order: Order) -> None:
        """Use to cancel an order."""

    def desk(confirm):
        return build([tool(cancel, examples=["cancel A1"], confirm=confirm)], embeddings=None)

    await Chat(desk("Cancel {order}?")).say("cancel A1")
    orders["A2"] = "desk"
    found = await desk("Call {order} off?").replay("s", fresh_rules=True)
    assert (found.cause, found.rule) == ("code", None)
