"""The demo as its users meet it: a command, and a shop whose rows change."""

import json
import subprocess
import sys
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.demo.desk import build_agent
from surefoot.demo.shop import Order, _first_orders, open_shop
from tests.shop import Chat


def run_demo(db, lines, *options):
    command = [sys.executable, "-m", "surefoot", "demo", "--db", db, "--session", "s", *options]
    return subprocess.run(command, input=lines.encode(), capture_output=True, check=False)


@pytest.fixture
async def chat(db):
    async with build_agent(db) as agent:
        yield Chat(agent, user_id="alice")


@pytest.mark.parametrize(
    ("request_", "address", "consent"),
    [
        (
            "我想看看上个月的订单，收货地址好像填错了，能改一下吗？",
            "杭州市西湖区文三路 90 号",
            "确认",
        ),
        (
            "I'd like to see last month's order, I think the address is wrong, can you change it?",
            "5 Elm Street, Bath",
            "confirm",
        ),
    ],
    ids=["zh", "en"],
)
def test_three_processes_change_last_months_address(db, request_, address, consent):
    asked, paused, done = (
        json.loads(run_demo(db, line, "--json").stdout) for line in (request_, address, consent)
    )
    assert (asked["status"], asked["pending"]) == ("need_user_input", None)
    assert "address" in asked["text"] or "地址" in asked["text"]
    assert paused["pending"]["tool"] == "change_address"
    assert done["status"] == "done"
    assert done["receipts"][0]["args"] == {"order_id": "PO1002", "address": address}
    with open_shop(db) as shop:
        assert shop.order("PO1002").address == address


def test_piped_lines_may_come_from_windows_and_hold_terminal_escapes(db):
    lines = "\ufeffchange the address of PO1004\r\n\r\n9 Elm \x1b[2J[bold]Road, Bath\r\n"
    result = run_demo(db, lines, "--steps")
    assert "9 Elm \ufffd[2J[bold]Road, Bath?" in result.stdout.decode()
    assert "safety_check" in result.stderr.decode()
    assert b"\x1b" not in result.stdout + result.stderr


async def test_another_users_session_is_a_one_line_error(chat, db):
    await chat.say("hello")
    result = run_demo(db, "hello", "--user", "bob")
    assert result.returncode == 1
    assert result.stderr.decode() == "Error: session 's' belongs to another user\n"


def test_the_shop_cannot_be_kept_in_memory():
    assert b"The shop needs a file" in run_demo(":memory:", "where is PO1002").stderr


@pytest.mark.parametrize(
    ("request_", "reply"), [("取消 PO1002", "那取消吧"), ("cancel PO1002", "cancel")]
)
async def test_a_bare_cancel_neither_confirms_nor_declines_a_cancellation(chat, request_, reply):
    asked = await chat.say(request_)
    again = await chat.say(reply)
    assert (again.pending, again.receipts) == (asked.pending, [])
    assert (await chat.confirm()).receipts[0].tool == "cancel_order"


async def test_a_shipped_order_is_refused_before_the_address_is_asked_for(chat):
    turn = await chat.say("change the address on PO1003")
    assert turn.text == "That order has already shipped, so it can't be changed."
    assert turn.pending is None


@pytest.mark.parametrize(
    "words", ["where is {}", "cancel order {}", "我要改 {} 的地址", "refund 20 on {}"]
)
async def test_another_customers_order_looks_like_one_that_does_not_exist(chat, words):
    theirs = await chat.say(words.format("PO2001"))
    nobodys = await Chat(chat.agent, "other", "alice").say(words.format("PO2999"))
    assert theirs.text == nobodys.text.replace("PO2999", "PO2001")
    assert "PO2001" in theirs.text


async def test_compensation_of_500_waits_for_staff_and_is_paid_once(chat, db):
    turn = await chat.say("I want 500 in compensation for PO1001", "yes")
    (case,) = await chat.agent.inbox()
    assert (turn.status, case.kind, case.args["amount"]) == ("escalated", "review", "500")
    for _ in range(2):
        assert (await chat.agent.review("s", case.id, approve=True, by="kim")).status == "done"
    with open_shop(db) as shop:
        assert shop._db.execute("SELECT amount FROM compensations").fetchall() == [("500",)]


async def test_an_order_is_cancelled_once(chat):
    assert (await chat.say("cancel the keyboard order", "yes")).text == "Order PO1004 is cancelled."
    assert (await chat.say("cancel PO1004")).text == "That order is already cancelled."


@pytest.mark.parametrize(
    ("asked", "told"), [("how long is the warranty?", "2-year"), ("你们支持花呗付款吗", "支付宝")]
)
async def test_policies_are_answered_from_their_text(chat, asked, told):
    assert told in (await chat.say(asked)).text


@settings(derandomize=True)
@given(st.dates(date(2020, 1, 1), date(2040, 1, 1)))
def test_on_any_day_exactly_one_order_is_from_last_month_and_it_has_not_shipped(today):
    last_month = f"{today.replace(day=1) - timedelta(days=1):%Y-%m}"
    orders = [Order(*row) for row in _first_orders(today) if "alice" in row]
    assert [order.status for order in orders if order.placed_on.startswith(last_month)] == ["paid"]
    assert max(order.placed_on for order in orders) <= today.isoformat()
