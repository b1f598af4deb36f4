"""Whether a result can be believed."""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from surefoot.jsonable import Json, canonical, deeper_than, digest, leaves
from surefoot.policies.limits import Limits
from surefoot.tools.contract import Contract
from surefoot.tools.results import reports_failure

Agreement: TypeAlias = Literal["agrees", "close", "differs"]


def unstorable(value: Json, max_chars: int, limits: Limits) -> str | None:
    """The code of what keeps a value out of the store, if anything does."""
    if deeper_than(value, limits.max_depth):
        return "too_deep"
    if len(canonical(value)) > max_chars:
        return "too_large"
    for leaf in leaves(value):
        if leaf == "NaN" or (isinstance(leaf, float) and not math.isfinite(leaf)):
            return "not_a_number"
    return None


def fault_in(result: Json, contract: Contract) -> str | None:
    """The code of what is wrong with a result that came back without an exception.

    An empty list is an answer ("you have no orders"), and a write may return nothing.
    """
    if result is False and contract.internal and not contract.needs_consent:
        return None  # It is a procedure's check that counts its tries, and has said no.
    if reports_failure(result, write=not contract.read_only):
        return "error_result"
    is_blank = result is None or (isinstance(result, str) and not result.strip())
    if contract.read_only and (is_blank or (result == {} and not contract.result.is_collection)):
        return "empty_result"
    return None


def agreement(result: Json, recomputed: Any) -> Agreement:
    """Compare a result with a number, or with numbers by field name, worked out another way."""
    if isinstance(recomputed, Mapping):
        fields = result if isinstance(result, dict) else {}
        found = {agreement(fields.get(name), number) for name, number in recomputed.items()}
        return "differs" if "differs" in found else "close" if "close" in found else "agrees"
    try:
        given, expected = Decimal(str(result)), Decimal(str(recomputed))
        if isinstance(recomputed, Decimal):  # A Decimal is money, and must agree to the cent.
            return "agrees" if abs(given - expected) < Decimal("0.005") else "differs"
        error = abs(given - expected) / (abs(expected) or 1)
        if error <= Decimal("1e-6"):
            return "agrees"
        return "close" if error <= Decimal("1e-3") else "differs"
    except ArithmeticError:
        return "differs"


def is_sampled(seed: Json, rate: float) -> bool:
    """The same seed always gives the same answer, so a replay checks the same calls."""
    return int(digest(seed)[:8], 16) < rate * 16**8


def says_no(result: Json) -> bool:
    """Whether a check's result is a no, bare or as the only field of an object."""
    if isinstance(result, dict) and len(result) == 1:
        return says_no(*result.values())
    return result is False or (isinstance(result, str) and result.strip().lower() == "false")
