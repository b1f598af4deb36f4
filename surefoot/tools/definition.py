"""`@tool`: a function and what its author says about it. The agent checks it when it is built."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from functools import update_wrapper
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    Literal,
    ParamSpec,
    TypeAlias,
    TypedDict,
    TypeVar,
    Unpack,
    overload,
)

from surefoot.text.templates import Text
from surefoot.tools.context import Context
from surefoot.tools.hooks import Function, awaitable
from surefoot.tools.verdicts import Condition

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

    from surefoot.tools.foreign import Wrapped

P = ParamSpec("P")
R = TypeVar("R")

ToolRef: TypeAlias = "str | Tool[..., Any]"


class Options(TypedDict, total=False):
    """The arguments of `@tool`. docs/tools.md describes each."""

    name: str
    read_only: bool
    examples: Sequence[str] | Mapping[str, Sequence[str]]
    not_examples: Sequence[str] | Mapping[str, Sequence[str]]
    label: Text
    rules: Sequence[Function | Condition]
    quote: Function | None
    needs: Sequence[ToolRef]
    valid_for: timedelta | None
    check: Function | None
    verify: Function | None
    recompute: Function | None
    supply: Mapping[str, Callable[[Context], Any]]
    idempotent: bool | Literal["naturally"]
    internal: bool
    fallback: bool
    prepare: Function | None
    needs_consent: bool
    timeout: float | None
    backup: "ToolRef | None"
    undo: "ToolRef | None"
    group: str | None
    fields: Sequence[str]
    confirm: Text | None
    reply: Text | None


class Tool(Generic[P, R]):
    """What `@tool` returns. Calling it calls the bare function, with no rule and no ledger."""

    def __init__(self, function: Callable[P, R], options: Options, scope: Mapping[str, Any]):
        self._bare: Function = function
        self._wrapped: Wrapped | None = None
        if hasattr(self._bare, "tool_call_schema"):
            # The import is here because LangChain's tools are slow to load.
            from surefoot.tools.foreign import wrap

            is_write = not options.get("read_only")
            self._wrapped = wrap(self._bare, options.get("supply", {}), write=is_write)  # type: ignore[arg-type]
            function = self._wrapped.function
            self._bare = awaitable(function)
        update_wrapper(self, function)
        self.name: str = options.get("name") or str(getattr(function, "__name__", ""))
        self._function = function
        self._options = options
        self._scope = scope

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._bare(*args, **kwargs)  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"<tool {self.name}>"


@overload
def tool(function: Callable[P, R], /, **options: Unpack[Options]) -> Tool[P, R]: ...
@overload
def tool(function: "BaseTool", /, **options: Unpack[Options]) -> Tool[..., Any]: ...
@overload
def tool(**options: Unpack[Options]) -> Callable[[Callable[P, R]], Tool[P, R]]: ...
def tool(function: Any = None, /, **options: Unpack[Options]) -> Any:
    """Make a function a tool. Its signature is its contract, and its docstring guides a model.

    A tool is a write, and needs the customer's confirmation, unless `read_only=True`.
    A LangChain tool, or an MCP tool through its adapter, may stand in place of the function.
    """
    frame = inspect.currentframe()
    # Postponed annotations may name aliases that are local to the defining function.
    scope = dict(frame.f_back.f_locals) if frame and frame.f_back else {}
    if function is None:
        return lambda function: Tool(function, options, scope)
    return Tool(function, options, scope)
