"""The host's own code: its choices, rules, quotes, tools and checks. Whatever raises says no."""

import asyncio
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from pydantic import Field, ValidationError

from surefoot.checkpoints.journal import Check
from surefoot.errors import DefinitionError
from surefoot.execution.callbacks import reported
from surefoot.execution.run import Run
from surefoot.execution.secrets import Keeper
from surefoot.jsonable import Json, clean, clip, digest, leaves
from surefoot.policies.results import agreement, unstorable
from surefoot.state import AgentState, Args, Call, Frozen, Labels, Outcome, Receipt, Reviewers
from surefoot.telemetry import mark_failed
from surefoot.text.templates import pick, show
from surefoot.tools.context import Context
from surefoot.tools.contract import MESSAGE, Contract, explain
from surefoot.tools.hooks import Gate, Hook
from surefoot.tools.results import to_json
from surefoot.tools.verdicts import Accepted, Refuse, ReportedError, Review


class Ruling(Frozen):
    refusal: Outcome | None = None
    bad_slot: str | None = None
    """The one argument whose value is refused, by its choices or by a rule."""
    reviews: dict[str, str] = Field(default_factory=dict)
    reviewers: dict[str, Reviewers] = Field(default_factory=dict)
    quote: Json = None
    labels: Labels = Field(default_factory=dict)

    def outstanding(self, call: Call) -> dict[str, Reviewers]:
        """The reviews that the right people have not yet given for a call."""

        def is_given(code: str, who: Reviewers) -> bool:
            # Format 1 kept a waiver without its approver.
            is_enough = (
                not call.approvals or len(call.approvers([code], who.queue)) >= who.approvals
            )
            return code in call.waived and is_enough

        wanted = {c: self.reviewers.get(c) or Reviewers(message=m) for c, m in self.reviews.items()}
        return {code: who for code, who in wanted.items() if not is_given(code, who)}


class Choices(Frozen):
    # Pairs, since their order matters and JSON objects may not keep it.
    by_slot: dict[str, list[tuple[str, str]]] = Field(default_factory=dict)


class Parsed(Frozen):
    values: Args = Field(default_factory=dict)


