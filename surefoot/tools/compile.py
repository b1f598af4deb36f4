"""From a `Tool` to its `Contract`, refusing every mistake that one definition can show."""

import inspect
import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import is_dataclass, replace
from typing import Annotated, Any, get_args, get_type_hints, is_typeddict

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, create_model
from pydantic.fields import FieldInfo
from pydantic_core import SchemaError

from surefoot.errors import DefinitionError
from surefoot.text.locales import is_currency
from surefoot.text.templates import field_paths, versions
from surefoot.tools.context import Context, name_of
from surefoot.tools.contract import MESSAGE, Contract, field_name
from surefoot.tools.definition import Options, Tool
from surefoot.tools.hooks import RESERVED, Hook, Supplier, awaitable
from surefoot.tools.options import check_options, check_procedure
from surefoot.tools.procedures import Procedure
from surefoot.tools.results import ResultType
from surefoot.tools.slots import Parameter, Slot, unwrap
from surefoot.tools.supply import check_key_is_passed, check_user_is_bound, suppliers_of
from surefoot.tools.templates import check_texts
from surefoot.tools.verdicts import Accepted, Condition, Refuse, Review

_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False, protected_namespaces=())


def compile_tool(tool: Tool[..., Any], write_rules: Sequence[Any] = ()) -> Contract:
    """Check a tool. If it is a write, `write_rules` run after its own."""
    if not isinstance(tool, Tool):
        raise DefinitionError(f"{tool!r} is not a tool: decorate its function with @tool")
    check_options(tool)
    if isinstance(tool, Procedure):
        check_procedure(tool)
    try:
        contract = _contract(tool, write_rules)
    except (NameError, PydanticUserError, SchemaError, re.error) as error:
        cause = str(error).splitlines()[0]
        raise DefinitionError(f"tool {tool.name!r} has an unusable signature: {cause}") from error
    check_texts(contract)
    _check_accepted(contract)
    check_key_is_passed(tool, contract)
    check_user_is_bound(tool, contract)
    return contract


def with_slots(procedure: Contract, asked: Sequence[Parameter]) -> Contract:
    """A running procedure, with the questions that it has asked as further slots."""
    parameters = {**procedure.parameters, **{parameter.name: parameter for parameter in asked}}
    return replace(procedure, parameters=parameters, **_slot_hooks(procedure.name, parameters, {}))


def _slot_hooks(
    tool: str, parameters: Mapping[str, Parameter], suppliers: Mapping[str, Supplier]
) -> dict[str, Any]:
    """A contract's functions for each slot. Each may take `ctx` and the other arguments."""
    choices, parsers, describers = {}, {}, {}
    for name, parameter in parameters.items():
        offered = ["ctx", *parameters, *suppliers]
        offered.remove(name)
        if parameter.slot.choices is not None:
            choices[name] = _choices(parameter, tool, offered)
        if parameter.slot.parse is not None:
            parsers[name] = _given_one(parameter.slot.parse, "parse", tool, offered)
        if parameter.slot.describe is not None:
            describers[name] = _given_one(parameter.slot.describe, "describe", tool, offered)
        if (code := parameter.slot.currency) is not None and not is_currency(code):
            raise DefinitionError(
                f"currency of {name!r} in tool {tool!r} must be a code such as 'USD', not {code!r}"
            )
    return {
        role: {name: hook.supplying(suppliers) for name, hook in hooks.items()}
        for role, hooks in (("choices", choices), ("parsers", parsers), ("describers", describers))
    }


