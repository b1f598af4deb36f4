"""What a LangChain or MCP tool returns or raises, in Surefoot's own terms."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.messages.tool import ToolOutputMixin
from langchain_core.tools import BaseTool, ToolException
from langgraph.errors import GraphInterrupt
from pydantic_core import to_jsonable_python

from surefoot.jsonable import leaves
from surefoot.tools.results import reports_failure
from surefoot.tools.verdicts import InputRequired, ReportedError

_URL_ELICITATION_REQUIRED = -32042


def result_of(foreign: BaseTool, returned: Any, write: bool) -> Any:
    artifact = None
    if foreign.response_format == "content_and_artifact":
        returned, artifact = returned
    if isinstance(returned, ToolMessage):
        if returned.status == "error":
            raise ReportedError(returned.text)
        returned, artifact = returned.content, returned.artifact
    elif isinstance(returned, ToolOutputMixin):
        raise TypeError("it returned a LangGraph Command, which Surefoot can't apply")
    elif foreign.response_format == "content":
        return _parsed(returned)

    is_blocks = isinstance(returned, list) and all(map(_is_block, returned))
    parts = [_block_value(block) for block in returned] if is_blocks else [_parsed(returned)]
    result = parts if len(parts) > 1 else next(iter(parts), None)
    if isinstance(artifact, dict) and "structured_content" in artifact:
        artifact = artifact["structured_content"]
        # MCP puts a result that is not an object under this key, and leaves its text bare.
        is_boxed = (
            isinstance(artifact, dict) and list(artifact) == ["result"] and artifact != result
        )
        result = artifact = _parsed(artifact["result"]) if is_boxed else artifact
    # A write has failed if any part of its answer says so.
    failures = (part for part in (result, artifact, *parts) if reports_failure(part, write=True))
    return next(failures, result) if write else result


def _is_block(item: Any) -> bool:
    return isinstance(item, dict) and "type" in item


def _block_value(block: dict[str, Any]) -> Any:
    if block["type"] == "text":
        return _parsed(block["text"])
    return {key: value for key, value in block.items() if key not in ("id", "base64")}


def _parsed(value: Any) -> Any:
    """Read text that is JSON. Text that looks like a number stays text, since it may be an id."""
    if isinstance(value, str):
        with suppress(ValueError):
            if isinstance(parsed := json.loads(value), dict | list | bool):
                return parsed
    return value


@contextmanager
def hiding(supplied: Collection[str], given: Mapping[str, Any]) -> Iterator[None]:
    """A model reads a reported error, and a server's error often quotes what it was sent."""
    try:
        yield
    except ReportedError as error:
        text = str(error)
        for name in supplied:
            for value in leaves(to_jsonable_python(given.get(name), fallback=str)):
                if value:
                    text = re.sub(
                        rf"(?<!\w){re.escape(str(value))}(?!\w)", "[hidden]", text, flags=re.A
                    )
        raise type(error)(text) from error.__cause__


@contextmanager
def reporting_questions() -> Iterator[None]:
    """Know the two answers by which an MCP server says that it needs input before it acts."""
    try:
        yield
    except Exception as error:
        cause: Any = error
        while isinstance(cause, ExceptionGroup) and len(cause.exceptions) == 1:
            cause = cause.exceptions[0]
        if isinstance(cause, GraphInterrupt):
            match cause.args[0][0].value:
                case {"type": "mcp_elicitation", "requests": requests}:
                    raise InputRequired(" ".join(each["message"] for each in requests)) from error
        elif getattr(getattr(cause, "error", None), "code", None) == _URL_ELICITATION_REQUIRED:
            raise InputRequired(str(cause)) from error
        raise


@contextmanager
def reporting_errors(foreign: BaseTool) -> Iterator[None]:
    """A `ToolException` is written for a model, and `handle_tool_error` may reword it."""
    try:
        yield
    except ToolException as error:
        handler = foreign.handle_tool_error
        said: Any = handler(error) if callable(handler) else handler
        text = (
            str(error) if isinstance(said, bool | None) else ToolMessage(said, tool_call_id="").text
        )
        raise ReportedError(str(text)) from error
