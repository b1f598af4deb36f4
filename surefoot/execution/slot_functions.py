"""Running a slot's own functions: the one that lists its choices, and the one that parses it."""

from pydantic import Field

from surefoot.execution.backend import Backend
from surefoot.jsonable import digest
from surefoot.state import Args, Frozen
from surefoot.tools.contract import MESSAGE
from surefoot.tools.results import to_json


class Choices(Frozen):
    # Pairs, since their order matters and JSON objects may not keep it.
    by_slot: dict[str, list[tuple[str, str]]] = Field(default_factory=dict)


class Parsed(Frozen):
    values: Args = Field(default_factory=dict)


async def list_choices(backend: Backend, *, optional: bool = False) -> dict[str, dict[str, str]]:
    """The choices that can be listed now. One that fails is left out; the rules would refuse."""
    hooks = {s: h for s, h in backend.contract.choices.items() if h.can_run_on(backend.values)}

    async def act() -> Choices:
        found = {}
        for slot, hook in hooks.items():
            try:
                found[slot] = list((await backend.call(hook, backend.labelled)).items())
            except Exception as error:
                backend.blame(hook, error)
        return Choices(by_slot=found)

    if not hooks:
        return {}
    name, version = backend.contract.name, " ".join(hook.version for hook in hooks.values())
    listed = await backend.run.ask(
        "choices", name, list(hooks), Choices, act, optional=optional, version=version
    )
    return {slot: dict(pairs) for slot, pairs in listed.by_slot.items()}


async def parse_slots(backend: Backend, text: str) -> Args:
    """The values that the host's own readers find in a text. One that fails finds none."""
    contract, known = backend.contract, {*backend.values, MESSAGE}
    hooks = {slot: hook for slot, hook in contract.parsers.items() if hook.can_run_on(known)}

    async def act() -> Parsed:
        found = {}
        for slot, hook in hooks.items():
            try:
                found[slot] = await backend.call(hook, to_json, **{MESSAGE: text})
            except (ValueError, ArithmeticError):  # So `int` and `Decimal` say "no value".
                continue
            except Exception as error:
                backend.blame(hook, error)
        return Parsed(values={slot: value for slot, value in found.items() if value is not None})

    if not hooks:
        return {}
    given = digest([text, backend.args])
    return (
        await backend.run.ask("understanding", f"parse {contract.name}", given, Parsed, act)
    ).values
