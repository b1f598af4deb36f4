"""A tiny MCP server, for `mcp_tools.py` to wrap."""

from mcp.server.fastmcp import FastMCP

server = FastMCP("billing", log_level="ERROR")
ACCOUNTS = {"u1": ["A123", "A124"]}


@server.tool()
def credit(user_id: str, account_id: str, amount: float, note: str | None = None) -> dict:
    """Credit one of a user's accounts."""
    if account_id not in ACCOUNTS.get(user_id, ()):
        raise LookupError("no such account")
    return {"account_id": account_id, "credited": amount}


if __name__ == "__main__":
    server.run()
