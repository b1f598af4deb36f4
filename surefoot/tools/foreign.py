"""Turns a LangChain tool into a plain function, so that it gets a contract like any other."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from inspect import Parameter, Signature, signature
from keyword import iskeyword
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from langchain_core.messages.tool import ToolOutputMixin
from langchain_core.runnables import ensure_config
from langchain_core.tools import BaseTool, InjectedToolCallId, Tool
from langgraph.prebuilt import ToolRuntime
from pydantic import AliasChoices, Field, create_model
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from surefoot.errors import DefinitionError
from surefoot.tools.context import Context
from surefoot.tools.foreign_results import hiding, reporting_errors, reporting_questions, result_of
from surefoot.tools.hooks import RESERVED, Function, Supplier
from surefoot.tools.json_schema import arguments_in

_Injector = Callable[[Context], Any]
_FROM_CONTEXT = ("user_id", "session_id", "idempotency_key", "deps", "language", "request")
_KEY = re.compile(r"(x[_-])?idempotency[_-]?(key|token)", re.IGNORECASE)
# LangChain takes these for its own, or fills them in, even where a JSON Schema lists them.
_LANGCHAINS_OWN = {"self", "config", "callbacks", "run_manager"}


@dataclass(frozen=True)
class Wrapped:
    """A LangChain tool as a function. That takes the supplied arguments too, but lists none."""

    function: Function
    suppliers: Mapping[str, Supplier]
    is_given_key: bool
    """Whether an injected argument carries the idempotency key."""


def wrap(foreign: BaseTool, supply: Any, *, write: bool) -> Wrapped:
    """Make a function with the tool's arguments and its real result. It is async if the tool is."""
    listed, injected = _arguments(foreign), _injected(foreign)
    theirs = _python_names(listed)
    arguments = {name: listed[original] for name, original in theirs.items()}
    types = {name: kind for name, (kind, _) in arguments.items()} | dict.fromkeys(injected)
    if isinstance(supply, Mapping):  # It may use the server's names too.
        ours = {original: name for name, original in theirs.items()}
        supply = {ours.get(name, name): supplier for name, supplier in supply.items()}
    keys = {name: _key for name in arguments if write and _KEY.fullmatch(name)}
    suppliers = Supplier.each_of(keys, foreign.name, types)
    suppliers |= Supplier.each_of(supply, foreign.name, types)
    injectors = _injectors(foreign, {k: v for k, v in injected.items() if k not in suppliers})
    bare = _without_formatting(foreign, injected.keys() & {*injectors, *suppliers})
    takes_json = isinstance(foreign.args_schema, Mapping)
    body = getattr(foreign, "coroutine", None) if takes_json else None
    if body:
        _check_adapter(foreign, body, listed)

    def tool_input(given: dict[str, Any]) -> dict[str, Any]:
        ctx: Any = given.pop("ctx", None) if injectors else None
        left_out = {name for name, (_, default) in arguments.items() if default is None}
        args = {theirs.get(k, k): v for k, v in given.items() if v is not None or k not in left_out}
        args |= {name: inject(ctx) for name, inject in injectors.items()}
        return dict(to_jsonable_python(args)) if takes_json else args

    def call(**given: Any) -> Any:
        with hiding(suppliers, given), reporting_errors(foreign):
            return result_of(foreign, bare.invoke(tool_input(given)), write)

    async def call_async(**given: Any) -> Any:
        with hiding(suppliers, given), reporting_errors(foreign), reporting_questions():
            args = tool_input(given)
            called = body(**args) if body and _LANGCHAINS_OWN & set(args) else bare.ainvoke(args)
            return result_of(foreign, await called, write)

    function: Any = call_async if _is_async(foreign) else call
    declared = {name: each for name, each in arguments.items() if name not in suppliers}
    for name, (kind, default) in declared.items():
        if name != theirs[name]:  # A model may take the server's name from the description.
            either = Field(validation_alias=AliasChoices(name, theirs[name]))
            declared[name] = Annotated[kind, either], default
    declared |= {"ctx": (Context, Parameter.empty)} if injectors else {}
    # MCP allows dots and 128 characters in a name, and models' providers do not.
    function.__name__ = re.sub(r"[^\w-]", "_", foreign.name)[-64:]
    function.__doc__ = foreign.description
    function.__annotations__ = {name: kind for name, (kind, _) in declared.items()}
    function.__annotations__["return"] = _return_type(foreign)
    function.__signature__ = Signature(
        [Parameter(name, Parameter.KEYWORD_ONLY, default=d) for name, (_, d) in declared.items()]
    )
    # Those that are named after another field of the context get only that field.
    is_given_key = any(
        name == "idempotency_key" or name not in _FROM_CONTEXT or inject is _key
        for name, inject in injectors.items()
    )
    return Wrapped(function, suppliers, is_given_key)


def _is_async(foreign: BaseTool) -> bool:
    # A sync tool must stay sync: LangChain would run it in the event loop's shared thread pool.
    if hasattr(foreign, "coroutine"):
        return foreign.coroutine is not None
    return type(foreign)._arun is not BaseTool._arun


