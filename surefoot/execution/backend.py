"""The host's own code, bound to one call. `rules`, `sending` and `checks` run it through this."""

import asyncio
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from surefoot.errors import DefinitionError
from surefoot.execution.run import Run
from surefoot.execution.secrets import Keeper
from surefoot.jsonable import clean, clip
from surefoot.state import AgentState, Args, Call, Outcome, Receipt, Reviewers
from surefoot.text.templates import Text, pick
from surefoot.tools.context import Context
from surefoot.tools.contract import Contract
from surefoot.tools.hooks import Hook
from surefoot.tools.verdicts import Refuse, ReportedError, Review


class Backend:
    """One tool's functions, bound to one call in one session."""

    def __init__(self, state: AgentState, run: Run, contract: Contract, args: Args, key: str = ""):
        self.state, self.run, self.contract, self.args = state, run, contract, args
        # A slot being filled has only some arguments. A call has them all, and they must fit.
        self.values = contract.typed(args) if key else contract.revive(args)
        self.timeout = contract.timeout or run.services.limits.tool_timeout
        self.keeper = Keeper()
        self.ctx = context_of(state, run, key, contract.name)

    @classmethod
    def of(cls, state: AgentState, run: Run, call: Call) -> "Backend":
        """The backend for a whole call, with its secret, its quote and what it undoes."""
        contract = run.services.tools[call.tool]
        backend = cls(state, run, contract, call.args, call.key)
        backend.values["result"] = None
        backend.ctx = replace(backend.ctx, context=deepcopy(call.context or {}))
        if call.attachments is not None:
            backend.ctx = replace(backend.ctx, request_attachments=tuple(call.attachments))
        if contract.secret and call.attempt.secret_turn == state.input.nonce:
            backend.keeper = Keeper(contract.secret, run.secret)
        if call.asked and contract.quote:
            backend.values["quote"] = contract.quote_type.revive(call.asked.quote)
        if call.undoes and (undone := run.services.tools.get(call.undoes.tool)):
            backend.values["result"] = undone.result.revive(call.undoes.result)
        return backend

    async def call(self, hook: Hook, keep: Callable[[Any], Any], **more: Any) -> Any:
        """Run a function other than the tool itself, and return `keep(result)`."""
        # A tight timeout is meant for the tool: its rules and checks get at least the default.
        async with asyncio.timeout(max(self.timeout, self.run.services.limits.tool_timeout)):
            return await self.run.services.caller.call(hook, self.ctx, self.values | more, keep)

    def refusal(self, said: Any) -> Outcome:
        """A `Refuse` or a `Review` as an outcome. Anything else is the host's mistake."""
        return outcome_of(said, self.state, self.run, self.keeper)

    def labelled(self, choices: Any) -> dict[str, str]:
        """Each of a slot's choices, with its label in the customer's language."""
        labels = choices if isinstance(choices, Mapping) else dict.fromkeys(choices, "")
        translate = self.run.services.translations(self.state)
        return {
            clean(str(getattr(value, "value", value))): clean(
                translate(label if isinstance(label, Mapping) else str(label))
            )
            for value, label in labels.items()
        }

    def told(self, outcome: Outcome, text: Text) -> Outcome:
        """An outcome with the host's words as its message, and the secret masked."""
        message = self.keeper.hidden(clean(pick(text, self.state.language)))
        is_untranslated = self.run.services.needs_translating(self.state, text)
        return outcome.but(message=message, is_untranslated=is_untranslated)

    def say(self, key: str, /, **values: Any) -> str:
        """Surefoot's own wording under a key, in the customer's language."""
        return self.run.services.say(self.state, key, **values)

    def blame(self, hook: Hook, error: Exception) -> Outcome:
        """Log that a function raised, and return that as a failure with no secret in it."""
        part = "" if hook is self.contract.function else f"{hook.name} of "
        what, has_secret = f"{part}tool {self.contract.name}", self.keeper.parameter is not None
        self.run.services.telemetry.warn(what, error, quote=not has_secret)
        said = self.keeper.hidden(clean(str(error)))
        detail = clip(f"{hook.name} raised {type(error).__name__}: {said}", 300)
        told = clip(said, 1000) if isinstance(error, ReportedError) else ""
        return Outcome(status="failed", code="raised", detail=detail, reported=told)


def context_of(state: AgentState, run: Run, key: str = "", tool: str = "") -> Context:
    """The `ctx` that the host's functions are given."""
    return Context(
        state.user_id,
        state.session_id,
        key,
        language=state.language,
        request=state.request.text,
        context=deepcopy(state.host.context),
        attachments=tuple(state.host.attachments),
        request_attachments=tuple(state.request_attachments),
        tool=tool,
        _translations=partial(run.services.translations, state),
        _granted=partial(_granted, state, run, key),
        _last_found=state.memory.last_found,
    )


def outcome_of(said: Any, state: AgentState, run: Run, keeper: Keeper | None = None) -> Outcome:
    """A `Refuse` or a `Review` as an outcome. Anything else is the host's mistake."""
    if not isinstance(said, Refuse | Review):
        raise DefinitionError(f"it must return None, Refuse or Review, not {type(said).__name__}")
    versions = clean(said.message if isinstance(said.message, str) else dict(said.message))
    versions = keeper.hidden(versions) if keeper else versions
    message = pick(versions, state.language)
    is_untranslated = run.services.needs_translating(state, versions)
    refusal = Outcome(
        status="refused", code=clean(said.code), message=message, is_untranslated=is_untranslated
    )
    if isinstance(said, Refuse):
        return refusal
    who = Reviewers(queue=clean(said.queue), approvals=said.approvals, message=versions)
    own = None if who == Reviewers(message=message) else who
    return refusal.but(status="held", reviewers=own)


def _granted(
    state: AgentState, run: Run, but_for: str, tool: str, since: datetime | timedelta | None
) -> list[Receipt]:
    if (contract := run.services.tools.get(tool)) is None:
        # A misspelt name would find nothing, and so lift the limit.
        raise DefinitionError(f"granted() names {tool!r}, which is not one of the agent's tools")
    start = state.input.at - since if isinstance(since, timedelta) else since
    rows = run.ledger.granted(tool, start.timestamp() if start else 0, but_for)
    return [row.but(args=contract.revive(row.args)) for row in rows]
