"""Calling the host's functions: by argument name, sync or async, inside their `deps`."""

import asyncio
import inspect
import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import AsyncExitStack, ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

from pydantic import TypeAdapter

from surefoot.errors import DefinitionError
from surefoot.tools.context import Context
from surefoot.tools.threads import in_thread
from surefoot.tools.versions import version_of

Function: TypeAlias = Callable[..., Any]

RESERVED = ("ctx", "quote", "result")


@dataclass(frozen=True)
class Supplier:
    """How the host fills one argument: a function of `ctx`, and the type that it must return."""

    function: Function
    adapter: TypeAdapter[Any] | None = None

    @classmethod
    def each_of(cls, supply: Any, tool: str, types: Mapping[str, Any]) -> dict[str, "Supplier"]:
        """Check a `supply` option. `types` has each argument, with `None` for any type."""
        example = "as in supply={'account': lambda ctx: ctx.user_id}"
        if not isinstance(supply, Mapping):
            raise DefinitionError(f"supply of tool {tool!r} must be a mapping, {example}")
        for name, function in supply.items():
            where = f"supply of tool {tool!r} names {name!r}"
            if name not in types:
                raise DefinitionError(
                    f"{where}, but the tool's arguments are: {', '.join(types) or 'none'}"
                )
            try:
                with suppress(ValueError):  # A built-in may have no signature.
                    inspect.signature(function).bind("ctx")
            except TypeError as error:
                raise DefinitionError(
                    f"{where}, which needs a function of ctx, {example}"
                ) from error
        return {n: cls(f, types[n] and TypeAdapter(types[n])) for n, f in supply.items()}

    def fitted(self, value: Any) -> Any:
        """The value in its argument's type. Raises `ValidationError`."""
        return self.adapter.validate_python(value) if self.adapter else value


@dataclass(frozen=True)
class Hook:
    """A function of the host's, and the names of the values that it takes."""

    function: Function
    name: str
    takes: tuple[str, ...]
    is_async: bool
    version: str = ""
    supplied: Mapping[str, Supplier] = field(default_factory=dict)
    """What it takes besides, which is worked out from `ctx` at each call and never stored."""

    @classmethod
    def of(cls, function: Any, role: str, tool: str, offered: Collection[str]) -> "Hook":
        """Raises `DefinitionError` if the function needs a name that is not `offered`."""
        if not callable(function):
            raise DefinitionError(f"{role} of tool {tool!r} must be a function, not {function!r}")
        name = getattr(function, "__name__", None) or getattr(
            getattr(function, "func", None), "__name__", type(function).__name__
        )
        takes: list[str] = []
        for parameter in inspect.signature(function).parameters.values():
            by_name = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            if parameter.kind is parameter.VAR_KEYWORD:
                takes += [other for other in offered if other not in takes]
            elif by_name and parameter.name in offered:
                takes.append(parameter.name)
            elif parameter.default is parameter.empty:
                arguments = [other for other in offered if other not in RESERVED]
                raise DefinitionError(
                    f"{role} {name!r} of tool {tool!r} takes {parameter.name!r}, but the tool's "
                    f"arguments are: {', '.join(arguments) or 'none'}. It may also take, by name: "
                    f"{', '.join(other for other in RESERVED if other in offered)}"
                )
        is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        return cls(function, str(name), tuple(takes), is_async, version_of(function))

    def supplying(self, suppliers: Mapping[str, Supplier], *, every: bool = False) -> "Hook":
        """The hook with those of these arguments that it takes, or with `every` one, supplied."""
        own = {name: each for name, each in suppliers.items() if every or name in self.takes}
        version = "+".join([self.version, *(version_of(each.function) for each in own.values())])
        takes = tuple(name for name in self.takes if name not in own)
        return replace(self, takes=takes, supplied=own, version=version)

    def can_run_on(self, names: Collection[str]) -> bool:
        """Whether these names are enough for all that the function takes."""
        return all(name == "ctx" or name in names for name in self.takes)


class Gate:
    """Decides once, across threads, whether a call begins or is given up before it does."""

    def __init__(self) -> None:
        self._first = threading.Lock()
        self._closed = False
        self.thread: int | None = None
        """The thread in which the call began."""

    def enter(self) -> None:
        """Called just before the function. Raises if its caller has given up."""
        if not self._first.acquire(blocking=False):
            raise RuntimeError("the call was given up before it began")
        self.thread = threading.get_ident()

    def close(self) -> bool:
        """Whether the function has not begun. If so, it never will."""
        self._closed = self._closed or self._first.acquire(blocking=False)
        return self._closed


