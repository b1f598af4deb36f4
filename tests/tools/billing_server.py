"""An MCP server with the shapes of result and schema that real ones have."""

from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Annotated

from mcp.server.fastmcp import FastMCP
from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel, Field

server = FastMCP("billing", log_level="CRITICAL")


class Speed(StrEnum):
    standard = "standard"
    express = "express"


class Place(BaseModel):
    town: str
    floor: int = 0
    within: "Place | None" = None


@server.tool()
def invoices(count: int) -> list[str]:
    return [str(7000 + number) for number in range(count)]


@server.tool()
def untyped_invoices():
    return [{"id": "7000"}, {"id": "7001"}]


@server.tool()
def parcel_code() -> str:
    return "0071e3"


@server.tool()
def total() -> dict[str, int]:
    return {"result": 12}


@server.tool()
def pay(where: str) -> CallToolResult:
    texts = ["Request handled.", *(['{"ok": false}'] if where == "block" else [])]
    return CallToolResult(
        content=[TextContent(type="text", text=text) for text in texts],
        structuredContent={"success": where != "structured"},
    )


@server.tool()
def find(invoice: str) -> str:
    raise LookupError("Invoice numbers have four digits.")


@server.tool()
def ship(speed: Speed, to: Place, day: date, fee: Annotated[Decimal, Field(gt=0)]) -> str:
    return f"{speed.name} to {to.town} on {day:%d %b} for {fee}"


if __name__ == "__main__":
    server.run()
