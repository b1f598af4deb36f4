"""`safety_check`: allowlist, contract, provenance, needs, rules, then consent and review."""

from pydantic import ValidationError

from surefoot.checkpoints.journal import Decision
from surefoot.nodes.calls.backend import Backend, Ruling
from surefoot.nodes.calls.outcomes import conclude
from surefoot.nodes.moves import questions, replies, tasks
from surefoot.nodes.moves.cases import open_case
from surefoot.nodes.planning.sourcing import invented_ids
from surefoot.nodes.run import Run
from surefoot.policies.loops import ALREADY_DONE
from surefoot.policies.memory import has_succeeded
from surefoot.policies.results import unstorable
from surefoot.state import AgentState, Call, Outcome, Pending, Question
from surefoot.tools.contract import Contract, explain


async def safety_check(state: AgentState, run: Run) -> Decision:
    if not state.calls:
        return await _check_so_far(state, run)
    for gate in GATES:
        if stopped := await gate(state, run, state.calls[0]):
            return stopped
    return Decision(verdict="execute", reason="allowed")


async def fits_contract(state: AgentState, run: Run, call: Call) -> Decision | None:
    contract, slot = run.tools.get(call.tool), None
    if contract is None:
        code, fault = "unknown_tool", f"no such tool; the tools are: {', '.join(run.tools)}"
    else:
        try:
            args = contract.final(call.args)
        except ValidationError as error:
            code, fault = "bad_arguments", explain(error)
            slot = next((str(e["loc"][0]) for e in error.errors() if e["loc"]), None)
        else:
            if unstorable(args, run.limits.max_args_chars, run.limits) in ("too_large", "too_deep"):
                return _stop(state, run, "refused", "too_large", run.say(state, "too_large"))
            if call.asked is None or (args == call.asked.args and not contract.read_only):
                state.calls[0] = call.but(args=args)
                return None
            code, fault = "bad_arguments", "the tool has changed"
    if call.asked:  # it fitted when the customer was asked, so a deploy has come between
        if contract:
            run.tell(state, "tool_changed")
        tasks.reopen_call(state, run, call.args)
        if not state.intent and not state.queued:
            questions.ask_what_next(state, run, with_abilities=True)
        return Decision(verdict="route", reason="tool_changed")
    if call.origin != "model":
        return _stop(state, run, "refused", code, run.say(state, "refused"), fault)
    return _stop(state, run, "invalid", code, _ask_for(state, run, contract, slot), fault)


async def has_sourced_ids(state: AgentState, run: Run, call: Call) -> Decision | None:
    if call.origin != "model" or call.asked:
        return None
    contract = run.tools[call.tool]
    for slot, value in await invented_ids(state, run, contract, call.args):
        fault = f"{slot}: {value!r} came neither from the customer nor from a tool's result"
        question = _ask_for(state, run, contract, slot)
        return _stop(state, run, "invalid", "invented_id", question, fault)
    return None


async def is_not_a_repeat(state: AgentState, run: Run, call: Call) -> Decision | None:
    contract = run.tools[call.tool]
    if contract.read_only:
        return None
    for case in state.cases:
        if case.pending.tool == call.tool and contract.is_same(case.pending.args, call.args):
            state.cases[state.cases.index(case)] = case.but(opened_by=state.input.nonce)
            return _stop(state, run, "held", "already_waiting", run.say(state, "already_waiting"))
    for seen in state.observations if call.origin == "model" else ():
        is_over = seen.tool == call.tool and seen.outcome.status in ("ok", "declined")
        if is_over and contract.is_same(seen.args, call.args):
            return _stop(state, run, "refused", ALREADY_DONE, "")
    return None


async def has_what_it_needs(state: AgentState, run: Run, call: Call) -> Decision | None:
    for needed in map(run.tools.__getitem__, run.tools[call.tool].needs):
        if has_succeeded(state.memory, needed, call.args):
            continue
        shared = needed.usable(call.args)
        if not needed.missing(shared):
            first = Call(id=f"needs.{needed.name}", tool=needed.name, args=shared, origin="needs")
            state.calls.insert(0, first)
            decision = await safety_check(state, run)  # the needed call meets every gate too
            return decision.but(reason="needs_first") if decision.verdict == "execute" else decision
        if call.origin == "model":
            return _stop(state, run, "invalid", "skipped_step", "", f"call {needed.name} first")
        tasks.put_aside(state, waits_for=needed.name)
        tasks.set_intent(state, run, needed.name, shared)
        return Decision(verdict="route", reason="needs_first", alternative=needed.name)
    return None


