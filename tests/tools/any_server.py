"""A server for MCP 1 or 2, with schemas and results that no generator would have written."""

import asyncio
import json
from importlib.metadata import version

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

IS_MCP_2 = not version("mcp").startswith("1.")
TEXT, NUMBER = {"type": "string"}, {"type": "number"}
PAIR = {"type": "object", "properties": {"a": TEXT}, "required": ["a"]}
NAMES = ["_id", "id", "from", "reply-to", "reply_to", "$filter", "2fa", "result", "ctx", "json"]
NAMES += ["model_config", "model_dump", "config", "self", "callbacks", "run_manager", "名字"]


def taking(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


# Each tool's schema, arguments that it allows, and arguments that it does not.
TOOLS = {
    "numeric_id": (taking(order_id=NUMBER), {"order_id": 1001}, {"order_id": "PO1"}),
    "long_id": (taking(orderId=NUMBER), {"orderId": 9007199254740993}, {}),
    "fraction": (taking(a=NUMBER | {"maximum": 3}), {"a": 2.5}, {"a": 4}),
    "either": (taking(a={"type": ["number", "string"]}), {"a": "PO1001"}, {"a": []}),
    "either_number": (taking(a={"anyOf": [NUMBER, TEXT]}), {"a": 7}, {"a": None}),
    "either_digits": (taking(a={"anyOf": [NUMBER, TEXT]}), {"a": "007"}, {}),
    "bounds": (
        taking(a={"type": ["string", "integer", "null"], "minimum": 0.5, "maxLength": 3}),
        {"a": "abc"},
        {"a": 0},
    ),
    "null": (taking(a={"type": ["string", "null"]}), {"a": None}, {}),
    "long_pattern": (taking(a=TEXT | {"pattern": r"^[\w\s]{1,1000}$"}), {"a": "x y"}, {"a": "!"}),
    "backreference": (taking(a=TEXT | {"pattern": r"^(.)\1$"}), {"a": "xx"}, {"a": "xy"}),
    "letters": (taking(a=TEXT | {"pattern": r"^\p{L}+$"}), {"a": "é"}, {"a": "1"}),
    "javascript": (taking(a=TEXT | {"pattern": r"^(?!x)\p{L}[^]$"}), {"a": "é\n"}, {"a": 1}),
    "titled": (taking(a={"oneOf": [{"const": "x"}, {"const": "y"}]}), {"a": "y"}, {"a": "z"}),
    "enum_of_objects": (taking(a={"enum": [{"b": 1}, [2]]}), {"a": [2]}, {}),
    "tuple": (
        taking(a={"type": "array", "prefixItems": [TEXT], "items": NUMBER}),
        {"a": ["x", 1]},
        {"a": "x"},
    ),
    "anything": (taking(a=True), {"a": {"b": [1]}}, {}),
    "undescribed": ({"type": "object", "required": ["a"]}, {"a": 1}, {}),
    "all_of": ({"type": "object", "allOf": [PAIR, taking(b=NUMBER)]}, {"a": "x", "b": 1}, {"b": 1}),
    "one_of": ({"type": "object", "oneOf": [PAIR, taking(b=NUMBER)]}, {"b": 1}, {"c": 1}),
    "anchor": (
        taking(a={"$ref": "#pair"}) | {"$defs": {"p": PAIR | {"$anchor": "pair"}}},
        {"a": {"a": "x"}},
        {"a": {}},
    ),
    "recursive": (
        {"type": "object", "properties": {"a": {"$ref": "#"}}},
        {"a": {"a": {"a": {}}}},
        {"a": 1},
    ),
    "nested_names": (taking(a=taking(_id=NUMBER)), {"a": {"_id": 1001}}, {"a": {}}),
    "names": (taking(**dict.fromkeys(NAMES, TEXT)), {n: f"v{i}" for i, n in enumerate(NAMES)}, {}),
    "billing.v2.credit": (PAIR, {"a": "x"}, {}),
}
OTHERS = {"give": taking(value=TEXT), "ask": taking(how=TEXT), "deploy": taking(runtime=TEXT)}


def listed():
    schemas = {name: schema for name, (schema, _, _) in TOOLS.items()} | OTHERS
    return [types.Tool(name=name, inputSchema=schema) for name, schema in schemas.items()]


def called(name, arguments):
    if name == "ask" and arguments["how"] == "form":
        form = types.ElicitRequestFormParams(message="Card or voucher?", requestedSchema=PAIR)
        return types.InputRequiredResult(input_requests={"q": types.ElicitRequest(params=form)})
    if name == "ask":
        from mcp.shared.exceptions import UrlElicitationRequiredError

        link = {"message": "Sign in.", "url": "https://example.com/in", "elicitationId": "e"}
        raise UrlElicitationRequiredError([types.ElicitRequestURLParams(mode="url", **link)])
    value = json.loads(arguments["value"]) if name == "give" else {"got": json.dumps(arguments)}
    text = types.TextContent(type="text", text="Done.")
    return types.CallToolResult(content=[text], structuredContent=value)


async def serve():
    async def list_tools(*_):
        return types.ListToolsResult(tools=listed())

    async def call_1(name, arguments):
        return called(name, arguments)

    async def call_2(ctx, params):
        return called(params.name, params.arguments)

    if IS_MCP_2:
        server = Server("any", on_list_tools=list_tools, on_call_tool=call_2)
    else:
        server = Server("any")
        server.list_tools()(list_tools)
        server.call_tool(validate_input=False)(call_1)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    asyncio.run(serve())
