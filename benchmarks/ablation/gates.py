"""Surefoot with one gate taken out. The library has no such switch, so its code is patched."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from surefoot.nodes import safety_check, validate
from surefoot.nodes.calls.backend import Backend, Ruling
from surefoot.nodes.planning import plans
from surefoot.nodes.run import Run
from surefoot.state import AgentState, Call, Outcome, Pending

_consult = Backend._consult


async def _never_refused(*given: Any) -> Ruling:
    return (await _consult(*given)).but(refusal=None, bad_slot=None)


async def _believed(state: AgentState, run: Run, call: Call, outcome: Outcome) -> Outcome:
    return outcome


async def _no_false_claims(*given: Any) -> list[Any]:
    return []


def _consent_assumed(state: AgentState, run: Run, call: Call, ruling: Ruling) -> None:
    if not run.tools[call.tool].read_only:
        unasked = Pending(
            id=run.new_id(state, "confirm"),
            session_id=state.session_id,
            kind="confirm",
            quote=ruling.quote,
            summary="",
        )
        state.calls[0] = call.but(asked=unasked, confirmed=True, waived=list(ruling.reviews))


VARIANTS: dict[str, list[tuple[Any, str, Any]]] = {
    "full system": [],
    # Allowlists, refusing rules, provenance, repeats and `needs`. Arguments are still parsed.
    "no pre-checks": [
        (safety_check, "GATES", (safety_check.fits_contract, safety_check.passes_rules)),
        (Backend, "_consult", _never_refused),
    ],
    # Whatever a tool returns is believed: no test for errors or blanks, no `check` or `verify`.
    "no result checks": [(validate, "judge", _believed)],
    # The model's wording is not held against the evidence.
    "no reply check": [(plans, "false_claims", _no_false_claims)],
    # A write goes ahead with no confirmation and no review.
    "no risk gate": [
        (safety_check, "ask_for_consent", _consent_assumed),
        (safety_check, "hold_for_review", lambda *given: None),
    ],
}


@contextmanager
def variant(name: str) -> Iterator[None]:
    with ExitStack() as stack:
        for owner, attribute, stand_in in VARIANTS[name]:
            stack.enter_context(patch.object(owner, attribute, stand_in))
        yield