def _contract(tool: Tool[..., Any], write_rules: Sequence[Any]) -> Contract:
    options, name = tool._options, tool.name
    hints = get_type_hints(tool._function, localns=dict(tool._scope), include_extras=True)
    suppliers = suppliers_of(tool)
    parameters, fields = _parameters(tool, hints, suppliers)
    secret = _take_secret(tool, parameters, fields)
    is_procedure, hidden = isinstance(tool, Procedure), [secret.name] if secret else []
    before = ["ctx", *parameters, *suppliers]
    priced = [*before, "quote"] if options.get("quote") else before
    after = [*priced, "result"]

    def optional(role: str, offered: Collection[str]) -> Hook | None:
        function = options.get(role)
        return (
            None
            if function is None
            else Hook.of(function, role, name, offered).supplying(suppliers)
        )

    arguments = create_model(name, __config__=_CONFIG, **fields)
    backup, undo = options.get("backup"), options.get("undo")
    first, judged = ["flow"] if is_procedure else [], [*priced, *hidden]
    is_write = not (is_procedure or options.get("read_only"))
    given = [*options.get("rules", ()), *(write_rules if is_write else ())]
    rules = [rule for rule in given if not isinstance(rule, Condition)]
    function = Hook.of(tool._function, "function", name, [*after, *hidden, *first])
    return Contract(
        name=name,
        description=inspect.getdoc(tool._function) or name.replace("_", " "),
        label=options.get("label"),
        read_only=options.get("read_only", False),
        examples=_examples(name, "examples", options.get("examples", ())),
        not_examples=_examples(name, "not_examples", options.get("not_examples", ())),
        parameters=parameters,
        arguments=arguments,
        result=ResultType.of(hints.get("return", Any), options.get("fields", ())),
        function=function.supplying(suppliers, every=True),
        **_slot_hooks(name, parameters, suppliers),
        rules=tuple(Hook.of(rule, "rule", name, judged).supplying(suppliers) for rule in rules),
        conditions=tuple(rule for rule in given if isinstance(rule, Condition)),
        quote=optional("quote", before),
        quote_type=ResultType.of(_returned_by(options.get("quote"))),
        check=optional("check", after),
        verify=optional("verify", after),
        recompute=optional("recompute", after),
        needs=tuple(map(name_of, options.get("needs", ()))),
        backup=None if backup is None else name_of(backup),
        undo=None if undo is None else name_of(undo),
        idempotent=bool(options.get("idempotent")),
        timeout=options.get("timeout"),
        group=options.get("group"),
        confirm=options.get("confirm"),
        reply=options.get("reply"),
        internal=options.get("internal", False),
        direct=_is_direct(options),
        fallback=options.get("fallback", False),
        prepare=awaitable(prepare) if (prepare := options.get("prepare")) else None,
        needs_consent=options.get("needs_consent", True),
        valid_for=options.get("valid_for"),
        secret=secret,
        is_procedure=is_procedure,
    )


def _is_direct(options: Options) -> bool | None:
    """What the host has said about a model or a customer asking for the tool itself."""
    if "internal" in options:
        return not options["internal"]
    return True if options.get("examples") or options.get("fallback") else None


def _take_secret(
    tool: Tool[..., Any], parameters: dict[str, Parameter], fields: dict[str, Any]
) -> Parameter | None:
    """Remove the secret from among a tool's slots."""
    names = [name for name, parameter in parameters.items() if parameter.slot.secret]
    if not names:
        return None
    if isinstance(tool, Procedure):
        raise DefinitionError(f"procedure {tool.name!r} takes a secret: get it with flow.ask")
    if len(names) > 1:
        raise DefinitionError(f"tool {tool.name!r} may take one secret, which lasts for one turn")
    del fields[field_name(names[0])]
    return parameters.pop(names[0])


def _parameters(
    tool: Tool[..., Any], hints: Mapping[str, Any], supplied: Collection[str]
) -> tuple[dict[str, Parameter], dict[str, Any]]:
    """Each argument as a slot, and as a field for `create_model`."""
    parameters, fields = {}, {}
    for name, declared in inspect.signature(tool._function).parameters.items():
        where = f"argument {name!r} of tool {tool.name!r}"
        if declared.kind not in (declared.POSITIONAL_OR_KEYWORD, declared.KEYWORD_ONLY):
            raise DefinitionError(f"{where} can't be passed by name: list each argument plainly")
        if name in RESERVED or name in supplied or (name == "flow" and isinstance(tool, Procedure)):
            continue
        if name not in hints:
            raise DefinitionError(f"{where} has no type: annotate it, as in `{name}: str`")
        if hints[name] is Context:
            raise DefinitionError(f"{where} is a Context: call it `ctx`")
        annotation, default = hints[name], declared.default
        if isinstance(default, Slot):
            raise DefinitionError(f"{where} has a Slot for a default: use Annotated[type, Slot()]")
        if _nests_a_secret(annotation):
            raise DefinitionError(f"{where} holds a secret: make that an argument of its own")
        required = default is declared.empty
        if isinstance(default, FieldInfo):
            annotation, required = Annotated[annotation, default], default.is_required()
        # Pydantic warns that a Field's default has no effect outside a model.
        with warnings.catch_warnings(action="ignore"):
            parameters[name] = Parameter.of(name, annotation, required=required)
        annotation = parameters[name].annotation
        if field_name(name) != name:
            annotation = Annotated[annotation, Field(alias=name)]
        bare = required or isinstance(default, FieldInfo)
        fields[field_name(name)] = annotation if bare else (annotation, default)
    return parameters, fields


