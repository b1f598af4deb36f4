"""The program's own texts, found in its tools and in its source as gettext would find them.

Only these are shared between sessions. An f-string gives a template with a numbered field for each
value, so no customer's value can be among them.
"""

import ast
import inspect
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any

from surefoot.execution.services import Services
from surefoot.text.locales import language_of
from surefoot.text.templates import Text
from surefoot.tools.contract import Contract
from surefoot.tools.hooks import Hook
from surefoot.tools.slots import Slot
from surefoot.tools.verdicts import Condition, Refuse, Review

# For each call that takes a text for the customer, that argument's position.
_POSITIONS = {"Refuse": 1, "Review": 1, "Accepted": 1, "Stopped": 1, "say": 0, "ask": 0}
_POSITIONS |= {"translate": 0, "Slot": sys.maxsize, "complete": sys.maxsize}
_KEYWORDS = ("message", "text", "question", "choices", "name", "ask", "label", "why")


def host_texts(services: Services) -> list[Text]:
    """Every text of the host's that can be known before it is said."""
    contracts, rules = services.tools.values(), [*services.message_rules, *services.reply_rules]
    parts = [part for each in (*contracts, *rules) for part in _flat(vars(each).values())]
    parts += services.message_conditions
    modules = _modules(part.function for part in parts if isinstance(part, Hook))
    return [
        *(text for contract in contracts for text in _of_tool(contract)),
        *(text for part in parts if isinstance(part, Condition) for text in _of_value(part)),
        *(text for module in modules for text in _of_module(module)),
    ]


def _flat(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        inner = value.values() if isinstance(value, Mapping) else value
        yield from inner if isinstance(value, Mapping | list | tuple) else [value]


def _of_tool(contract: Contract) -> Iterator[Text]:
    yield contract.label or contract.name.replace("_", " ")
    yield from filter(None, [contract.confirm, contract.reply])
    for parameter in filter(None, [*contract.parameters.values(), contract.secret]):
        yield parameter.label
        yield from _of_value(parameter.slot)
        yield from (option for option in parameter.options if isinstance(option, str))


def _of_value(value: Any, depth: int = 0) -> Iterator[Text]:
    """The texts in a constant: a verdict, a slot, a text by language, or a table of them."""
    if isinstance(value, Condition):
        yield value.verdict.message
    elif isinstance(value, Refuse | Review):
        yield value.message
    elif isinstance(value, Slot):
        labels = value.choices.values() if isinstance(value.choices, Mapping) else ()
        texts = [value.ask, value.label, value.why, *labels]
        yield from (text for text in texts if isinstance(text, str | Mapping))
    elif isinstance(value, dict) and _is_by_language(value):
        yield value
    elif isinstance(value, dict | list | tuple) and depth < 2:
        yield from (text for item in _flat([value]) for text in _of_value(item, depth + 1))


def _is_by_language(table: Mapping[Any, Any]) -> bool:
    return "en" in table and all(
        isinstance(code, str) and isinstance(text, str) and language_of(code)
        for code, text in table.items()
    )


def _modules(functions: Iterable[Any]) -> list[ModuleType]:
    """The modules of these functions, and those in the same folder that they import from."""
    own = list(dict.fromkeys(filter(None, map(inspect.getmodule, functions))))
    kinds = (inspect.isfunction, inspect.isclass, inspect.ismodule)
    near = [
        other
        for module in own
        for value in vars(module).values()
        if any(is_kind(value) for is_kind in kinds) and (other := inspect.getmodule(value))
        if _folder(other) == _folder(module) is not None
    ]
    return list(dict.fromkeys([*own, *near]))


def _folder(module: ModuleType) -> Path | None:
    file = getattr(module, "__file__", None)
    return Path(file).parent if file else None


def _of_module(module: ModuleType) -> Iterator[Text]:
    scope = vars(module)
    constants = [value for name, value in scope.items() if name.isupper()]
    yield from (text for value in constants for text in _of_value(value))
    try:
        tree = ast.parse(inspect.getsource(module))
    except (OSError, TypeError, SyntaxError):  # Its messages are then translated as they come.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            name = getattr(node.func, "id", getattr(node.func, "attr", ""))
            if (at := _POSITIONS.get(name)) is not None:
                named = [keyword.value for keyword in node.keywords if keyword.arg in _KEYWORDS]
                for argument in (*node.args[at : at + 1], *named):
                    yield from _written(argument, scope)
        elif isinstance(node, ast.Dict) and "en" in _keys(node):
            yield from _written(node, scope)


def _keys(node: ast.Dict) -> list[Any]:
    return [key.value if isinstance(key, ast.Constant) else None for key in node.keys]


def _written(node: ast.expr, scope: Mapping[str, Any]) -> Iterator[Text]:
    """The texts that an expression may give."""
    match node:
        case ast.Constant(value=str(text)):
            yield text
        case ast.JoinedStr():
            yield _template(node)
        case ast.Name(id=name) if name.isupper() and isinstance(scope.get(name), str):
            yield scope[name]
        case ast.IfExp():
            yield from (*_written(node.body, scope), *_written(node.orelse, scope))
        case ast.Dict():
            texts = {
                key: text
                for key, value in zip(_keys(node), node.values, strict=True)
                for text in _written(value, scope)
            }
            yield from [texts] if _is_by_language(texts) else texts.values()  # type: ignore[misc]


def _template(node: ast.JoinedStr) -> str:
    """An f-string with its values numbered. A date keeps its format, to be recognised by."""
    numbers, parts = count(), []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            spec = (
                _template(part.format_spec) if isinstance(part.format_spec, ast.JoinedStr) else ""
            )
            is_date = spec.startswith("%") and len(spec) > 1 and "{" not in spec
            parts.append(f"{{{next(numbers)}:{spec}}}" if is_date else f"{{{next(numbers)}}}")
        elif isinstance(part, ast.Constant):
            parts.append(str(part.value))
    return "".join(parts)
