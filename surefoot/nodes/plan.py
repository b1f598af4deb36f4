"""`plan`: name the next call: from the intent, else the plan cache, else the model."""

from dataclasses import replace

from surefoot.checkpoints.journal import Decision, Verdict
from surefoot.dialogue import table
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.planning import Planner
from surefoot.dialogue.reading.models import ModelReader
from surefoot.dialogue.reading.requests import RequestReader
from surefoot.execution.run import Run
from surefoot.llm import forms
from surefoot.llm.client import Answer
from surefoot.policies.requests import has_next
from surefoot.state import UNSURE, Call, Reading


async def plan(conversation: Conversation, run: Run) -> Decision:
    state, planner = conversation.state, Planner(conversation, run)
    if state.intent:
        conversation.agenda.add_call(
            Call(id=f"intent.{state.step_count}", tool=state.intent, args=state.slots)
        )
        return Decision(verdict="safety_check", reason="from_intent")
    recalled = await planner.recall()
    if recalled.call:
        await planner.take(Answer(calls=[recalled.call, *recalled.beside]))
        return Decision(verdict="safety_check", reason="cached_path", by="cache")
    answer = await planner.ask(recalled.reflections)
    if answer.error:
        if planner.plan.rounds or not (run.services.intents or run.services.understanding):
            conversation.hand_over("model_unavailable")
        else:
            ranked = [(planner.plan.likely_intent, 1)] if planner.plan.likely_intent else []
            _follow(conversation, run, UNSURE.but(ranked=ranked))
        return Decision(verdict="route", reason="model_unavailable")
    if form := forms.filled(answer, forms.READING):
        return _follow(
            conversation, run, await ModelReader(state, run).from_form(form, "strong_model")
        )
    await planner.take(answer)
    reason = "model_called"
    if planner.plan.draft is not None:
        # With more work to come the turn won't end at `answer`, so this part is checked now.
        reason = await planner.deliver_draft() if has_next(state) else "model_worded"
    verdict: Verdict = "safety_check" if state.calls else "route"
    return Decision(verdict=verdict, reason=reason, by="strong_model")


def _follow(conversation: Conversation, run: Run, reading: Reading) -> Decision:
    """End the plan with a reading of the request, which goes through the table like any other."""
    conversation.agenda.set_plan(None)
    reader, text = RequestReader(conversation.state, run), conversation.state.request.text
    command = (
        reader.understand(reading, text) if reading.is_clear else reader.unclear(reading, text)
    )
    return replace(command, reading=reading).decision(
        table.apply(conversation, command) or "not_understood"
    )
