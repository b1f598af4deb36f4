"""The host fills some arguments, so that a tool knows who is calling and which call this is."""

import asyncio
from contextlib import nullcontext
from operator import attrgetter
from typing import Annotated

import pytest
from langchain_core.tools import InjectedToolArg, InjectedToolCallId, StructuredTool, ToolException
from langchain_core.tools import tool as langchain_tool
from langchain_mcp_adapters.tools import load_mcp_tools
from mcp.server.fastmcp import FastMCP
from mcp.shared.memory import create_connected_server_and_client_session as connect
from pydantic import BaseModel

from surefoot import Context, DefinitionError, Reading, Refuse, Slot, tool
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat

OWN = {"account": lambda ctx: f"ACC-{ctx.user_id}"}


def described(function, name="credit", **types):
    """A tool that has only a JSON Schema, in which every argument is required."""
    properties = {k: {"type": v} if isinstance(v, str) else v for k, v in types.items()}
    schema = {"type": "object", "properties": properties, "required": list(types)}
    return StructuredTool(name=name, description="Do it.", args_schema=schema, func=function)


def asks(name="credit", **slots):
    return lambda text, state: Reading(intent=name, slots=slots)


@pytest.mark.parametrize("source", ["plain", "langchain", "injected", "schema", "mcp"])
async def test_a_model_can_neither_see_nor_set_a_supplied_argument(build, source):
    paid, server = [], FastMCP("billing", log_level="CRITICAL")

    def credit(account: str, amount: int) -> None:
        """Credit an account."""
        paid.append((account, amount))

    @langchain_tool("credit")
    def injected(account: Annotated[str, InjectedToolArg], amount: int) -> None:
        """Credit an account."""
        credit(account, amount)

    server.add_tool(credit)
    async with connect(server._mcp_server) as session:
        foreign = {
            "plain": credit,
            "langchain": langchain_tool(credit),
            "injected": injected,
            "schema": described(credit, account="string", amount="integer"),
            "mcp": (await load_mcp_tools(session))[0],
        }[source]
        steps = [call("credit", account="other", amount=5), call("credit", amount=5), "Okay."]
        model = ScriptedModel(steps)
        chat = Chat(build([tool(foreign, supply=OWN)], model=model, embeddings=None))
        asked = await chat.say("put 5 on the account called other")
        done = await chat.confirm()
    assert (asked.pending.args, paid) == ({"amount": 5}, [("ACC-u1", 5)])
    assert "ACC-u1" not in f"{asked} {done} {model.prompts} {await chat.agent.history('s')}"
    assert (await chat.agent.replay("s")).diff == ""
    assert len(paid) == 1


async def test_rules_choices_quotes_and_checks_take_a_supplied_argument_by_name(build):
    given = {}

    def noting(role, answer):
        def note(account):
            given[role] = account
            return answer

        return note

    async def look_up(ctx):
        return ctx.deps[ctx.user_id]

    @tool(
        supply={"account": look_up},
        rules=[noting("rule", None)],
        quote=noting("quote", 2),
        verify=noting("verify", True),
    )
    async def credit(account: str, plan: Annotated[str, Slot(choices=noting("choices", ["a"]))]):
        given["tool"] = account

    accounts = nullcontext({"u1": "A7"})
    chat = Chat(build([credit], understanding=asks(plan="a"), deps=lambda user: accounts))
    assert (await chat.say("go ahead with it", "yes")).receipts
    assert given == dict.fromkeys(["rule", "quote", "verify", "choices", "tool"], "A7")


async def test_needs_and_undo_get_their_own_supplied_arguments(build):
    calls = []

    def step(name, result=None, **options):
        def function(account: str):
            calls.append((name, account))
            return result

        return tool(function, name=name, supply=OWN, **options)

    tools = [
        step("look", "open", read_only=True),
        step("hold", needs=["look"], undo="free"),
        step("free"),
        step("ship", Refuse("none_left")),
    ]
    model = ScriptedModel([call("hold"), call("ship"), "Sorry."], repeat=True)
    await Chat(build(tools, model=model, embeddings=None)).say("sort it out", "yes", "yes", "yes")
    assert calls == [(name, "ACC-u1") for name in ("look", "hold", "ship", "free")]


