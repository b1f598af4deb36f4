"""From verdicts to a score. Any change to the arithmetic here must raise `FORMULA`."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Literal, TypeAlias

from surefoot.evaluation.judge.verdicts import Locator
from surefoot.state import Frozen

FORMULA = 1

Result: TypeAlias = Literal["pass", "fail", "unscored"]


class Finding(Frozen):
    """A criterion's verdict, once its locators have been checked against the session."""

    id: str
    result: Result
    weight: Decimal = Decimal(1)
    gate: bool = False
    reason: str = ""
    resolved: list[Locator] = []
    unresolved: list[Locator] = []


def score(findings: Sequence[Finding], pass_mark: Decimal) -> tuple[Result, float | None]:
    """A session has a score only if no unscored verdict could change its result."""
    gates = {finding.result for finding in findings if finding.gate}
    if "fail" in gates:
        return "fail", 0.0
    passed, failed, unscored = (
        sum((Fraction(f.weight) for f in findings if f.result == result), Fraction())
        for result in ("pass", "fail", "unscored")
    )
    if "unscored" in gates or not passed + failed:
        return "unscored", None
    needed = Fraction(pass_mark) * (passed + failed + unscored)
    if passed < needed <= passed + unscored:
        return "unscored", None
    return "pass" if passed >= needed else "fail", float(passed / (passed + failed))
