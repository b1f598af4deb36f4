"""A tiny MCP server, for `mcp_tools.py` to wrap."""

from mcp.server.fastmcp import FastMCP

server = FastMCP("billing", log_level="ERROR")


@server.tool()
def credit(account_id: str, amount: float, note: str | None = None) -> dict:
    """Credit an account."""
    if account_id == "A0":
        raise LookupError("no such account")
    return {"account_id": account_id, "credited": amount}


if __name__ == "__main__":
    server.run()
