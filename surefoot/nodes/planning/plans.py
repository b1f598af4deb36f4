"""The end of a model's plan: its wording if the evidence bears it out, or else what is known."""

from surefoot.llm import prompts
from surefoot.nodes.moves import questions, replies
from surefoot.nodes.planning.consulting import consult, schemas_of
from surefoot.nodes.planning.sourcing import can_check_wording, false_claims
from surefoot.nodes.run import Run
from surefoot.policies.loops import by_model
from surefoot.state import AgentState, Question


async def deliver_draft(state: AgentState, run: Run) -> str:
    """Add the model's reply to the turn, or something true in its place. Returns a reason code."""
    text, reason = await _vetted(state, run, (state.plan and state.plan.draft) or "")
    run.learn(state, succeeded=bool(text))
    state.plan = None
    if text:
        state.lines.append(text)
        state.memory = state.memory if state.queued else state.memory.but(misses=0)
        if not state.queued and any(mark in text for mark in "?？"):
            questions.put(state, run, Question(kind="model"))
            if state.receipts:  # "anything else?" does not make a finished write unfinished
                state.status = "done"
    elif not _tell_what_is_known(state, run):
        _ask_for_more(state, run, "cannot_vouch" if reason == "reply_replaced" else None)
    return reason


def halt(state: AgentState, run: Run, reason: str) -> None:
    """End a plan that the model did not end itself."""
    is_fault = reason in ("repair_failed", "repeated_observation")
    run.learn(state, succeeded=False)
    state.plan = None
    if is_fault:
        run.services.telemetry.halts.add(1, {"surefoot.reason": reason})
        if not _tell_what_is_known(state, run) or reason == "repair_failed":
            _ask_for_more(state, run, None)


async def _vetted(state: AgentState, run: Run, draft: str) -> tuple[str, str]:
    if not draft or run.services.strict_replies or not can_check_wording(state, run):
        return "", "template"
    if not (faults := await false_claims(state, run, draft)):
        return draft, "reply_supported"
    planned = prompts.planning(state, run.services.instructions, [])
    messages = prompts.rewriting(planned, draft, [f"{claim.text}: {claim.why}" for claim in faults])
    # The tools stay bound: some providers refuse earlier calls without them.
    tools = schemas_of(run, state.plan.group if state.plan else None)
    again = await consult(state, run, "strong_model", messages, tools)
    if again.text and not again.calls and not await false_claims(state, run, again.text):
        return again.text, "reply_rewritten"
    return "", "reply_replaced"


def _tell_what_is_known(state: AgentState, run: Run) -> bool:
    for seen in by_model(state.observations):
        outcome, contract = seen.outcome, run.tools.get(seen.tool)
        if not (contract and contract.read_only):
            continue
        line = outcome.message if outcome.status in ("refused", "failed") else ""
        if outcome.status == "ok":
            line = replies.success(state, run, seen.tool, seen.args, outcome.result, None)
        if line and line not in state.lines:
            state.lines.append(line)
    return bool(state.lines)


def _ask_for_more(state: AgentState, run: Run, apology: str | None) -> None:
    if state.queued:  # the question that was put aside comes next
        run.tell(state, apology or "not_understood")
        return
    if apology:
        run.tell(state, apology)
    asks = [seen.outcome.message for seen in state.observations if seen.outcome.status == "invalid"]
    text = next(filter(None, reversed(asks)), run.say(state, "say_more"))
    questions.put(state, run, Question(kind="open", text=text))
