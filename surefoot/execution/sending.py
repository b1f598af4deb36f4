"""Calling a tool under its timeout, and turning what it returns into an outcome."""

import asyncio
from functools import partial
from typing import Any

from pydantic import ValidationError

from surefoot.execution.backend import Backend
from surefoot.execution.callbacks import reported
from surefoot.incidents import note_timeout
from surefoot.jsonable import clean, clip
from surefoot.policies.results import unstorable
from surefoot.state import Call, Outcome
from surefoot.telemetry import mark_failed
from surefoot.tools.contract import explain
from surefoot.tools.hooks import Gate
from surefoot.tools.verdicts import Accepted, InputRequired, Refuse, Review


async def send_call(backend: Backend, call: Call) -> Outcome:
    """Call the tool itself. An exception or a timeout is `failed`.

    A write that had not begun by then is `refused`, since it changed nothing and never will.
    """
    contract, telemetry, gate = backend.contract, backend.run.services.telemetry, Gate()
    about = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": contract.name,
        "gen_ai.tool.call.id": call.key,
        "gen_ai.tool.type": "function",
    }

    async def attempt() -> Outcome:
        caller = backend.run.services.caller
        try:
            values = backend.values | backend.keeper.argument()
            outcome: Outcome = await caller.call(
                contract.function, backend.ctx, values, partial(_kept, backend, call), gate
            )
        except InputRequired as question:
            unanswered = backend.blame(contract.function, question)
            message = backend.say(question.code)
            return unanswered.but(status="refused", code=question.code, message=message)
        except Exception as error:
            return backend.blame(contract.function, error)
        return backend.keeper.masked(outcome)

    async def act() -> Outcome:
        with telemetry.span(f"execute_tool {contract.name}", about) as span:
            running = asyncio.create_task(attempt())
            try:
                await asyncio.wait([running], timeout=backend.timeout)
            finally:
                never_began = gate.close()
            outcome = Outcome(status="failed", code="timeout")
            if not running.done():
                thread = None if contract.function.is_async else gate.thread
                note_timeout(f"tool {contract.name}", backend.timeout, running.get_coro(), thread)
            if running.done():
                outcome = outcome if running.cancelled() else running.result()
            elif contract.read_only or never_began:
                running.cancel()
            else:
                backend.run.ledger.expect_late(call, running)  # A write is never stopped halfway.
            if outcome.status == "failed":
                mark_failed(span, outcome.code)
            if never_began and not contract.read_only:
                message = backend.say("not_sent")
                outcome = outcome.but(status="refused", code="not_sent", message=message)
            telemetry.content(span, "gen_ai.tool.call.arguments", backend.args)
            telemetry.content(span, "gen_ai.tool.call.result", outcome.result)
            return outcome

    sending = partial(reported, contract.name, backend.args, act)
    return await backend.run.ask("tool", contract.name, backend.args, Outcome, sending)


def _kept(backend: Backend, call: Call, result: Any) -> Outcome:
    """Never raises: `deps` is still open, and an exception would roll the write back."""
    if isinstance(result, Refuse | Review):
        return backend.refusal(result)
    if isinstance(result, Accepted):
        return _accepted(backend, result)
    limits = backend.run.services.limits
    try:
        stored = backend.contract.result.store(result)
        code = unstorable(stored, limits.max_result_chars, limits)
    except ValidationError as error:
        return Outcome(status="failed", code="bad_result", detail=clip(explain(error), 300))
    except Exception:  # It holds a cycle, or is nested too deep even to measure.
        stored, code = None, "too_deep"
    if code is None:
        backend.run.recorder.returned[call.id] = result
        return Outcome(status="ok", result=stored)
    # A write that returned too much has still returned.
    went_through = not backend.contract.read_only and code != "not_a_number"
    return Outcome(status="ok" if went_through else "failed", code=f"result_{code}")


def _accepted(backend: Backend, said: Accepted) -> Outcome:
    reference = str(said.reference or "")
    if backend.contract.read_only or not 0 < len(reference) <= 256 or clean(reference) != reference:
        detail = "only a write may return Accepted, with a reference of 1 to 256 characters"
        return Outcome(status="failed", code="bad_result", detail=detail)
    return backend.told(Outcome(status="accepted", reference=reference), said.message)