@pytest.mark.parametrize("supplier", [lambda ctx: ctx.context["account"], lambda ctx: None])
async def test_a_write_whose_supplier_fails_is_not_sent(build, supplier):
    paid = []
    foreign = described(lambda account: paid.append(account), account="string")
    chat = Chat(build([tool(foreign, supply={"account": supplier})], understanding=asks()))
    turn = await chat.say("go ahead with it", "yes")
    assert (paid, turn.receipts, await chat.agent.inbox()) == ([], [], [])


async def test_a_supplied_value_takes_its_schemas_type_and_stays_out_of_errors(build):
    def balance(**given):
        raise ToolException(f"no account for {given}")

    foreign = described(balance, "balance", **{"X-User": "integer"})
    wrapped = tool(foreign, read_only=True, supply={"X-User": lambda ctx: "90210"})
    model = ScriptedModel([call("balance"), "Sorry."], repeat=True)
    await Chat(build([wrapped], model=model, embeddings=None)).say("what have I got left?")
    assert "[hidden]}" in str(model.prompts)
    assert "90210" not in str(model.prompts)


@pytest.mark.parametrize(
    ("name", "supply"),
    [
        ("idempotency_key", {}),
        ("Idempotency-Key", {}),
        ("request", {"request": lambda ctx: f"desk-{ctx.idempotency_key}"}),
        ("request", {"request": attrgetter("idempotency_key")}),
    ],
)
async def test_a_retry_carries_the_first_trys_key(build, name, supply):
    keys = []

    def credit(**given):
        keys.append(given[name])
        if len(keys) == 1:
            raise asyncio.IncompleteReadError(b"", 1)

    wrapped = tool(described(credit, **{name: "string"}), supply=supply, idempotent=True)
    turn = await Chat(build([wrapped], understanding=asks())).say("go ahead with it", "yes")
    assert keys == [keys[0]] * 2
    assert keys[0].endswith(turn.receipts[0].id)


def test_idempotent_needs_a_way_to_pass_the_key(build):
    def keyless(account: str):
        """Credit."""

    def knows_the_user(user_id: Annotated[str, InjectedToolArg]):
        """Credit."""

    def keyed(call_id: Annotated[str, InjectedToolCallId]):
        """Credit."""

    for function, options in [
        (keyless, {}),
        (langchain_tool(keyless), {}),
        (langchain_tool(keyless), {"supply": OWN}),
        (langchain_tool(knows_the_user), {}),
    ]:
        with pytest.raises(DefinitionError, match=r"ctx\.idempotency_key.*'naturally'"):
            build([tool(function, idempotent=True, **options)])
        build([tool(function, idempotent="naturally", **options)])
    build([tool(langchain_tool(keyed), idempotent=True)])


class Query(BaseModel):
    user_id: str


@pytest.mark.parametrize(
    "types",
    [
        {"user_id": "string"},
        {"userId": "integer"},
        {"query": Query.model_json_schema()},
        {"queries": {"type": "array", "items": Query.model_json_schema()}},
    ],
    ids=lambda types: next(iter(types)),
)
def test_a_wrapped_tool_may_not_leave_its_user_to_a_model(build, types):
    foreign, (name,) = described(print, **types), types
    for rules in ([], [lambda ctx: None], [lambda **everything: None]):
        with pytest.raises(DefinitionError, match=rf"another user.*rules=\[lambda {name}: None\]"):
            build([tool(foreign, read_only=True, rules=rules)])
    build([tool(foreign, supply={name: attrgetter("user_id")})])


def test_a_rule_or_choices_may_guard_the_user(build):
    @langchain_tool
    def among_family(user_id: Annotated[str, Slot(choices=lambda ctx: [ctx.user_id])]):
        """Look."""

    build(
        [tool(among_family), tool(described(print, user_id="string"), rules=[lambda user_id: None])]
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"supply": {"acount": str}}, "names 'acount', but the tool's arguments are: account"),
        ({"supply": {"account": "A7"}}, "needs a function of ctx"),
        ({"supply": {"account": lambda: "A7"}}, "needs a function of ctx"),
        ({"supply": ["account"]}, "must be a mapping"),
        ({"supply": OWN, "confirm": "Credit {account}?"}, "uses {account}"),
        ({"supply": OWN, "needs": ["check"]}, "supply it to 'check' too"),
    ],
)
@pytest.mark.parametrize("wrap", [langchain_tool, lambda function: function])
def test_a_mistake_in_supply_is_named(build, wrap, options, cause):
    def credit(account: str):
        """Credit."""

    @tool(read_only=True)
    def check(ctx: Context, account: str): ...

    with pytest.raises(DefinitionError, match=cause):
        build([tool(wrap(credit), **options), check])
