"""`plan`: name the next call: from the intent, else the plan cache, else the model."""

from pydantic import Field

from surefoot.checkpoints.journal import Decision
from surefoot.jsonable import Json
from surefoot.llm import forms, prompts
from surefoot.llm.client import Answer, Proposal
from surefoot.llm.plan_cache import next_call, shape_of
from surefoot.nodes.hearing import dialogue
from surefoot.nodes.hearing.interpreting import from_form
from surefoot.nodes.moves.cases import hand_over
from surefoot.nodes.planning import plans
from surefoot.nodes.planning.consulting import choose_group, consult, schemas_of, shorten_summary
from surefoot.nodes.run import Run
from surefoot.policies.loops import model_call_id
from surefoot.state import AgentState, Call, Frozen, Observation, Outcome, Plan
from surefoot.understanding.reading import Reading


class _Recalled(Frozen):
    call: Proposal | None = None
    reflections: list[Json] = Field(default_factory=list)


async def plan(state: AgentState, run: Run) -> Decision:
    if state.intent:
        state.calls = [Call(id=f"intent.{state.step_count}", tool=state.intent, args=state.slots)]
        return Decision(verdict="safety_check", reason="from_intent")
    current = state.plan or Plan()
    recalled = await _recall(state, run, current)
    if recalled.call:
        _propose(state, run, current, Answer(calls=[recalled.call]))
        return Decision(verdict="safety_check", reason="cached_path", by="cache")

    if not current.rounds:
        await shorten_summary(state, run)
        current = current.but(group=await choose_group(state, run, state.request, current.hunch))
    tools = [*schemas_of(run, current.group), run.services.reading_form]
    messages = prompts.planning(state, run.services.instructions, recalled.reflections)
    answer = await consult(state, run, "strong_model", messages, tools)
    if answer.error:
        return _without_the_model(state, run, current)
    if form := forms.filled(answer, forms.READING):
        return await _follow_reading(state, run, form)
    if answer.calls:
        _propose(state, run, current, answer)
        verdict = "safety_check" if state.calls else "route"
        return Decision(verdict=verdict, reason="model_called", by="strong_model")
    state.plan = current.but(draft=answer.text)
    # With more work to come the turn won't end at `answer`, so this part is checked now.
    reason = await plans.deliver_draft(state, run) if state.queued else "model_worded"
    return Decision(verdict="route", reason=reason, by="strong_model")


async def _recall(state: AgentState, run: Run, current: Plan) -> _Recalled:
    experience = run.services.experience

    async def act() -> _Recalled:
        if call := next_call(experience.path(shape_of(state)) or [], state):
            return _Recalled(call=Proposal(**call))
        return _Recalled(reflections=experience.reflections(current.hunch))

    return await run.ask("experience", "recall", None, _Recalled, act)


def _propose(state: AgentState, run: Run, current: Plan, answer: Answer) -> None:
    number, most = len(current.rounds), run.limits.max_calls_per_step
    # One call past the cap is kept, to carry the error. The rest are as if never made.
    proposals = [
        proposal.but(id=proposal.id or f"call_{number}_{position}")
        for position, proposal in enumerate(answer.calls[: most + 1])
    ]
    said = answer.but(calls=proposals).model_dump(exclude_defaults=True, exclude={"tokens", "cost"})
    state.plan = current.but(rounds=[*current.rounds, said])
    for position, proposal in enumerate(proposals):
        call = Call(
            id=model_call_id(number, position),
            tool=proposal.name,
            args=proposal.args,
            origin="model",
        )
        too_many = f"only {most} calls of one message are run; this and later ones were not"
        if fault := (too_many if position == most else proposal.fault):
            code = "too_many_calls" if position == most else "bad_arguments"
            outcome = Outcome(status="invalid", code=code, detail=fault)
            state.observations.append(
                Observation(call_id=call.id, tool=call.tool, args={}, outcome=outcome)
            )
        else:
            state.calls.append(call)
    _drop_superseded(state, run)


def _drop_superseded(state: AgentState, run: Run) -> None:
    """A new call to the tool that was put aside is its correction, unless it is asked for too."""
    if state.queued and state.queued[0].completed is not None:
        task = state.queued[0]
        tool = task.calls[0].tool if task.calls else task.intent
        is_proposed = any(call.tool == tool for call in state.calls)
        if is_proposed and not run.cues(state, state.request).adds:
            del state.queued[0]
            if later := task.calls[1:]:
                state.queued.insert(0, task.but(calls=later, intent=None, plan=None))


async def _follow_reading(state: AgentState, run: Run, form: forms.Form) -> Decision:
    heard = await from_form(state, run, form, "strong_model")
    state.plan = None
    if heard.is_clear:
        return heard.decision(await dialogue.follow(state, run, heard, state.request, None))
    return heard.decision(dialogue.clarify(state, run, heard.reading, state.request, None))


def _without_the_model(state: AgentState, run: Run, current: Plan) -> Decision:
    if current.rounds or not (run.services.intents or run.services.understanding):
        hand_over(state, run, "model_unavailable")
    else:
        state.plan = None
        hunch = Reading(confidence=0, ranked=[(current.hunch, 1)] if current.hunch else [])
        dialogue.clarify(state, run, hunch, state.request, None)
    return Decision(verdict="route", reason="model_unavailable")