class Backend:
    """One tool's functions, bound to one call in one session."""

    def __init__(self, state: AgentState, run: Run, contract: Contract, args: Args, key: str = ""):
        self._state, self._run, self._contract, self._args = state, run, contract, args
        # A slot being filled has only some arguments. A call has them all, and they must fit.
        self._values = contract.typed(args) if key else contract.revive(args)
        self._timeout = contract.timeout or run.services.limits.tool_timeout
        self._keeper = Keeper()
        self._ctx = Context(
            state.user_id,
            state.session_id,
            key,
            language=state.language,
            request=state.request,
            context=deepcopy(state.context),
            attachments=tuple(state.attachments),
            tool=contract.name,
            _granted=partial(_granted, state, run, key),
        )

    @classmethod
    def of(cls, state: AgentState, run: Run, call: Call) -> "Backend":
        contract = run.services.tools[call.tool]
        backend = cls(state, run, contract, call.args, call.key)
        backend._values["result"] = None
        backend._ctx = replace(backend._ctx, context=deepcopy(call.context or {}))
        if contract.secret and call.secret_turn == state.input.nonce:
            backend._keeper = Keeper(contract.secret, run.secret)
        if call.asked and contract.quote:
            backend._values["quote"] = contract.quote_type.revive(call.asked.quote)
        if call.undoes and (undone := run.services.tools.get(call.undoes.tool)):
            backend._values["result"] = undone.result.revive(call.undoes.result)
        return backend

    async def choices(self, *, optional: bool = False) -> dict[str, dict[str, str]]:
        """The choices that can be listed now. One that fails is left out; `rule` would refuse."""
        hooks = {s: h for s, h in self._contract.choices.items() if h.can_run_on(self._values)}

        async def act() -> Choices:
            found = {}
            for slot, hook in hooks.items():
                try:
                    found[slot] = list((await self._call(hook, self._labelled)).items())
                except Exception as error:
                    self._blame(hook, error)
            return Choices(by_slot=found)

        if not hooks:
            return {}
        name, version = self._contract.name, " ".join(hook.version for hook in hooks.values())
        listed = await self._run.ask(
            "choices", name, list(hooks), Choices, act, optional=optional, version=version
        )
        return {slot: dict(pairs) for slot, pairs in listed.by_slot.items()}

    async def parse(self, text: str) -> Args:
        """The values that the host's own readers find in a text. One that fails finds none."""
        contract, known = self._contract, {*self._values, MESSAGE}
        hooks = {slot: hook for slot, hook in contract.parsers.items() if hook.can_run_on(known)}

        async def act() -> Parsed:
            found = {}
            for slot, hook in hooks.items():
                try:
                    found[slot] = await self._call(hook, to_json, **{MESSAGE: text})
                except (ValueError, ArithmeticError):  # as `int` and `Decimal` say "no value here"
                    continue
                except Exception as error:
                    self._blame(hook, error)
            return Parsed(
                values={slot: value for slot, value in found.items() if value is not None}
            )

        if not hooks:
            return {}
        given = digest([text, self._args])
        return (
            await self._run.ask("understanding", f"parse {contract.name}", given, Parsed, act)
        ).values

    async def rule(self, *, partly: bool = False) -> Ruling:
        """Choices, rules and the quote, up to the first refusal.

        `partly` runs only what the arguments so far allow.
        """
        contract, known = self._contract, self._args.keys()
        early = [rule for rule in contract.rules if rule.can_run_on(known)]
        judges: list[tuple[Hook, Callable[[Any], Ruling]]] = [
            (hook, partial(self._as_allowlist, slot))
            for slot, hook in contract.choices.items()
            if slot in known and hook.can_run_on(known)
        ]
        judges += [(rule, partial(self._as_verdict, rule)) for rule in early]
        if not partly:
            judges += [(contract.quote, self._as_quote)] if contract.quote else []
            judges += [(r, partial(self._as_verdict, r)) for r in contract.rules if r not in early]
        whole = Ruling()
        for hook, judge in judges:
            if contract.is_given_secret(hook) and not self._keeper.parameter:
                continue  # It runs once the secret has been asked for.
            part = await self._consult(hook, judge)
            if part.refusal:
                return part
            whole = whole.but(
                reviews=whole.reviews | part.reviews,
                reviewers=_strictest(whole, part),
                labels=whole.labels | part.labels,
            )
            if hook is contract.quote:
                whole = whole.but(quote=part.quote)
                self._values["quote"] = contract.quote_type.revive(part.quote)
        for slot in () if partly else contract.describers:
            whole = whole.but(labels=whole.labels | await self._describe(slot))
        return whole

    async def _describe(self, slot: str) -> Labels:
        """The words for each of a slot's values. If the function fails, the values stand."""
        hook, value = self._contract.describers[slot], self._values.get(slot)

        def words(said: Any) -> str:
            return "" if said is None else clean(pick(said, self._state.language))

        async def act() -> Ruling:
            items = value if isinstance(value, list) else [value]
            try:
                found = [await self._call(hook, words, **{MESSAGE: item}) for item in items]
            except Exception as error:
                self._blame(hook, error)
                return Ruling()
            return Ruling(labels={slot: [a or show(b) for a, b in zip(found, items, strict=True)]})

        if value is None:
            return {}
        given = {"rule": hook.name, "args": {slot: self._args[slot]}}
        name = self._contract.name
        return (await self._run.ask("rules", name, given, Ruling, act, version=hook.version)).labels

    async def allows(self, values: Args) -> Ruling:
        """Whether these of the arguments are among their choices."""
        for slot, hook in self._contract.choices.items():
            if slot in values and hook.can_run_on(self._args):
                ruling = await self._consult(hook, partial(self._as_allowlist, slot))
                if ruling.refusal:
                    return ruling.but(bad_slot=slot)
        return Ruling()

    async def send(self, call: Call) -> Outcome:
        """Call the tool itself. An exception or a timeout is `failed`.

        A write that had not begun by then is `refused`, since it changed nothing and never will.
        """
        contract, telemetry, gate = self._contract, self._run.services.telemetry, Gate()
        about = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": contract.name,
            "gen_ai.tool.call.id": call.key,
            "gen_ai.tool.type": "function",
        }

        async def attempt() -> Outcome:
            caller = self._run.services.caller
            try:
                values = self._values | self._keeper.argument()
                outcome: Outcome = await caller.call(
                    contract.function, self._ctx, values, partial(self._kept, call), gate
                )
            except Exception as error:
                return self._blame(contract.function, error)
            return self._keeper.masked(outcome)

        async def act() -> Outcome:
            with telemetry.span(f"execute_tool {contract.name}", about) as span:
                running = asyncio.create_task(attempt())
                try:
                    await asyncio.wait([running], timeout=self._timeout)
                finally:
                    never_began = gate.close()
                outcome = Outcome(status="failed", code="timeout")
                if running.done():
                    outcome = outcome if running.cancelled() else running.result()
                elif contract.read_only or never_began:
                    running.cancel()
                else:
                    self._run.ledger.expect_late(call, running)  # A write is never stopped halfway.
                if outcome.status == "failed":
                    mark_failed(span, outcome.code)
                if never_began and not contract.read_only:
                    message = self._say("not_sent")
                    outcome = outcome.but(status="refused", code="not_sent", message=message)
                telemetry.content(span, "gen_ai.tool.call.arguments", self._args)
                telemetry.content(span, "gen_ai.tool.call.result", outcome.result)
                return outcome

        sending = partial(reported, contract.name, self._args, act)
        return await self._run.ask("tool", contract.name, self._args, Outcome, sending)

    async def examine(self, role: Check, call: Call, result: Json) -> Outcome:
        """Run the tool's `check`, `verify` or `recompute` on a result."""
        hook: Hook = getattr(self._contract, role)

        def judged(found: Any) -> Outcome:
            if role == "check":
                return Outcome(status="ok") if found is None else self._refusal(found)
            if role == "verify":
                if not isinstance(found, bool):
                    raise DefinitionError(f"verify must return a bool, not {type(found).__name__}")
                return (
                    Outcome(status="ok") if found else Outcome(status="failed", code="unverified")
                )
            return {
                "agrees": Outcome(status="ok"),
                "close": Outcome(status="ok", code="recompute_close"),
                "differs": Outcome(status="failed", code="recompute_differs"),
            }[agreement(result, found)]

        async def act() -> Outcome:
            revived = None if result is None else self._contract.result.revive(result)
            returned = (
                revived if result is None else self._run.recorder.returned.get(call.id, revived)
            )
            try:
                outcome: Outcome = await self._call(hook, judged, result=returned)
            except Exception as error:
                return self._blame(hook, error).but(code=f"{role}_error")
            return outcome

        return await self._run.ask(role, self._contract.name, self._args, Outcome, act)

    async def _consult(self, hook: Hook, judge: Callable[[Any], Ruling]) -> Ruling:
        """Each rule is journalled apart, so that a replay can run just one of them afresh."""

        async def act() -> Ruling:
            try:
                secret = self._keeper.argument() if self._contract.is_given_secret(hook) else {}
                ruling: Ruling = await self._call(hook, judge, **secret)
            except Exception as error:
                message = self._say("cannot_check")
                return Ruling(
                    refusal=self._blame(hook, error).but(code="rule_error", message=message)
                )
            return ruling

        given = {"rule": hook.name, "args": self._args}
        return await self._run.ask(
            "rules", self._contract.name, given, Ruling, act, version=hook.version
        )

    def _as_allowlist(self, slot: str, choices: Any) -> Ruling:
        allowed = self._labelled(choices)
        for value in leaves(self._args[slot]):
            if value is not None and str(value) not in allowed:
                message = self._say("not_a_choice", value=value)
                refusal = Outcome(status="refused", code="not_a_choice", message=message)
                return Ruling(refusal=refusal, bad_slot=slot)
        values = [str(value) for value in leaves(self._args[slot]) if value is not None]
        labels = [
            allowed[v] if v in allowed[v] else f"{allowed[v]} ({v})" for v in values if allowed[v]
        ]
        return Ruling(labels={slot: labels} if labels and len(labels) == len(values) else {})

    def _as_verdict(self, rule: Hook, said: Any) -> Ruling:
        if isinstance(said, Review):
            held = self._refusal(said)
            reviewers = {held.code: held.reviewers} if held.reviewers else {}
            return Ruling(reviews={held.code: held.message}, reviewers=reviewers)
        if said is None:
            return Ruling()
        return Ruling(refusal=self._refusal(said), bad_slot=self._judged_by(rule))

    def _judged_by(self, rule: Hook) -> str | None:
        """The one value that a rule judges, as one that takes an order and a sum judges the sum."""
        taken = [self._contract.parameters.get(name) for name in rule.takes if name != "ctx"]
        judged = [slot for slot in taken if slot is None or not slot.names_a_record]
        return judged[0].name if len(judged) == 1 and judged[0] and judged[0].required else None

    def _as_quote(self, said: Any) -> Ruling:
        if isinstance(said, Refuse):
            return Ruling(refusal=self._refusal(said))
        return Ruling(quote=self._contract.quote_type.store(said))

    def _refusal(self, said: Any) -> Outcome:
        if not isinstance(said, Refuse | Review):
            raise DefinitionError(
                f"it must return None, Refuse or Review, not {type(said).__name__}"
            )
        message = self._keeper.hidden(clean(pick(said.message, self._state.language)))
        if isinstance(said, Refuse):
            return Outcome(status="refused", code=clean(said.code), message=message)
        versions = said.message if isinstance(said.message, str) else dict(said.message)
        who = Reviewers(queue=clean(said.queue), approvals=said.approvals, message=clean(versions))
        own = None if who == Reviewers(message=message) else who
        return Outcome(status="held", code=clean(said.code), message=message, reviewers=own)

    def _kept(self, call: Call, result: Any) -> Outcome:
        """Never raises: `deps` is still open, and an exception would roll the write back."""
        if isinstance(result, Refuse | Review):
            return self._refusal(result)
        if isinstance(result, Accepted):
            return self._accepted(result)
        limits = self._run.services.limits
        try:
            stored = self._contract.result.store(result)
            code = unstorable(stored, limits.max_result_chars, limits)
        except ValidationError as error:
            return Outcome(status="failed", code="bad_result", detail=clip(explain(error), 300))
        except Exception:  # a cycle, or nesting that is too deep even to measure
            stored, code = None, "too_deep"
        if code is None:
            self._run.recorder.returned[call.id] = result
            return Outcome(status="ok", result=stored)
        # A write that returned too much has still returned.
        went_through = not self._contract.read_only and code != "not_a_number"
        return Outcome(status="ok" if went_through else "failed", code=f"result_{code}")

    def _accepted(self, said: Accepted) -> Outcome:
        reference = str(said.reference or "")
        if (
            self._contract.read_only
            or not 0 < len(reference) <= 256
            or clean(reference) != reference
        ):
            detail = "only a write may return Accepted, with a reference of 1 to 256 characters"
            return Outcome(status="failed", code="bad_result", detail=detail)
        message = self._keeper.hidden(clean(pick(said.message, self._state.language)))
        return Outcome(status="accepted", reference=reference, message=message)

    async def _call(self, hook: Hook, keep: Callable[[Any], Any], **more: Any) -> Any:
        # A tight timeout is meant for the tool: its rules and checks get at least the default.
        async with asyncio.timeout(max(self._timeout, self._run.services.limits.tool_timeout)):
            return await self._run.services.caller.call(hook, self._ctx, self._values | more, keep)

    def _labelled(self, choices: Any) -> dict[str, str]:
        labels = choices if isinstance(choices, Mapping) else dict.fromkeys(choices, "")
        language = self._state.language
        return {
            clean(str(getattr(value, "value", value))): clean(
                pick(label, language) if isinstance(label, Mapping) else str(label)
            )
            for value, label in labels.items()
        }

    def _say(self, key: str, /, **values: Any) -> str:
        return self._run.services.phrasebook.say(self._state.language, key, **values)

    def _blame(self, hook: Hook, error: Exception) -> Outcome:
        part = "" if hook is self._contract.function else f"{hook.name} of "
        what, has_secret = f"{part}tool {self._contract.name}", self._keeper.parameter is not None
        self._run.services.telemetry.warn(what, error, quote=not has_secret)
        said = self._keeper.hidden(clean(str(error)))
        detail = clip(f"{hook.name} raised {type(error).__name__}: {said}", 300)
        told = clip(said, 1000) if isinstance(error, ReportedError) else ""
        return Outcome(status="failed", code="raised", detail=detail, reported=told)


def _strictest(one: Ruling, other: Ruling) -> dict[str, Reviewers]:
    """Where two rules give one code, the one that wants more approvals counts."""
    both = [*one.reviewers.items(), *other.reviewers.items()]
    return dict(sorted(both, key=lambda pair: pair[1].approvals))


def _granted(
    state: AgentState, run: Run, but_for: str, tool: str, since: datetime | timedelta | None
) -> list[Receipt]:
    if (contract := run.services.tools.get(tool)) is None:
        # A misspelt name would find nothing, and so lift the limit.
        raise DefinitionError(f"granted() names {tool!r}, which is not one of the agent's tools")
    start = state.input.at - since if isinstance(since, timedelta) else since
    rows = run.ledger.granted(tool, start.timestamp() if start else 0, but_for)
    return [row.but(args=contract.revive(row.args)) for row in rows]
