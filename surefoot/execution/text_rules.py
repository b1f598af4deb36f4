"""The host's `message_rules` and `reply_rules`: plain functions of a text, which fail closed."""

import asyncio
from dataclasses import dataclass
from typing import Any, Literal, Self

from surefoot.errors import DefinitionError
from surefoot.execution.backend import context_of, outcome_of
from surefoot.execution.run import Run
from surefoot.execution.translating import translated
from surefoot.jsonable import clean, clip, digest
from surefoot.state import AgentState, Outcome
from surefoot.tools.hooks import Hook
from surefoot.tools.verdicts import Condition

_PASSED = Outcome(status="ok")


@dataclass(frozen=True)
class HostRule:
    kind: Literal["message_rule", "reply_rule"]
    hook: Hook

    @classmethod
    def each_of(cls, kind: Literal["message_rule", "reply_rule"], functions: Any) -> list[Self]:
        """Raises `DefinitionError` unless each is a function of `text`, and perhaps of `ctx`."""
        if not isinstance(functions, list | tuple):
            raise DefinitionError(f"{kind}s must be a list of functions, not {functions!r}")
        return [
            cls(kind, Hook.of(each, "a rule", f"{kind}s", ("text", "ctx")))
            for each in functions
            if not isinstance(each, Condition)
        ]

    @property
    def name(self) -> str:
        return self.hook.name

    async def judge(
        self, state: AgentState, run: Run, text: str, *, confirming: bool = False
    ) -> Outcome | None:
        services, hook = run.services, self.hook

        def kept(said: Any) -> Outcome:
            return _PASSED if said is None else outcome_of(said, state, run)

        async def act() -> Outcome:
            try:
                async with asyncio.timeout(services.limits.tool_timeout):
                    ctx = context_of(state, run)
                    outcome: Outcome = await services.caller.call(hook, ctx, {"text": text}, kept)
            except Exception as error:
                services.telemetry.warn(f"{self.kind} {hook.name}", error)
                detail = clip(clean(f"{hook.name} raised {type(error).__name__}: {error}"), 300)
                message = services.say(state, "cannot_check")
                return Outcome(status="failed", code="rule_error", message=message, detail=detail)
            return outcome

        given = digest(text)[:16]
        found = await run.ask(self.kind, hook.name, given, Outcome, act, version=hook.version)
        if self.kind == "reply_rule" and found.status == "refused":
            return found  # Its message is for the model.
        return None if found.status == "ok" else await translated(state, run, found)
