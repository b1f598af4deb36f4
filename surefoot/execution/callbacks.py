"""Telling the host's LangChain callbacks of a tool call, as a LangChain tool would."""

from collections.abc import Awaitable, Callable

from langchain_core.runnables.config import ensure_config, get_async_callback_manager_for_config
from langchain_core.tools import ToolException

from surefoot.jsonable import canonical
from surefoot.state import Args, Outcome


async def reported(tool: str, args: Args, send: Callable[[], Awaitable[Outcome]]) -> Outcome:
    """Send a call between `on_tool_start` and `on_tool_end`, or `on_tool_error`."""
    manager = get_async_callback_manager_for_config(ensure_config())
    if not manager.handlers:
        return await send()
    report = await manager.on_tool_start({"name": tool}, canonical(args), name=tool, inputs=args)
    outcome = await send()
    if outcome.status == "failed":
        await report.on_tool_error(ToolException(outcome.code))
    else:
        await report.on_tool_end(outcome.result if outcome.status == "ok" else outcome.code)
    return outcome
