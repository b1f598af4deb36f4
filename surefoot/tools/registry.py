"""An agent's tools together: the allowlist, and the mistakes that only show between tools."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeAlias

from surefoot.errors import DefinitionError
from surefoot.tools.compile import compile_tool
from surefoot.tools.contract import Contract
from surefoot.tools.definition import Tool
from surefoot.tools.reach import Reach, package_of

Registry: TypeAlias = Mapping[str, Contract]


def register(tools: Iterable[Tool[..., Any]], write_rules: Sequence[Any] = ()) -> Registry:
    """Each tool's contract, by name."""
    if not isinstance(write_rules, list | tuple):
        raise DefinitionError("an agent's rules must be a list")
    if not isinstance(tools, Iterable):
        raise DefinitionError("an agent takes a list of tools")
    registry: dict[str, Contract] = {}
    for contract in (compile_tool(tool, write_rules) for tool in tools):
        if registry.setdefault(contract.name, contract) is not contract:
            raise DefinitionError(f"two tools are named {contract.name!r}: rename one")
    if not registry:
        raise DefinitionError("an agent needs at least one tool")
    for contract in registry.values():
        _check_links(contract, registry)
    leads_to = {name: [*c.needs, *filter(None, [c.backup])] for name, c in registry.items()}
    try:
        TopologicalSorter(leads_to).prepare()
    except CycleError as error:
        circle = " -> ".join(error.args[1])
        raise DefinitionError(f"needs and backups go round in a circle: {circle}") from error
    for name in _called_by_procedures(registry):
        if name in registry and registry[name].direct is None:
            registry[name] = replace(registry[name], direct=False)
    return registry


def _called_by_procedures(registry: Registry) -> set[str]:
    """As far as their code shows. A call that it does not show is refused when it is made."""
    packages = {package_of(contract.function.function) for contract in registry.values()}
    return {
        name
        for contract in registry.values()
        if contract.is_procedure
        for name in Reach(contract.function.function, packages).tools - {contract.name}
    }


def _check_links(contract: Contract, registry: Registry) -> None:
    links = [("needs", name) for name in contract.needs]
    for role, name in [*links, ("backup", contract.backup), ("undo", contract.undo)]:
        if name is None:
            continue
        where = f"{role} of tool {contract.name!r} names {name!r}"
        if (other := registry.get(name)) is None:
            raise DefinitionError(f"{where}, but the agent's tools are: {', '.join(registry)}")
        if other is contract:
            raise DefinitionError(f"{where}, which is the tool itself")
        if role != "needs" and other.is_procedure:
            raise DefinitionError(f"{where}, which must be a tool, not a procedure")
        if role == "backup" and not other.read_only:
            raise DefinitionError(f"{where}, which must be a read")
        if role == "undo" and other.read_only:
            raise DefinitionError(f"{where}, which must be a write")
        for one, two in ((contract, other), (other, contract)) if role != "undo" else ():
            for argument in one.function.supplied.keys() & two.parameters.keys():
                raise DefinitionError(
                    f"{where}, but only {one.name!r} has {argument!r} supplied, so the two calls "
                    f"could be about different ones: supply it to {two.name!r} too"
                )
        for argument in other.missing(dict(contract.parameters)):
            if role == "backup" or (role == "undo" and contract.result.lacks(argument)):
                raise DefinitionError(f"{where}, whose argument {argument!r} nothing would supply")
    is_undo = any(other.undo == contract.name for other in registry.values())
    if "result" in contract.function.takes and not is_undo:
        raise DefinitionError(
            f"tool {contract.name!r} takes 'result', which only another tool's undo is given"
        )