def _returned_by(function: Any) -> Any:
    try:
        return get_type_hints(function).get("return", Any)
    except (NameError, TypeError):
        return Any


def _choices(parameter: Parameter, tool: str, offered: Sequence[str]) -> Hook:
    choices, where = parameter.slot.choices, f"choices of {parameter.name!r} in tool {tool!r}"
    if callable(choices):
        return Hook.of(choices, "choices", tool, offered)
    if isinstance(choices, str) or not isinstance(choices, Collection):
        raise DefinitionError(f"{where} must be a mapping, list or function")
    options = set(map(str, parameter.options))
    if options and (strays := set(parameter.fixed_choices) - options):
        allowed = ", ".join(sorted(options))
        raise DefinitionError(f"{where} offer {min(strays)!r}, but its type allows: {allowed}")

    async def fixed() -> Any:
        return choices

    return Hook.of(fixed, "choices", tool, offered)


def _given_one(function: Any, role: str, tool: str, offered: Sequence[str]) -> Hook:
    """The function as a hook that takes `MESSAGE`, whatever it calls its own argument."""
    if not callable(function):
        raise DefinitionError(f"{role} of tool {tool!r} must be a function, not {function!r}")
    try:
        declared = list(inspect.signature(function).parameters.values())
    except ValueError:  # A built-in, such as `int`, may have no signature.
        declared = [inspect.Parameter("text", inspect.Parameter.POSITIONAL_ONLY)]
    candidates = [each for each in declared if each.name != "ctx"]
    own = min(candidates, key=lambda each: each.name in offered, default=None)
    if own is None:
        raise DefinitionError(f"{role} of tool {tool!r} must take an argument besides `ctx`")
    by_name = own.kind in (own.POSITIONAL_OR_KEYWORD, own.KEYWORD_ONLY)

    def call(**given: Any) -> Any:
        value = given.pop(MESSAGE)
        return function(**given | {own.name: value}) if by_name else function(value, **given)

    hook = Hook.of(function, role, tool, [*offered, own.name]) if by_name else None
    takes = [name for name in hook.takes if name != own.name] if hook else []
    return Hook(call, hook.name if hook else role, (MESSAGE, *takes), bool(hook and hook.is_async))


def _examples(tool: str, option: str, given: Any) -> tuple[str, ...]:
    def is_phrase(phrase: Any) -> bool:
        return isinstance(phrase, str) and bool(phrase.strip())

    groups = given.values() if isinstance(given, Mapping) else [given]
    if not all(isinstance(group, list | tuple) and all(map(is_phrase, group)) for group in groups):
        raise DefinitionError(f"{option} of tool {tool!r} must be a list of phrases, none blank")
    return tuple(phrase for group in groups for phrase in group)


def _check_accepted(contract: Contract) -> None:
    """Refuse what can't work for a tool that says that it returns `Accepted`."""
    returned, where = contract.result.kinds, f"{contract.name!r} returns Accepted"
    if Accepted not in returned:
        return
    if contract.read_only or contract.is_procedure:
        raise DefinitionError(f"{where}, which only a tool that writes may do")
    paths = [path for text in versions(contract.reply or "") for path in field_paths(text)]
    takes_result = contract.check or contract.recompute or any(p[0] == "result" for p in paths)
    if takes_result and all(kind in (Accepted, Refuse, Review) for kind in returned):
        raise DefinitionError(f"{where}, so it has no result for its reply, check or recompute")


def _nests_a_secret(annotation: Any, seen: tuple[Any, ...] = ()) -> bool:
    """Whether a field of this type is marked as a secret, at any depth."""
    item, inner = unwrap(annotation)[0], []
    if item in seen:
        return False
    if isinstance(item, type) and issubclass(item, BaseModel):
        inner = [field.rebuild_annotation() for field in item.model_fields.values()]
    elif is_dataclass(item) or is_typeddict(item):
        with suppress(NameError):
            inner = list(get_type_hints(item, include_extras=True).values())
    return any(
        any(isinstance(note, Slot) and note.secret for note in unwrap(each)[2])
        or _nests_a_secret(each, (*seen, item))
        for each in (*inner, *get_args(item))
    )
