"""An MCP server's tool behind Surefoot's rules. Any LangChain tool is wrapped the same way."""

import sys
from pathlib import Path

from langchain_mcp_adapters.client import MultiServerMCPClient

from surefoot import Agent, Refuse, tool


def modest(amount: float) -> Refuse | None:
    return Refuse("too_much", "I can credit at most 50.") if amount > 50 else None


async def build_agent(db: str) -> Agent:
    server = str(Path(__file__).with_name("mcp_server.py"))
    client = MultiServerMCPClient(
        {"billing": {"transport": "stdio", "command": sys.executable, "args": [server]}}
    )
    (credit,) = await client.get_tools()
    # It counts as a write, and so needs confirmation, unless you pass read_only=True.
    wrapped = tool(
        credit,
        supply={"user_id": lambda ctx: ctx.user_id},  # No model or customer can name another.
        rules=[modest],
        examples=["credit my account", "add a credit"],
    )
    return Agent([wrapped], db=db)