async def passes_rules(state: AgentState, run: Run, call: Call) -> Decision | None:
    ruling = await Backend.of(state, run, call).rule()
    if ruling.refusal:
        return _refuse(state, run, ruling)
    return ask_for_consent(state, run, call, ruling) or hold_for_review(state, run, call, ruling)


GATES = (fits_contract, has_sourced_ids, is_not_a_repeat, has_what_it_needs, passes_rules)


def ask_for_consent(state: AgentState, run: Run, call: Call, ruling: Ruling) -> Decision | None:
    contract, asked = run.tools[call.tool], call.asked
    same_terms = asked is not None and asked.quote == ruling.quote
    if contract.read_only or (call.confirmed and same_terms):
        return None
    if asked and not same_terms:
        run.tell(state, "terms_changed")
    text = replies.confirmation(state, run, contract, call.args, ruling.quote)
    if asked is None or not same_terms or asked.expired(state.input.at):
        run.services.telemetry.confirmations.add(1, {"surefoot.answer": "asked"})
        asked = Pending(
            id=run.new_id(state, "confirm"),
            session_id=state.session_id,
            kind="confirm",
            tool=call.tool,
            args=call.args,
            quote=ruling.quote,
            summary=text,
            expires_at=state.input.at + run.limits.confirm_ttl,
        )
        # Staff approved the old terms, not these.
        state.calls[0] = call.but(asked=asked, confirmed=False, waived=[])
    state.pending_confirm = asked
    questions.put(state, run, Question(kind="confirm", text=text), is_yes_no=True)
    return Decision(verdict="ask_user", reason="needs_confirmation")


def hold_for_review(state: AgentState, run: Run, call: Call, ruling: Ruling) -> Decision | None:
    reviews = {code: why for code, why in ruling.reviews.items() if code not in call.waived}
    if not reviews:
        return None
    open_case(state, run, "review", list(reviews), call)
    whys = dict.fromkeys(why or run.say(state, "held") for why in reviews.values())
    message = "\n".join([*whys, run.say(state, "with_reviewer")])
    conclude(state, run, Outcome(status="held", code=next(iter(reviews)), message=message))
    if message not in state.lines:
        state.lines.append(message)
    if state.calls or state.queued:
        return Decision(verdict="route", reason=next(iter(reviews)))
    state.plan, state.status = None, "escalated"
    return Decision(verdict="escalate", reason=next(iter(reviews)))


async def _check_so_far(state: AgentState, run: Run) -> Decision:
    """Slots are missing. Ask for one, unless the rules refuse what is already known."""
    contract = run.tools[state.intent or ""]
    # A rule may rely on a needed step, such as proof of identity, that has not run yet.
    if not contract.needs:
        ruling = await Backend(state, run, contract, state.slots).rule(partly=True)
        if ruling.refusal:
            state.calls = [Call(id="intent", tool=contract.name, args=state.slots)]
            return _refuse(state, run, ruling)
    verdict = "ask_user" if await questions.ask_for_slot(state, run) else "route"
    return Decision(verdict=verdict, reason="missing_slots")


def _refuse(state: AgentState, run: Run, ruling: Ruling) -> Decision:
    call, refusal = state.calls[0], ruling.refusal or Outcome(status="refused")
    if ruling.bad_slot and call.origin == "intent" and not call.asked and not call.backup_for:
        # Most likely a slip of the finger: keep the request, and ask for that slot again.
        state.lines.append(refusal.message)
        tasks.reopen_call(state, run, {k: v for k, v in call.args.items() if k != ruling.bad_slot})
        focus = {k: v for k, v in state.memory.focus.items() if k != ruling.bad_slot}
        state.memory = state.memory.but(focus=focus)
        if ruling.bad_slot not in state.missing_slots:
            tasks.drop(state)
    else:
        conclude(state, run, refusal)
    return Decision(verdict="route", reason=refusal.code)


def _stop(
    state: AgentState, run: Run, status: str, code: str, message: str, detail: str = ""
) -> Decision:
    outcome = {"status": status, "code": code, "message": message, "detail": detail}
    conclude(state, run, Outcome.model_validate(outcome))
    return Decision(verdict="route", reason=code)


def _ask_for(state: AgentState, run: Run, contract: Contract | None, slot: str | None) -> str:
    """What to ask the customer if the model can't mend its call."""
    if contract and slot and slot in contract.parameters:
        return questions.slot_question(state, run, contract, slot)
    return ""
