"""Running a tool's rules, allowlists and quote. Whatever raises says no."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import Field

from surefoot.execution.backend import Backend
from surefoot.execution.conditions import those_that_hold
from surefoot.execution.translating import translated, translated_text
from surefoot.jsonable import Json, canonical, clean, leaves
from surefoot.policies.consent import POLICY_REVIEW, outstanding
from surefoot.policies.disclosure import visible
from surefoot.state import Args, Call, Frozen, Labels, Outcome, Reviewers
from surefoot.text.templates import show
from surefoot.tools.contract import MESSAGE, Contract
from surefoot.tools.hooks import Hook
from surefoot.tools.verdicts import Refuse, Review


class Ruling(Frozen):
    """What the rules say of a call: a refusal, or else its reviews, quote and labels."""

    refusal: Outcome | None = None
    bad_slot: str | None = None
    """The one argument whose value is refused, by its choices or by a rule."""
    reviews: dict[str, str] = Field(default_factory=dict)
    reviewers: dict[str, Reviewers] = Field(default_factory=dict)
    quote: Json = None
    labels: Labels = Field(default_factory=dict)

    def outstanding(self, call: Call) -> dict[str, Reviewers]:
        """The reviews that the right people have not yet given for a call."""

        wanted = {c: self.reviewers.get(c) or Reviewers(message=m) for c, m in self.reviews.items()}
        if call.review.policy == "to_staff":
            wanted[POLICY_REVIEW] = Reviewers(message=call.review.objection)
        return outstanding(wanted, call)


async def run_rules(backend: Backend, *, partly: bool = False) -> Ruling:
    """Choices, rules and the quote, up to the first refusal.

    `partly` runs only what the arguments so far allow.
    """
    contract, known = backend.contract, backend.args.keys()
    early = [rule for rule in contract.rules if rule.can_run_on(known)]
    judges: list[tuple[Hook, Callable[[Any], Ruling]]] = [
        (hook, partial(_as_allowlist, backend, slot))
        for slot, hook in contract.choices.items()
        if slot in known and hook.can_run_on(known)
    ]
    judges += [(rule, partial(_as_verdict, backend, rule)) for rule in early]
    if not partly:
        judges += [(contract.quote, partial(_as_quote, backend))] if contract.quote else []
        judges += [(r, partial(_as_verdict, backend, r)) for r in contract.rules if r not in early]
    whole = Ruling()
    for hook, judge in judges:
        if contract.is_given_secret(hook) and not backend.keeper.parameter:
            continue  # It runs once the secret has been asked for.
        part = await _consult(backend, hook, judge)
        if part.refusal:
            return part
        whole = whole.but(
            reviews=whole.reviews | part.reviews,
            reviewers=_strictest(whole, part),
            labels=whole.labels | part.labels,
        )
        if hook is contract.quote:
            whole = whole.but(quote=part.quote)
            backend.values["quote"] = contract.quote_type.revive(part.quote)
    if contract.conditions and not partly:
        whole = await _with_conditions(backend, whole)
    for slot in () if partly or whole.refusal else contract.describers:
        whole = whole.but(labels=whole.labels | await _describe(backend, slot))
    return whole


async def check_choices(backend: Backend, values: Args) -> Ruling:
    """Whether these of the arguments are among their choices."""
    for slot, hook in backend.contract.choices.items():
        if slot in values and hook.can_run_on(backend.args):
            ruling = await _consult(backend, hook, partial(_as_allowlist, backend, slot))
            if ruling.refusal:
                return ruling.but(bad_slot=slot)
    return Ruling()


async def _with_conditions(backend: Backend, whole: Ruling) -> Ruling:
    """The ruling, with the verdicts of those of the tool's `when` rules that hold."""
    contract, state, run = backend.contract, backend.state, backend.run
    subject = as_text(contract.name, visible(run.services.tools, contract.name, backend.args))
    for found in await those_that_hold(state, run, contract.conditions, subject, with_record=True):
        if found.status != "held":
            return Ruling(refusal=found)
        part = Ruling(reviewers={found.code: found.reviewers} if found.reviewers else {})
        reviews = whole.reviews | {found.code: found.message}
        whole = whole.but(reviews=reviews, reviewers=_strictest(whole, part))
    return whole