def _without_formatting(foreign: BaseTool, injected: Collection[str]) -> BaseTool:
    """Copy the tool so that it returns and raises what its function does, not text for a model."""
    changes: dict[str, Any] = {"response_format": "content"}
    changes |= dict.fromkeys(("handle_tool_error", "handle_validation_error"), False)
    if injected:
        # Declared as injected, a call id can only be given together with the formatting.
        fields: dict[str, Any] = dict.fromkeys(injected, (Any, ...))
        base: Any = foreign.get_input_schema()
        changes["args_schema"] = create_model(foreign.name, __base__=base, **fields)
    return foreign.model_copy(update=changes)


# Arguments


def _arguments(foreign: BaseTool) -> dict[str, tuple[Any, Any]]:
    """Return the type and default of each argument that the tool shows to a model."""
    schema: Any = foreign.tool_call_schema
    if isinstance(foreign, Tool) and foreign.args_schema is None:  # It takes one string.
        schema = {"properties": foreign.args, "required": list(foreign.args)}
    if isinstance(schema, Mapping):
        return arguments_in(schema)
    return {name: _from_field(field) for name, field in schema.model_fields.items()}


def _python_names(arguments: Collection[str]) -> dict[str, str]:
    """Each argument under a name that a rule can take: `reply-to` is `reply_to`, `from` `from_`."""
    names: dict[str, str] = {}
    for original in arguments:
        name = original if original.isidentifier() else re.sub(r"\W+", "_", original).strip("_")
        name += "_" if iskeyword(name) or name in RESERVED else ""
        while not name.isidentifier() or name in names or (name != original and name in arguments):
            name = f"arg_{name}" if f"_{name}".isidentifier() else "arg"
        names[name] = original
    return names


def _check_adapter(foreign: BaseTool, body: Function, arguments: Collection[str]) -> None:
    """Refuse a tool whose adapter would keep an argument from the server, in silence."""
    taken = signature(body).parameters
    if (
        "runtime" in arguments
        and "runtime" in taken
        and any(p.kind is p.VAR_KEYWORD for p in taken.values())
    ):
        raise DefinitionError(
            f"tool {foreign.name!r} has an argument named 'runtime', which its adapter keeps for "
            "itself: load the tool with langchain.mcp"
        )


def _from_field(field: FieldInfo) -> tuple[Any, Any]:
    is_required = field.is_required()
    default = Parameter.empty if is_required else field.get_default(call_default_factory=True)
    return Annotated[field.rebuild_annotation(), Field(description=field.description)], default


def _injected(foreign: BaseTool) -> dict[str, FieldInfo]:
    """Return the arguments that the tool keeps from a model."""
    shown: Any = foreign.tool_call_schema
    if isinstance(shown, Mapping):
        return {}
    fields = foreign.get_input_schema().model_fields  # type: ignore[union-attr]
    return {name: field for name, field in fields.items() if name not in shown.model_fields}


def _injectors(foreign: BaseTool, injected: Mapping[str, FieldInfo]) -> dict[str, _Injector]:
    """Return how each injected argument is got from the `Context`."""
    injectors = {}
    for name, field in injected.items():
        if injector := _injector(name, field):
            injectors[name] = injector
        elif field.is_required():
            raise DefinitionError(
                f"tool {foreign.name!r} has the injected argument {name!r}, which Surefoot can't "
                f"fill: pass supply={{{name!r}: lambda ctx: ...}}. By itself it fills a call id, a "
                f"ToolRuntime[Context], and by name: ctx, {', '.join(_FROM_CONTEXT)}"
            )
    return injectors


def _injector(name: str, field: FieldInfo) -> _Injector | None:
    kind = field.annotation
    if any(InjectedToolCallId in (note, type(note)) for note in field.metadata):
        return _key
    if ToolRuntime in (kind, get_origin(kind)):
        return _runtime if get_args(kind)[:1] in ((), (Context,), (None,), (Any,)) else None
    if name == "ctx":
        return lambda ctx: ctx
    return (lambda ctx: getattr(ctx, name)) if name in _FROM_CONTEXT else None


def _key(ctx: Context) -> str:
    return ctx.idempotency_key


def _runtime(ctx: Context) -> ToolRuntime[Context, Any]:
    return ToolRuntime({}, ctx, ensure_config(), lambda _: None, ctx.idempotency_key, None)


# Results


def _return_type(foreign: BaseTool) -> Any:
    """Return the function's own return type, unless its result has to be unpacked first."""
    body = getattr(foreign, "coroutine", None) or getattr(foreign, "func", None)
    declared = Any
    with suppress(NameError, TypeError):
        declared = get_type_hints(body).get("return", Any)
    members = [get_origin(kind) or kind for kind in (declared, *get_args(declared))]
    is_packed = any(
        isinstance(kind, type) and issubclass(kind, ToolOutputMixin) for kind in members
    )
    is_text = declared in (str, str | None)
    return Any if is_packed or is_text or foreign.response_format != "content" else declared
