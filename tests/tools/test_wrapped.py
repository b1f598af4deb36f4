"""A wrapped LangChain or MCP tool behaves as its function would unwrapped."""

import sys
import threading
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import pytest
import pytest_asyncio
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, InjectedToolArg, InjectedToolCallId, Tool, ToolException
from langchain_core.tools import tool as langchain_tool
from langchain_mcp_adapters.client import MultiServerMCPClient
from langgraph.prebuilt import InjectedState, ToolRuntime
from langgraph.types import Command
from pydantic import BaseModel, ValidationError

from surefoot import Context, DefinitionError, Reading, Refuse, Slot, tool
from surefoot.tools.compile import compile_tool
from surefoot.tools.verdicts import ReportedError
from tests.shop import Chat


class Paid(BaseModel):
    success: bool


@dataclass
class Card:
    last_four: str


@pytest.fixture
def run(build):
    """Ask for one tool with these slots, and confirm it if it is a write."""

    async def run(wrapped, session="s", **slots):
        reading = Reading(intent=wrapped.name, slots=slots)
        chat = Chat(build([wrapped], understanding=lambda text, state: reading), session, session)
        turn = await chat.say("go ahead with it")
        return await chat.confirm() if turn.pending and turn.pending.kind == "confirm" else turn

    return run


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def mcp():
    script = str(Path(__file__).with_name("billing_server.py"))
    server = {"transport": "stdio", "command": sys.executable, "args": [script]}
    return {found.name: found for found in await MultiServerMCPClient({"b": server}).get_tools()}


@pytest.mark.parametrize(
    "result",
    [
        {"success": False, "amount": Decimal(5)},
        Paid(success=False),
        Paid(success=True),
        Refuse("closed", "The account is closed."),
        False,
        None,
        ["1000", "1001"],
        "0071e3",
        "1000",
        [{"type": "text", "text": "a record that looks like a content block"}],
    ],
    ids=repr,
)
async def test_a_result_means_the_same_wrapped_and_unwrapped(run, result):
    def pay():
        """Pay."""
        return result

    native, wrapped = await run(tool(pay), "a"), await run(tool(langchain_tool(pay)), "b")
    assert (wrapped.status, wrapped.text) == (native.status, native.text)
    assert [r.result for r in wrapped.receipts] == [r.result for r in native.receipts]


@pytest.mark.parametrize(
    ("result", "form"),
    [
        ('{"success": false}', "content"),
        (ToolMessage("no funds", tool_call_id="1", status="error"), "content"),
        (Command(update={"paid": True}), "content"),
        (("Handled.", {"status": "declined"}), "content_and_artifact"),
    ],
)
async def test_a_failure_in_langchains_own_forms_gets_no_receipt(run, result, form):
    @langchain_tool(response_format=form)
    async def pay():
        """Pay."""
        return result

    turn = await run(tool(pay))
    assert (turn.receipts, turn.pending.kind) == ([], "unknown_outcome")


async def test_the_return_type_trims_the_result_and_slots_are_kept(run):
    @langchain_tool
    def add_card(name: Annotated[str, Slot(ask="Whose card?")]) -> Card:
        """Add a card."""
        return {"last_four": "4242", "number": "4242424242424242"}

    assert (await run(tool(add_card), "a")).text == "Whose card?"
    assert (await run(tool(add_card), "b", name="Li")).receipts[0].result == {"last_four": "4242"}


async def test_sync_tools_of_every_class_run_in_surefoots_threads_and_can_be_awaited(run):
    class Subclassed(BaseTool):
        name: str = "subclassed"
        description: str = "Name the thread."

        def _run(self, tool_input: str):
            return threading.current_thread().name

    single = Tool("single", lambda text: threading.current_thread().name, "Name the thread.")
    for foreign in (Subclassed(), single):
        turn = await run(tool(foreign), foreign.name, tool_input="x")
        assert turn.receipts[0].result == "surefoot-tool"
        assert await tool(foreign)(tool_input="x") == "surefoot-tool"


async def test_injected_arguments_come_from_the_context_and_never_from_the_customer(run):
    @langchain_tool
    def pay(
        amount: Decimal,
        user_id: Annotated[str, InjectedToolArg],
        call_id: Annotated[str, InjectedToolCallId],
        runtime: ToolRuntime[Context],
        region: Annotated[str, InjectedToolArg] = "eu",
    ) -> dict:
        """Pay."""
        return {"got": [amount, user_id, call_id, runtime.context.session_id, region]}

    assert list(compile_tool(tool(pay)).parameters) == ["amount"]
    (receipt,) = (await run(tool(pay), "mei", amount=5, user_id="other")).receipts
    assert receipt.result == {"got": ["5", "mei", receipt.id, "mei", "eu"]}


@pytest.mark.parametrize("kind", [Annotated[dict, InjectedState], ToolRuntime[Card]])
def test_an_injected_argument_that_cannot_be_supplied_is_refused_at_once(kind):
    def pay(extra: kind):
        """Pay."""

    with pytest.raises(DefinitionError, match="injected argument 'extra'"):
        tool(langchain_tool(pay))


@pytest.mark.parametrize(
    ("handler", "text"),
    [
        (False, "no funds"),
        (True, "no funds"),
        ("Later.", "Later."),
        (lambda e: f"{e}!", "no funds!"),
    ],
)
async def test_an_error_keeps_the_words_that_its_author_chose(handler, text):
    @langchain_tool
    def pay():
        """Pay."""
        raise ToolException("no funds")

    pay.handle_tool_error = handler
    with pytest.raises(ReportedError) as raised:
        await tool(pay)()
    assert str(raised.value) == text


@pytest.mark.parametrize(
    ("name", "args", "result"),
    [
        ("invoices", {"count": 0}, []),
        ("invoices", {"count": 1}, ["7000"]),
        ("untyped_invoices", {}, [{"id": "7000"}, {"id": "7001"}]),
        ("parcel_code", {}, "0071e3"),
        ("total", {}, {"result": 12}),
    ],
)
async def test_an_mcp_result_is_what_the_servers_function_returned(mcp, name, args, result):
    assert await tool(mcp[name], read_only=True)(**args) == result


@pytest.mark.parametrize(("where", "receipts"), [("structured", 0), ("block", 0), ("nowhere", 1)])
async def test_an_mcp_write_has_failed_if_any_part_says_so(mcp, run, where, receipts):
    assert len((await run(tool(mcp["pay"]), where=where)).receipts) == receipts


async def test_references_in_an_mcp_schema_are_checked_and_asked_for(mcp, run):
    ship = tool(mcp["ship"])
    contract = compile_tool(ship)
    assert [p.kind for p in contract.parameters.values()] == ["enum", "object", "date", "money"]
    good = {"speed": "express", "to": {"town": "Hull"}, "day": "2030-05-01", "fee": "4.50"}
    for bad in ({"speed": "warp"}, {"to": {"floor": 2}}, {"fee": 0}):
        with pytest.raises(ValidationError):
            contract.final(good | bad)
    assert (await run(ship, **good)).receipts[0].result == "express to Hull on 01 May for 4.50"
