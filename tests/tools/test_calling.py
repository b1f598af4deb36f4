"""How the host's functions are called."""

from __future__ import annotations

import sqlite3
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Dict  # noqa: UP035

import pytest
from pydantic import Field

from surefoot import Context, Reading, Refuse, Slot, tool
from tests.shop import Chat


def asking_for(intent, **slots):
    return lambda text, state: Reading(intent=intent, slots=slots)


@pytest.mark.parametrize("async_tool", [False, True])
@pytest.mark.parametrize("async_deps", [False, True])
async def test_deps_are_open_around_the_call_whichever_is_async(build, async_tool, async_deps):
    events = []

    @contextmanager
    def sync_deps(user_id):
        yield user_id
        events.append("closed")

    @asynccontextmanager
    async def deps(user_id):
        with sync_deps(user_id) as opened:
            yield opened

    def pay(ctx: Context) -> None:
        events.append(ctx.deps)

    async def pay_async(ctx: Context) -> None:
        pay(ctx)

    tools = [tool(pay_async if async_tool else pay, name="pay")]
    chat = Chat(
        build(tools, deps=deps if async_deps else sync_deps, understanding=asking_for("pay"))
    )
    await chat.say("pay")
    assert len((await chat.confirm()).receipts) == 1
    assert events == ["u1", "closed"]


async def test_a_sync_tool_gets_deps_made_in_its_own_thread(build):
    @tool(read_only=True, reply="{result}")
    def count(ctx: Context) -> int:
        return ctx.deps.execute("SELECT 42").fetchone()[0]

    agent = build(
        [count],
        deps=lambda user: closing(sqlite3.connect(":memory:")),
        understanding=asking_for("count"),
    )
    assert (await Chat(agent).say("count")).text == "42"


async def test_deps_that_swallow_an_exception_give_no_receipt(build):
    @tool
    def pay(ctx: Context) -> None:
        raise ValueError

    chat = Chat(
        build([pay], deps=lambda user: suppress(ValueError), understanding=asking_for("pay"))
    )
    await chat.say("pay")
    turn = await chat.confirm()
    assert (turn.receipts, turn.pending.kind) == ([], "unknown_outcome")


@pytest.mark.parametrize("rule", [lambda: 1 / 0, lambda: False, lambda: True, lambda: "no"])
async def test_a_rule_that_raises_or_answers_oddly_refuses(build, shop, rule):
    turn = await Chat(build(shop.tools(rules=[rule]))).say("refund 40 on PO1001")
    assert (turn.status, turn.pending) == ("error", None)
    assert "division" not in turn.text


async def test_deps_that_are_no_context_manager_are_named_in_the_log(build, shop, caplog):
    await Chat(build(shop.tools(), deps=lambda user: 42)).say("refund 40 on PO1001")
    assert "deps must return a context manager, not int" in caplog.text


async def test_a_regional_code_serves_its_language(build, shop):
    agent = build(shop.tools(confirm={"en": "Refund?", "zh-CN": "退款吗？"}))
    assert (await Chat(agent).say("我要退款，PO1001，40元")).text == "退款吗？"


async def test_a_misspelt_tool_in_granted_does_not_lift_the_limit(build, shop, caplog):
    def limit(ctx):
        return Refuse("again") if ctx.granted("refnud") else None

    turn = await Chat(build(shop.tools(rules=[limit]))).say("refund 40 on PO1001")
    assert turn.status == "error"
    assert "granted() names 'refnud'" in caplog.text


async def test_a_quote_is_shown_and_reaches_rules_and_the_tool_typed(build):
    seen = []

    def fee(nights: int) -> Decimal:
        return Decimal("7.50") * nights

    @tool(quote=fee, rules=[lambda quote: seen.append(quote)], confirm="Add {nights} nights?")
    def extend(nights: int, quote) -> None:
        seen.append(quote)

    chat = Chat(build([extend], understanding=asking_for("extend", nights=2)))
    assert (await chat.say("extend")).text == "Add 2 nights?\nTerms: 15.00"
    await chat.confirm()
    assert seen == [Decimal(15)] * 3


async def test_local_aliases_and_field_defaults_are_understood(build):
    Size = Annotated[str, Slot(ask="Which size?", choices=["S", "M"])]
    got = []

    @tool
    def order(size: Size, count: int = Field(default=1, gt=0)) -> None:
        got.append((size, count))

    chat = Chat(build([order], understanding=asking_for("order", size="M")))
    assert (await chat.say("order")).pending.args == {"size": "M", "count": 1}
    await chat.confirm()
    assert got == [("M", 1)]


async def test_a_customers_braces_stay_text(build, shop):
    address = "{result.__class__} {0} %s"
    agent = build(
        [shop.address_tool(confirm="To {address}?", reply="To {address}.")],
        understanding=asking_for("change_address", order_id="PO1002", address=address),
    )
    chat = Chat(agent)
    assert (await chat.say("move it")).text == f"To {address}?"
    assert (await chat.confirm()).text == f"To {address}."


async def test_an_empty_record_is_no_answer_under_a_bare_typing_dict(build):
    @tool(read_only=True)
    def find() -> Dict:  # noqa: UP006
        return {}

    chat = Chat(build([find], understanding=asking_for("find")))
    await chat.say("find")
    assert "empty_result" in await chat.reasons()


@dataclass
class Paid:
    amount: Decimal


async def test_templates_format_a_typed_result(build):
    @tool(reply="Paid {result.amount:,.2f}.")
    def pay() -> Paid:
        return Paid(Decimal(1200))

    chat = Chat(build([pay], understanding=asking_for("pay")))
    await chat.say("pay")
    assert (await chat.confirm()).text == "Paid 1,200.00."