def as_text(tool: str, args: Args) -> str:
    """A call as the reviewer reads it."""
    return f"{tool}({canonical(args)})"


async def _describe(backend: Backend, slot: str) -> Labels:
    """The words for each of a slot's values. If the function fails, the values stand."""
    hook, value = backend.contract.describers[slot], backend.values.get(slot)

    def words(said: Any) -> str:
        return "" if said is None else clean(backend.ctx.translate(said))

    async def act() -> Ruling:
        items = value if isinstance(value, list) else [value]
        try:
            found = [await backend.call(hook, words, **{MESSAGE: item}) for item in items]
        except Exception as error:
            backend.blame(hook, error)
            return Ruling()
        return Ruling(labels={slot: [a or show(b) for a, b in zip(found, items, strict=True)]})

    if value is None:
        return {}
    given = {"rule": hook.name, "args": {slot: backend.args[slot]}}
    name = backend.contract.name
    return (await backend.run.ask("rules", name, given, Ruling, act, version=hook.version)).labels


async def _consult(backend: Backend, hook: Hook, judge: Callable[[Any], Ruling]) -> Ruling:
    """Each rule is journalled apart, so that a replay can run just one of them afresh."""

    async def act() -> Ruling:
        try:
            secret = backend.keeper.argument() if backend.contract.is_given_secret(hook) else {}
            ruling: Ruling = await backend.call(hook, judge, **secret)
        except Exception as error:
            message = backend.say("cannot_check")
            return Ruling(
                refusal=backend.blame(hook, error).but(code="rule_error", message=message)
            )
        return ruling

    given = {"rule": hook.name, "args": backend.args}
    state, run = backend.state, backend.run
    ruling = await run.ask("rules", backend.contract.name, given, Ruling, act, version=hook.version)
    if ruling.refusal:
        return ruling.but(refusal=await translated(state, run, ruling.refusal))
    for code, message in ruling.reviews.items():
        who = ruling.reviewers.get(code) or Reviewers(message=message)
        if run.services.needs_translating(state, who.message):
            told = await translated_text(state, run, message)
            return ruling.but(reviews={code: told}, reviewers={code: who})
    return ruling


def _as_allowlist(backend: Backend, slot: str, choices: Any) -> Ruling:
    allowed = backend.labelled(choices)
    for value in leaves(backend.args[slot]):
        if value is not None and str(value) not in allowed:
            message = backend.say("not_a_choice", value=value)
            refusal = Outcome(status="refused", code="not_a_choice", message=message)
            return Ruling(refusal=refusal, bad_slot=slot)
    values = [str(value) for value in leaves(backend.args[slot]) if value is not None]
    labels = [
        allowed[v] if v in allowed[v] else f"{allowed[v]} ({v})" for v in values if allowed[v]
    ]
    return Ruling(labels={slot: labels} if labels and len(labels) == len(values) else {})


def _as_verdict(backend: Backend, rule: Hook, said: Any) -> Ruling:
    if isinstance(said, Review):
        held = backend.refusal(said)
        reviewers = {held.code: held.reviewers} if held.reviewers else {}
        return Ruling(reviews={held.code: held.message}, reviewers=reviewers)
    if said is None:
        return Ruling()
    return Ruling(refusal=backend.refusal(said), bad_slot=_judged_by(backend.contract, rule))


def _judged_by(contract: Contract, rule: Hook) -> str | None:
    """The one value that a rule judges, as one that takes an order and a sum judges the sum."""
    taken = [contract.parameters.get(name) for name in rule.takes if name != "ctx"]
    judged = [slot for slot in taken if slot is None or not slot.names_a_record]
    return judged[0].name if len(judged) == 1 and judged[0] and judged[0].required else None


def _as_quote(backend: Backend, said: Any) -> Ruling:
    if isinstance(said, Refuse):
        return Ruling(refusal=backend.refusal(said))
    return Ruling(quote=backend.contract.quote_type.store(said))


def _strictest(one: Ruling, other: Ruling) -> dict[str, Reviewers]:
    """Where two rules give one code, the one that wants more approvals counts."""
    both = [*one.reviewers.items(), *other.reviewers.items()]
    return dict(sorted(both, key=lambda pair: pair[1].approvals))
