"""Any valid MCP tool can be called. These use a real server, of whichever MCP is installed."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import pytest_asyncio
from pydantic import ValidationError

from surefoot import Agent, DefinitionError, Refuse, tool
from surefoot.testing import ScriptedModel, call
from surefoot.tools.compile import compile_tool
from tests.shop import Chat
from tests.tools import any_server
from tests.tools.any_server import IS_MCP_2, TOOLS

pytestmark = pytest.mark.asyncio(loop_scope="module")
only_mcp_2 = pytest.mark.skipif(not IS_MCP_2, reason="needs MCP 2: .ci/versions installs it")


@asynccontextmanager
async def connected():
    if IS_MCP_2:
        from langchain.mcp import MCPAdapter

        async with MCPAdapter(Path(any_server.__file__)) as adapter:
            yield await adapter.list_tools()
    else:
        from langchain_mcp_adapters.client import MultiServerMCPClient
        from langchain_mcp_adapters.tools import load_mcp_tools

        server = {"transport": "stdio", "command": sys.executable, "args": [any_server.__file__]}
        async with MultiServerMCPClient({"any": server}).session("any") as session:
            yield await load_mcp_tools(session)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def mcp():
    tools, done = asyncio.get_running_loop().create_future(), asyncio.Event()

    async def hold():  # A connection must close in the task that opened it.
        async with connected() as found:
            tools.set_result({each.name: each for each in found})
            await done.wait()

    holding = asyncio.create_task(hold())
    await asyncio.wait([tools, holding], return_when=asyncio.FIRST_COMPLETED)
    yield tools.result() if tools.done() else holding.result()
    done.set()
    await holding


async def planned(wrapped, args, said=None):
    """The turn in which a model's call ends, and the model."""
    model = ScriptedModel([call(wrapped.name, **args), "Anything else?"])
    async with Agent([wrapped], db=":memory:", model=model, embeddings=None) as agent:
        chat = Chat(agent)
        turn = await chat.say(said or f"Please see to {list(args.values())}")
        return await chat.confirm() if turn.pending else turn, model


async def chatted(foreign, *texts):
    """The last turn of a request for the tool, with no model."""
    wrapped = tool(foreign, examples=["see to it"])
    async with Agent([wrapped], db=":memory:", embeddings=None) as agent:
        return await Chat(agent).say("see to it", *texts)


def received(turn):
    (receipt,) = turn.receipts
    return json.dumps(json.loads(receipt.result["got"]), sort_keys=True)


@pytest.mark.parametrize("name", TOOLS)
async def test_the_server_gets_exactly_what_its_schema_allows(mcp, name):
    _, allowed, forbidden = TOOLS[name]
    turn, _ = await planned(tool(mcp[name]), allowed)
    assert received(turn) == json.dumps(allowed, sort_keys=True)
    with pytest.raises(ValidationError):
        compile_tool(tool(mcp[name])).final(forbidden)


@pytest.mark.parametrize(
    ("name", "typed"),
    [("numeric_id", "1001"), ("long_id", "9007199254740993"), ("either", "PO1001")],
)
async def test_a_customer_can_type_a_numeric_id_or_a_union(mcp, name, typed):
    assert received(await chatted(mcp[name], typed, "yes")) == json.dumps(TOOLS[name][1])


async def test_a_numeric_id_must_come_from_the_customer_however_a_model_writes_it(mcp):
    given, _ = await planned(tool(mcp["long_id"]), {"orderId": 1001.0}, "Please see to 1001")
    made_up, _ = await planned(tool(mcp["long_id"]), {"orderId": 1002}, "Please see to 1001")
    assert (received(given), made_up.receipts) == ('{"orderId": 1001}', [])


async def test_rules_and_suppliers_know_arguments_by_their_python_names(mcp):
    seen = []

    def rule(_id, from_, arg_reply_to, result_):
        seen.append((_id, from_, arg_reply_to, result_))
        return Refuse("no")

    args = {name: value for name, value in TOOLS["names"][1].items() if name != "from"}
    await planned(tool(mcp["names"], rules=[rule], supply={"from_": lambda ctx: "shop"}), args)
    assert seen == [("v0", "shop", "v3", "v7")]


async def test_an_argument_is_never_lost_to_the_adapter(mcp):
    if IS_MCP_2:
        assert received(await chatted(mcp["deploy"], "node", "yes")) == '{"runtime": "node"}'
    else:
        with pytest.raises(DefinitionError, match="'runtime'"):
            tool(mcp["deploy"])


@only_mcp_2
@pytest.mark.parametrize("value", [["c1"], [], "c1", "", 0, 1.5, True, {"id": "c1"}], ids=repr)
async def test_structured_content_may_be_any_json(mcp, value):
    turn, _ = await planned(tool(mcp["give"]), {"value": json.dumps(value)})
    assert [receipt.result for receipt in turn.receipts] == [value]


@pytest.mark.parametrize("how", [pytest.param("form", marks=only_mcp_2), "link"])
async def test_a_servers_question_is_a_refusal_and_a_person_is_offered(mcp, how):
    turn = await chatted(mcp["ask"], how, "yes")
    assert (turn.receipts, turn.pending) == ([], None)
    assert "I have not gone ahead" in turn.text
    assert (await chatted(mcp["ask"], how, "yes", "yes")).pending.kind == "handoff"


@only_mcp_2
async def test_a_model_reads_the_servers_question_and_the_customer_does_not(mcp):
    turn, model = await planned(tool(mcp["ask"], read_only=True), {"how": "form"})
    assert "Card or voucher?" in str(model.prompts[-1])
    assert "voucher" not in turn.text
