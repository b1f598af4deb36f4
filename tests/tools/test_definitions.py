"""Mistakes in a definition fail when the agent is built, with the cause in the message."""

import socket
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from langchain_core.tools import StructuredTool

from surefoot import Agent, Context, DefinitionError, Limits, Slot, tool
from surefoot.tools.compile import compile_tool


@dataclass
class Paid:
    number: int


def refund(order_id: str, amount: int) -> Paid:
    return Paid(1)


def lookup(order_id: str) -> dict:
    return {"id": order_id}


def search(words: str) -> list:
    return []


def price() -> Paid:
    return Paid(1)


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
    ([tool(refund, quote=price, confirm="{quote.numbr}?")], "which the quote lacks"),
    ([tool(refund, confirm="Refund {amount!z}?")], "Unknown conversion"),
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


class Points(int):
    def __format__(self, spec):
        return f"{int(self)} {spec}"


@dataclass
class Booked:
    fee: Decimal | None
    extras: dict

    @property
    def points(self):
        return Points(1)


def book(room: str, amount: Annotated[Decimal, Slot()], day: date, beds: list[int]) -> Booked: ...


@pytest.mark.parametrize(
    "field",
    [
        "{amount:zz}",
        "{amount:d}",
        "{room:zz}",
        "{day:.2f}",
        "{beds:>5}",
        "{quote.number:s}",
        "{result.fee:%d %b}",
        "{result.extras.tax:zz}",
    ],
)
def test_a_format_spec_that_its_value_cannot_take_is_named(field):
    with pytest.raises(DefinitionError, match="no format spec") as raised:
        Agent([tool(book, quote=price, reply=field)], db=":memory:")
    assert field in str(raised.value)


def test_a_format_spec_that_may_fit_is_let_through():
    fitting = (
        "{amount:,.2f} {amount!s:.3s} {amount:>{beds[0]}} {room:>8} {room:.2f} {day:%d %b} "
        "{beds[0]:02d} {result.points:stars} {result.extras.tax:.1%} {result.extras.due:%x}"
    )
    Agent([tool(book, reply=fitting)], db=":memory:")


def mcp_tool(**properties):
    schema = {"type": "object", "properties": properties}
    return StructuredTool(name="send", description="Send.", args_schema=schema, func=print)


@pytest.mark.parametrize(
    "kind", [{"enum": ["air"]}, {"anyOf": [{"type": "string"}, {"type": "null"}]}, {"type": "null"}]
)
def test_a_model_is_told_the_description_of_an_mcp_tools_argument(kind):
    contract = compile_tool(tool(mcp_tool(by=kind | {"description": "How it goes."})))
    told = contract.schema["function"]["parameters"]["properties"]["by"]
    assert told["description"] == "How it goes."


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
