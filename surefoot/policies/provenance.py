"""A model may only use an id that the customer wrote or a tool returned."""

import re
from collections.abc import Iterable, Sequence

from surefoot.jsonable import Json, canonical, leaves
from surefoot.state import Args
from surefoot.text.folding import caseless
from surefoot.tools.contract import Contract

_RUNS = re.compile(r"[^\W\d_]+|\d+")


def ids_in(contract: Contract, args: Args) -> list[tuple[str, str]]:
    """Each id among the arguments, after its argument's name. A default is the host's own."""
    return [
        (name, str(value))
        for name, parameter in contract.parameters.items()
        if parameter.is_id and args.get(name) != contract.default(name)
        for value in leaves(args.get(name))
        if value is not None and str(value) not in parameter.fixed_choices
    ]


def unsourced(
    ids: Iterable[tuple[str, str]], said: Sequence[str], results: Sequence[Json]
) -> list[tuple[str, str]]:
    """Those of the ids that the customer did not type, and that no result holds."""
    typed = caseless("\n".join(said))
    returned = caseless(canonical(results).replace("\\n", " "))
    return [(name, value) for name, value in ids if not _is_sourced(value, typed, returned)]


def _is_sourced(value: str, typed: str, returned: str) -> bool:
    runs = _RUNS.findall(caseless(value))
    if not runs:
        return False
    # People space and punctuate ids freely, and often give only the number.
    whole = _token("[\\W_]{0,2}".join(map(re.escape, runs)))
    if whole.search(returned) or whole.search(typed):
        return True
    is_prefixed_number = len(runs) == 2 and runs[1].isdigit() and len(runs[1]) >= 3
    return is_prefixed_number and bool(_token(runs[1]).search(typed))


def _token(pattern: str) -> re.Pattern[str]:
    # Not \b: an id may touch a Chinese character.
    return re.compile(f"(?<![a-z0-9]){pattern}(?![a-z0-9])")