class Caller:
    """Runs hooks. A sync one runs in a thread, and its `deps` open and close in that thread."""

    def __init__(self, deps: Callable[[str], Any] | None) -> None:
        self._deps = deps

    async def call(
        self,
        hook: Hook,
        ctx: Context,
        values: Mapping[str, Any],
        keep: Callable[[Any], Any],
        gate: Gate | None = None,
    ) -> Any:
        """Return `keep(result)`, taken while `deps` is open, once `deps` has closed cleanly."""
        factory = self._deps if "ctx" in hook.takes or hook.supplied else None
        lane = id(hook.function)

        def inside(deps: Any) -> Context:
            return ctx if deps is None else replace(ctx, deps=deps)

        def invoke(deps: Any, found: Mapping[str, Any]) -> Any:
            # The gate comes after the suppliers, so a write whose supplier fails has not begun.
            supplied = {name: hook.supplied[name].fitted(value) for name, value in found.items()}
            if gate:
                gate.enter()
            given = {**values, "ctx": inside(deps)}
            return hook.function(**{name: given[name] for name in hook.takes}, **supplied)

        async def run(is_async: bool, bound: Callable[[], Any]) -> Any:
            # A lane of its own, since `work` may be waiting for this from the function's lane.
            result = bound() if is_async else await in_thread((lane, "inside deps"), bound)
            return await result if inspect.isawaitable(result) else result

        async def invoke_async(deps: Any) -> Any:
            found = {
                name: await run(False, partial(each.function, inside(deps)))
                for name, each in hook.supplied.items()
            }
            return keep(await run(hook.is_async, partial(invoke, deps, found)))

        if hook.is_async or inspect.isasyncgenfunction(inspect.unwrap(factory or print)):
            return await _inside(_opened(factory, ctx.user_id), invoke_async)
        loop = asyncio.get_running_loop()

        def on_loop(result: Any) -> Any:
            # A plain wrapper around an async function looks sync until it is called.
            if not inspect.isawaitable(result):
                return result
            return asyncio.run_coroutine_threadsafe(_awaited(result), loop).result()

        def work() -> Any:
            manager = _opened(factory, ctx.user_id)
            if hasattr(manager, "__aenter__") and not hasattr(manager, "__enter__"):
                return on_loop(_inside(manager, invoke_async))
            with ExitStack() as stack:
                deps = None if manager is None else stack.enter_context(manager)
                found = {n: on_loop(s.function(inside(deps))) for n, s in hook.supplied.items()}
                return keep(on_loop(invoke(deps, found)))
            raise RuntimeError(_SWALLOWED)

        return await in_thread(lane, work)

    async def in_thread(self, function: Callable[..., Any], *args: Any) -> Any:
        """Run a blocking function. Calls that hang hold up only other calls of that function."""
        lane = getattr(function, "__code__", None) or id(function)
        return await in_thread(lane, partial(function, *args))


def awaitable(function: Function) -> Function:
    """Return the function if it is async, or else an async one that runs it in a thread."""

    async def call(*args: Any, **kwargs: Any) -> Any:
        return await in_thread(id(function), partial(function, *args, **kwargs))

    return function if inspect.iscoroutinefunction(function) else call


_SWALLOWED = "the call raised, and the deps context manager swallowed the exception"


def _opened(factory: Callable[[str], Any] | None, user_id: str) -> Any:
    manager = factory(user_id) if factory else None
    if factory and not (hasattr(manager, "__enter__") or hasattr(manager, "__aenter__")):
        raise DefinitionError(
            f"deps must return a context manager, not {type(manager).__name__}: "
            "wrap a plain object in contextlib.nullcontext"
        )
    return manager


async def _awaited(awaitable: Any) -> Any:
    return await awaitable


async def _inside(manager: Any, invoke: Callable[[Any], Any]) -> Any:
    async with AsyncExitStack() as stack:
        if hasattr(manager, "__aenter__"):
            return await invoke(await stack.enter_async_context(manager))
        return await invoke(None if manager is None else stack.enter_context(manager))
    raise RuntimeError(_SWALLOWED)
