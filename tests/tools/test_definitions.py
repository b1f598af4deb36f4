"""Mistakes in a definition fail when the agent is built, with the cause in the message."""

import socket
from dataclasses import dataclass
from typing import Annotated, Literal

import pytest

from surefoot import Agent, Context, DefinitionError, Limits, Slot, tool


@dataclass
class Paid:
    number: int


def refund(order_id: str, amount: int) -> Paid:
    return Paid(1)


def lookup(order_id: str) -> dict:
    return {"id": order_id}


def search(words: str) -> list:
    return []


def delivered(order):
    return None


def untyped(order_id): ...
def starred(*order_ids: str): ...
def misnamed(context: Context): ...
def unpicklable(connection: socket.socket): ...
def bad_pattern(order_id: Annotated[str, Slot(pattern="PO(")]): ...
def bad_choices(order_id: Annotated[str, Slot(choices=lambda customer: {})]): ...
def wants_result(result): ...
def stray(size: Annotated[Literal["S"], Slot(choices=["M"])]): ...
def misplaced(order_id: str = Slot()): ...


READ = tool(lookup, read_only=True)
MISTAKES = [
    ([refund], "decorate its function with @tool"),
    ([], "at least one tool"),
    ([tool(refund), tool(refund)], "two tools are named 'refund'"),
    (
        [tool(refund, rules=[delivered])],
        "takes 'order', but the tool's arguments are: order_id, amount",
    ),
    ([tool(refund, rules=[lambda result: None])], "takes 'result'"),
    ([tool(refund, rules=[lambda quote: None])], "takes 'quote'"),
    ([tool(refund, rules=delivered)], "needs a list for rules"),
    ([tool(refund, rules=["delivered"])], "must be a function"),
    ([tool(refund, readonly=True)], "did you mean 'read_only'"),
    ([tool(refund, read_only="no")], "True or False"),
    ([tool(refund, timeout=0)], "positive number of seconds"),
    ([tool(refund, examples="refund me")], "list of phrases"),
    ([tool(refund, confirm="Refund {amout}?")], "uses {amout}"),
    ([tool(refund, confirm={"zh": "退款 {result}？"})], "uses {result}"),
    ([tool(refund, confirm="Refund {amount?")], "not a valid template"),
    ([tool(refund, reply="Paid: {result.numbr}")], "which the result lacks"),
    ([tool(refund, needs=["lookup"])], "the agent's tools are: refund"),
    ([tool(refund, needs=["lookup"]), tool(lookup, needs=["refund"])], "in a circle"),
    ([tool(refund, backup=READ), READ], "only a read may have a backup"),
    ([tool(refund, undo=READ), READ], "must be a write"),
    ([tool(lookup, read_only=True, undo="refund"), tool(refund)], "only for writes"),
    (
        [tool(lookup, read_only=True, backup="search"), tool(search, read_only=True)],
        "nothing would supply",
    ),
    ([tool(lambda: None)], "pass name="),
    ([tool(untyped)], "has no type"),
    ([tool(starred)], "can't be passed by name"),
    ([tool(misnamed)], "call it `ctx`"),
    ([tool(unpicklable)], "unusable signature"),
    ([tool(bad_pattern)], "unusable signature"),
    ([tool(bad_choices)], "takes 'customer'"),
    ([tool(misplaced)], "use Annotated"),
    ([tool(stray)], "offer 'M', but its type allows: S"),
    ([tool(wants_result)], "only another tool's undo"),
]


@pytest.mark.parametrize(("tools", "cause"), MISTAKES, ids=[cause for _, cause in MISTAKES])
def test_a_mistake_in_a_tool_is_named(tools, cause):
    with pytest.raises(DefinitionError) as raised:
        Agent(tools, db=":memory:")
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"db": "mysql://host/db"}, "postgresql://"),
        ({"model": "gpt"}, "chat model"),
        ({"deps": object()}, "deps must be a function"),
        ({"limits": {"max_steps": 3}}, "must be a Limits"),
        ({"languages": ["en", "xx"]}, "neither a pack's folder"),
        ({"wording": {"greeting": "Hi"}}, "no key 'greeting'"),
        ({"wording": {"greet": "Hi {name}"}}, "uses {name}"),
        ({"limits": Limits(max_session_cost=1)}, "needs prices"),
    ],
)
def test_a_mistake_in_an_agent_is_named(options, cause):
    with pytest.raises(DefinitionError) as raised:
        Agent([READ], **{"db": ":memory:"} | options)
    assert cause in str(raised.value)


def test_bad_limits_are_named():
    with pytest.raises(DefinitionError, match="max_steps"):
        Limits(max_steps=0)


def test_a_tool_is_still_a_plain_function():
    assert READ("PO1") == {"id": "PO1"}
